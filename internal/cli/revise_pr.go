package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"lead/internal/event"
	"lead/internal/land"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/tui"
)

func (a *app) reviseFromPullRequest(cmd *cobra.Command, p *project.Project, s *spec.Spec, trust []string) error {
	feedback, err := land.FeedbackOn(cmd.Context(), p, s, trust)
	if err != nil {
		return err
	}
	if len(feedback.Strangers) > 0 {
		a.warn("left out the comments of %s, who cannot push to the repository; once you have read them, add --trust %s",
			strings.Join(feedback.Strangers, ", "), strings.Join(feedback.Strangers, ","))
	}
	if len(feedback.Revision.Answers) == 0 {
		fmt.Fprintf(a.progress(), "%s has no new review comment or failed check.\n", feedback.URL)
	}
	answer := func(ctx context.Context, p *project.Project, s *spec.Spec, o run.Options) (*state.Run, error) {
		return run.AnswerReview(ctx, p, s, feedback.Revision, o)
	}
	st, err := a.carry(cmd, tui.Job{Project: p, Spec: s, Start: answer, Resume: answer})
	if err != nil {
		return err
	}
	if st.Status != event.StatusDone {
		return a.reportRun(st, false)
	}
	// With nothing new this still runs, since an earlier call may have died before its push or its replies.
	result, err := a.land(cmd, []string{s.Path}, landOptions{pullRequest: true})
	if err != nil {
		return err
	}
	return a.reportOutcome(doneReport{st.Report(), result}, result.Blocked(), func(w io.Writer) {
		printMatrix(w, st.Report().Criteria)
		printLanding(w, result)
	})
}
