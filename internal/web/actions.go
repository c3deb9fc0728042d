package web

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/run"
)

// action does what a form asks, and answers with one sentence for the operator.
type action func(ctx context.Context, r *http.Request) (string, error)

func (do action) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		http.Error(w, "cannot read the form: "+err.Error(), http.StatusBadRequest)
		return
	}
	// Closing the tab must not leave a decision half recorded.
	said, err := do(context.WithoutCancel(r.Context()), r)
	switch {
	case err == nil:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, said)
	case problem.KindOf(err) == problem.KindFailure:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	}
}

// typed returns a field without the CRLF line ends that forms use.
func typed(r *http.Request, name string) string {
	return strings.ReplaceAll(r.PostForm.Get(name), "\r\n", "\n")
}

func (s *server) addCard(ctx context.Context, r *http.Request) (string, error) {
	card, err := s.board.Add(ctx, board.Draft{Text: typed(r, "text"), Class: board.Class(typed(r, "class")), Check: typed(r, "check")})
	return "Added " + card.ID + " to the backlog.", err
}

func (s *server) changeCard(ctx context.Context, r *http.Request) (string, error) {
	verb := r.PathValue("verb")
	do, err := board.ParseAction(verb, typed(r, "reason"))
	if err != nil {
		return "", err
	}
	if verb == "pick" {
		do = board.Picking(board.PickOptions{Approve: r.PostForm.Has("approve")})
	}
	card, err := do(s.board, ctx, r.PathValue("card"))
	return fmt.Sprintf("%s is %s.", card.ID, cardStatus(card)), err
}

func (s *server) resolve(ctx context.Context, r *http.Request) (string, error) {
	st, err := s.history.loadedRun(ctx, r.PathValue("spec"))
	if err != nil {
		return "", err
	}
	written, err := run.SpecOf(s.project, st.Plan)
	if err != nil {
		return "", err
	}
	answer := run.Answer{Action: event.Action(typed(r, "answer")), Note: typed(r, "note")}
	if answer.Action == event.Recheck {
		return "", problem.Input("a recheck needs the run's agent").Fix("lead resolve %s recheck %s", st.Plan.Arg, st.Launch.Flags)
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

// resume does what lead run --detach does, with the flags that the run last had.
func (s *server) resume(ctx context.Context, r *http.Request) (string, error) {
	st, err := s.history.loadedRun(ctx, r.PathValue("spec"))
	if err != nil {
		return "", err
	}
	written, err := run.SpecOf(s.project, st.Plan)
	if err != nil {
		return "", err
	}
	flags, err := shell.Fields(st.Launch.Flags, nil)
	if err != nil {
		return "", problem.Input("cannot read the run's flags: %w", err).Fix("lead run %s", st.Plan.Arg)
	}
	state, err := run.Detach(ctx, s.project, written, append([]string{"run", written.Path}, flags...), nil)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s is %s.", state.Spec, state.Status), nil
}

func (s *server) stop(ctx context.Context, r *http.Request) (string, error) {
	id := r.PathValue("spec")
	stopped, err := run.Stop(ctx, s.project, id)
	if err == nil && len(stopped) == 0 {
		err = problem.Input("%s is not running on this machine", id)
	}
	return id + " is stopped, and its work is kept.", err
}
