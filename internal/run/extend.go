package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/text"
)

// extensionsFile is where the milestones that were added to a run are kept on its evidence ref.
const extensionsFile = "extensions.json"

// Revise adds the user's feedback to a finished run as one more milestone, and carries it.
func Revise(ctx context.Context, p *project.Project, s *spec.Spec, feedback string, o Options) (*state.Run, error) {
	if feedback = strings.TrimSpace(feedback); feedback == "" {
		return nil, problem.Input("the feedback is empty").Fix(`lead revise %s "what to change"`, Arg(s))
	}
	return Extend(ctx, p, s, o, func(st *state.Run) event.Extended { return revision(s, st, feedback) })
}

// revision returns the milestone that carries out the user's feedback, under the next free id.
func revision(s *spec.Spec, st *state.Run, feedback string) event.Extended {
	taken := func(id string) bool {
		m := st.Milestone(id) // One that has left the plan still has its record.
		return m.Fold != nil || m.Attempt > 0 || slices.Contains(st.Milestones, m)
	}
	n := len(s.Work()) + 1
	for taken(fmt.Sprintf("M%d", n)) {
		n++
	}
	return event.Extended{ID: fmt.Sprintf("M%d", n), Title: "Revise: " + text.Line(feedback, 60), Text: feedback, Criterion: fmt.Sprintf("REV-M%d", n)}
}

// Extend adds a milestone to a run in which all others have folded, and
// carries it. If next names one that the run has, Extend only goes on with that.
func Extend(ctx context.Context, p *project.Project, s *spec.Spec, o Options, next func(*state.Run) event.Extended) (*state.Run, error) {
	return withRunner(ctx, p, s, o, func(r *runner) error {
		if !r.state.Started() {
			return notStarted(s)
		}
		x := next(r.state)
		if r.state.HasExtension(x.ID) {
			return r.run(ctx)
		}
		if !r.state.AllFolded() || !r.state.FinalChecked() {
			return problem.Blocked("the run of %s is not finished", s.ID).Fix("%s", r.state.Command())
		}
		if err := r.openTools(ctx); err != nil {
			return err
		}
		if _, err := r.crew.Ready(ctx, event.Author); err != nil {
			return err
		}
		if err := r.addMilestone(ctx, x); err != nil {
			return err
		}
		if err := r.adopt(ctx); err != nil {
			return err
		}
		return r.run(ctx)
	})
}

// addMilestone makes x part of the run, in git too, so that a run whose log is
// lost does not pass for done without it.
func (r *runner) addMilestone(ctx context.Context, x event.Extended) error {
	data, err := json.Marshal(state.WithExtension(r.state.Extensions, x))
	if err != nil {
		return err
	}
	if err := r.record.Keep(ctx, extensionsFile, data); err != nil {
		return err
	}
	earlier := len(r.state.Revisions())
	if err := r.emit(ctx, "", x); err != nil {
		return err
	}
	r.setSpec(r.written)
	if err := r.pin(ctx); err != nil || len(r.state.Revisions()) == earlier {
		return err
	}
	return r.writeRevision(x.ID, strings.Join(r.state.Revisions()[earlier:], "\n\n"))
}

// writeRevision leaves the user's words beside the SPEC, which no longer tells the whole story without them.
func (r *runner) writeRevision(milestone, words string) error {
	existing, err := os.ReadFile(r.written.RevisionsPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return writeBeside(r.written.RevisionsPath, load.AppendRevision(existing, r.written, milestone, time.Now().Format(time.DateOnly), words))
}
