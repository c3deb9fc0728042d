package tui

import (
	"context"
	"sync"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"

	"lead/internal/event"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/store"
)

// runView is the run's handle on a runPage, which has a goroutine of its own.
type runView struct {
	program *tea.Program
	// open returns at once. The view opens only when there is something to
	// show, so a command that refuses its input never touches the terminal.
	open    func()
	cancel  func()
	running sync.WaitGroup
	closed  chan struct{}
	replies chan reply
}

// reply is what became of a question.
type reply struct {
	answers []run.Answer
	// outdated is set when the run moved on from somewhere else.
	outdated bool
}

// newRunView returns a view that calls restored once it has given the terminal back, for whatever reason.
func (t *Terminal) newRunView(ctx context.Context, log *store.Store, spec string, restored func()) *runView {
	ctx, cancel := context.WithCancel(ctx)
	v := &runView{cancel: cancel, closed: make(chan struct{}), replies: make(chan reply, 1)}
	page := &runPage{dashboard: dashboard{state: state.New(spec)}, replies: v.replies}
	page.read = func(after int64) ([]event.Event, error) {
		return log.Events(ctx, store.Filter{Spec: spec, After: after})
	}
	v.program = (&window{terminal: t, page: page}).program(ctx)
	v.open = sync.OnceFunc(func() {
		v.running.Go(func() {
			_, _ = v.program.Run() // A view that fails leaves the run to go on with plain lines.
			restored()
			close(v.closed)
			if page.suspend {
				signalJob(syscall.SIGTSTP)
			}
		})
	})
	return v
}

// ask waits for the user. The reply is empty if they leave, or the view closes.
func (v *runView) ask(q *question) reply {
	v.open()
	v.program.Send(q)
	select {
	case r := <-v.replies:
		return r
	case <-v.closed:
		return reply{}
	}
}

func (v *runView) close() {
	v.cancel()
	v.running.Wait()
}

// runPage follows a run in the event log, as it would one of another process.
type runPage struct {
	dashboard
	read func(after int64) ([]event.Event, error)
	// moved is the Seq of the last event that outdates a question.
	moved    int64
	question *question
	replies  chan<- reply
	// suspend is set when the user asked for it with Ctrl-Z.
	suspend bool
}

// logged is the events since the last look.
type logged []event.Event

func (p *runPage) start() tea.Cmd { return p.poll(0) }

func (p *runPage) poll(wait time.Duration) tea.Cmd {
	seen := p.state.Seq
	return tea.Tick(wait, func(time.Time) tea.Msg {
		events, _ := p.read(seen) // The run reports a store that fails, and the next look tries again.
		return logged(events)
	})
}

func (p *runPage) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case logged:
		for _, e := range msg {
			if p.apply(e); outdates(e) {
				p.moved = e.Seq
			}
		}
		if p.question != nil && p.moved > p.question.seq {
			p.reply(reply{outdated: true})
		}
		return p.poll(pollInterval)
	case event.Waited:
		p.state.ApplyWait(msg, time.Now())
		return nil
	case *question:
		p.question = msg
		return tea.Raw("\a")
	}
	switch key := keyOf(msg); {
	case key == "ctrl+z":
		// The view stays closed, or the job would stop again when sent to the background.
		p.suspend = true
		return tea.Quit
	case p.question == nil:
		p.milestones.press(key)
	default:
		if answers, over := p.question.update(msg); over {
			p.reply(reply{answers: answers})
		}
	}
	return nil
}

// outdates reports whether e answers a blocker or moves the run past it.
func outdates(e event.Event) bool {
	switch e.Body.(type) {
	case event.Resolved, event.Pinned, event.Launched, event.Stopped:
		return true
	default:
		return false
	}
}

func (p *runPage) reply(r reply) {
	p.question = nil
	p.replies <- r
}

func (p *runPage) draw(width, height int) []string {
	if p.question != nil {
		return p.question.draw(p.state, width, height, time.Now())
	}
	return p.dashboard.draw(width, height, time.Now(), hint{"ctrl+c", "stop, keeping the work"})
}
