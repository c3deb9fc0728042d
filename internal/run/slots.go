package run

import "context"

// authorSlots limits the authors at work. The schedule leaves a slot for each new
// milestone, but a retry may find that its own was given away.
type authorSlots struct {
	taken chan struct{}
	// freed wakes the schedule.
	freed chan struct{}
}

func newAuthorSlots(writers int) authorSlots {
	return authorSlots{make(chan struct{}, writers), make(chan struct{}, 1)}
}

func (s authorSlots) use(ctx context.Context, write func() error) error {
	select {
	case s.taken <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	err := write()
	<-s.taken
	select {
	case s.freed <- struct{}{}:
	default: // It has been told already.
	}
	return err
}
