package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/text"
)

type statusInput struct {
	Spec string `json:"spec,omitempty" jsonschema:"a SPEC's id, or its path from the project's root"`
}

func (s *Server) status(ctx context.Context, p *project.Project, in statusInput, r *reply) error {
	if in.Spec != "" {
		return s.specStatus(ctx, p, in.Spec, r)
	}
	ids, err := p.Store.Specs(ctx)
	if err != nil {
		return err
	}
	r.say("%s, the newest first.", text.Count(len(ids), "run"))
	list(r, ids, maxItems, "lead status", func(id string) {
		if st, loadErr := run.Logged(ctx, p, id); loadErr != nil {
			err = loadErr
		} else {
			r.headline(st)
		}
	})
	return err
}

// specStatus says where the work on a SPEC stands, from its planning to its end.
func (s *Server) specStatus(ctx context.Context, p *project.Project, name string, r *reply) error {
	id, found, err := s.identify(ctx, p, name)
	if err != nil {
		return err
	}
	// What is read after this look holds all that an ended process did.
	busy := run.Busy(p, id)
	var unread error
	if found == nil {
		found, unread = s.find(ctx, name)
	}
	var st *state.Run
	if unread == nil {
		st, err = run.Load(ctx, p, found)
	} else {
		st, err = run.Logged(ctx, p, id)
	}
	if err != nil {
		return err
	}
	lastError := run.Farewell(p, id, st.Updated)
	if lastError != "" {
		r.say("The last command on %s ended early:", id)
		r.block(lastError)
	}
	switch {
	case busy && st.Status != event.StatusRunning:
		r.say("The lead is at work on %s.", id)
		r.calls(st)
		r.next("Next: wait.")
	case unread != nil && !busy:
		if lastError == "" || st.Status != event.StatusNew {
			return unread
		}
	case st.Status == event.StatusNew:
		s.outline(found, r)
		r.next("Next: it has not been run. Once the user agrees to the SPEC, run.")
	default:
		r.state(st)
	}
	return nil
}

func (r *reply) headline(st *state.Run) {
	r.say("%s is %s: %d of %d milestones folded; %s.", st.Spec, st.Status, st.FoldedCount(), len(st.Milestones), state.Tally(st.Criteria()))
	if st.Status == event.StatusDone {
		r.say("Merge: %s", r.quote(st.Readiness().Line(), maxLineWidth))
	}
}

func (r *reply) state(st *state.Run) {
	report := st.Report()
	r.headline(st)
	r.say("Branch %s at %.7s; %s (%s), %s; evidence in %s/",
		report.Branch, report.Commit, text.Duration(st.Worked()), report.Time, report.Usage, record.SessionDir(report.Session))
	if report.Reason != "" && len(report.Blockers) == 0 {
		r.say("Why: %s", r.quote(report.Reason, 2*maxLineWidth))
	}
	r.calls(st)
	command := "lead status " + st.Plan.Arg
	r.notices(report.Notices, command)
	remarkable := slices.DeleteFunc(report.Criteria, func(c state.Criterion) bool {
		return !c.Verdict.Blocks() && len(c.Notes) == 0
	})
	list(r, remarkable, 5, command, func(c state.Criterion) {
		r.say("%s is %s: %s", c.ID, c.Verdict, r.quote(c.Reason+" "+strings.Join(c.Notes, " "), maxLineWidth))
	})
	r.next("Next: %s", nextStep(st))
}

func (r *reply) notices(notices []event.MergeNotice, others string) {
	list(r, notices, 8, others, func(n event.MergeNotice) { r.say("Notice (%s): %s", n.Kind, r.quote(n.Text, maxLineWidth)) })
}

func (r *reply) calls(st *state.Run) {
	for _, w := range st.Waits {
		r.say("Now: %s", r.quote(w.Line(time.Now()), maxLineWidth))
	}
	for _, call := range st.AtWork() {
		if who := strings.TrimSpace(call.Milestone + " " + string(call.Role)); !call.WaitUntil.IsZero() {
			r.say("Now: %s %s", who, event.AgentWaiting{Until: call.WaitUntil}.Line())
		} else {
			r.say("Now: %s, %s", who, r.quote(cmp.Or(call.Action, "at work"), 80))
		}
	}
}

func nextStep(st *state.Run) string {
	switch st.Status {
	case event.StatusRunning:
		return "wait."
	case event.StatusBlocked:
		return "read the blocker, and put its choices to the user."
	case event.StatusHalted:
		return "nothing, unless the user wants to take it up again (resolve, with retry)."
	case event.StatusDone:
		return stepWhenDone(st)
	default:
		return "run resumes it. If it stopped for the user's approval, or at their wish, ask them first."
	}
}

func stepWhenDone(st *state.Run) string {
	switch readiness := st.Readiness(); readiness.Merge {
	case state.Ready:
		return "tell the user, with any notices. They can read the work with `lead diff " + st.Plan.Arg + "`. If they ask: land, or revise."
	case state.NotReady:
		var ways []string
		for _, way := range readiness.Ways {
			ways = append(ways, way.What+": `"+way.Command+"`")
		}
		return "show the user the notices, and do not choose for them. " + strings.Join(ways, ". ")
	default:
		return "nothing, unless the user asks to revise it."
	}
}
