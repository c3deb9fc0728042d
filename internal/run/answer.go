package run

import (
	"context"
	"slices"

	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/run/state"
	"lead/internal/spec"
)

// AnswerReview finishes what the run has left to do, and then carries the revision that a
// pull request asks for. One without Answers, or that the run has already, is not added.
func AnswerReview(ctx context.Context, p *project.Project, s *spec.Spec, asked event.Extended, o Options) (*state.Run, error) {
	st, err := Run(ctx, p, s, o)
	known := func(x event.Extended) bool { return slices.Equal(x.Answers, asked.Answers) }
	if err != nil || st.Status != event.StatusDone || len(asked.Answers) == 0 || slices.ContainsFunc(st.Extensions, known) {
		return st, err
	}
	return Extend(ctx, p, s, o, func(st *state.Run) event.Extended {
		x := revision(s, st, asked.Text)
		x.Title, x.Answers, x.Words = asked.Title, asked.Answers, asked.Words
		return x
	})
}
