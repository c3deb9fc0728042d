package run

import "context"

// desks limits the authors at work. The schedule leaves a desk for each new
// milestone, but a retry may find that its own was given away.
type desks struct {
	taken chan struct{}
	// vacated wakes the schedule.
	vacated chan struct{}
}

func newDesks(writers int) desks {
	return desks{make(chan struct{}, writers), make(chan struct{}, 1)}
}

func (d desks) use(ctx context.Context, write func() error) error {
	select {
	case d.taken <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	err := write()
	<-d.taken
	select {
	case d.vacated <- struct{}{}:
	default: // It has been told already.
	}
	return err
}
