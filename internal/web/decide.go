package web

import (
	"context"
	"fmt"
	"net/http"

	"mvdan.cc/sh/v3/shell"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
)

// runAndSpec returns the run that a request names, and its SPEC as it now reads.
func (s *server) runAndSpec(ctx context.Context, r *http.Request) (loadedRun, *spec.Spec, error) {
	st, err := s.history.loadedRun(ctx, r.PathValue("spec"))
	if err != nil {
		return st, nil, err
	}
	written, err := run.SpecOf(s.project, st.Plan)
	return st, written, err
}

func (s *server) resolve(ctx context.Context, r *http.Request) (string, error) {
	st, written, err := s.runAndSpec(ctx, r)
	if err != nil {
		return "", err
	}
	answer := run.Answer{Action: event.Action(typed(r, "answer")), Milestone: typed(r, "milestone"), Note: typed(r, "note")}
	if answer.Action == event.Recheck {
		return s.recheck(ctx, written, st.Launch.Flags)
	}
	criteria := r.PostForm["criterion"]
	if len(criteria) == 0 {
		criteria = []string{""}
	}
	for _, answer.Criterion = range criteria {
		if st.Run, err = run.Resolve(ctx, s.project, written, answer, run.Options{Flags: st.Launch.Flags}); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("Recorded. %s is %s.", st.Spec, st.Status), nil
}

// recheck judges what the user has mended by hand. The peer may be called, so it needs the run's flags.
func (s *server) recheck(ctx context.Context, written *spec.Spec, lastFlags string) (string, error) {
	flags, err := s.flagsFor(lastFlags)
	if err != nil {
		return "", err
	}
	report, err := command[state.Report](ctx, "resolve", append([]string{written.Path, string(event.Recheck)}, flags...))
	switch {
	case err != nil:
		return "", err
	case report.Blocker != nil:
		return "", problem.Blocked("%s is still blocked: %s", written.ID, report.Blocker.Reason)
	default:
		return fmt.Sprintf("Checked. %s is %s.", written.ID, report.State), nil
	}
}

// takeover lends the blocked attempt, and says where it is.
func (s *server) takeover(ctx context.Context, r *http.Request) (string, error) {
	_, written, err := s.runAndSpec(ctx, r)
	if err != nil {
		return "", err
	}
	dir, err := run.Takeover(ctx, s.project, written)
	return "Edit the files in this folder, then press Check my fix:\n" + dir, err
}

// revise makes one revision of a review, and has it carried out.
func (s *server) revise(ctx context.Context, r *http.Request) (string, error) {
	words, err := feedback(r)
	if err != nil {
		return "", err
	}
	st, written, err := s.runAndSpec(ctx, r)
	if err != nil {
		return "", err
	}
	card, err := s.cardOf(ctx, st.Spec)
	if err != nil {
		return "", err
	}
	if card != nil && card.State == board.Merged {
		return s.followUp(ctx, r)
	}
	if _, err := run.RequestChanges(ctx, s.project, written, words, run.Options{Flags: st.Launch.Flags}); err != nil {
		return "", err
	}
	if card != nil {
		return "The revision is added, and goes on with card " + card.ID + ".", nil
	}
	said, err := s.start(ctx, written, st.Launch.Flags)
	if err != nil {
		// To call this a failure would have the same comments sent again.
		said = "It waits for Resume, since the run could not start: " + err.Error()
	}
	return "The revision is added. " + said, nil
}

func (s *server) resume(ctx context.Context, r *http.Request) (string, error) {
	st, written, err := s.runAndSpec(ctx, r)
	if err != nil {
		return "", err
	}
	return s.start(ctx, written, st.Launch.Flags)
}

// start does what lead run --detach does.
func (s *server) start(ctx context.Context, written *spec.Spec, lastFlags string) (string, error) {
	flags, err := s.flagsFor(lastFlags)
	if err != nil {
		return "", err
	}
	st, err := run.Detach(ctx, s.project, written, append([]string{"run", written.Path}, flags...), nil)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s is %s.", st.Spec, st.Status), nil
}

// flagsFor returns the flags that a run last had, or if it had none those of lead web.
func (s *server) flagsFor(last string) ([]string, error) {
	if last == "" {
		return s.flags, nil
	}
	flags, err := shell.Fields(last, nil)
	if err != nil {
		return nil, problem.Input("cannot read the run's flags: %w", err)
	}
	return flags, nil
}

func (s *server) stop(ctx context.Context, r *http.Request) (string, error) {
	id := r.PathValue("spec")
	stopped, err := run.Stop(ctx, s.project, id)
	if err == nil && len(stopped) == 0 {
		err = problem.Input("%s is not running on this machine", id)
	}
	return id + " is stopped, and its work is kept.", err
}
