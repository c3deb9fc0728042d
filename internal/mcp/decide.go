package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"lead/internal/event"
	"lead/internal/land"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/text"
)

func (*Server) blocker(ctx context.Context, p *project.Project, found *spec.Spec, _ aboutSpec, r *reply) error {
	state, err := run.Load(ctx, p, found)
	if err != nil {
		return err
	}
	blockers := state.Blockers()
	if len(blockers) == 0 {
		r.say("%s is %s, and has no blocker. Merge: %s", found.ID, state.Status, r.quote(state.Readiness().Line(), maxLineWidth))
		return nil
	}
	first := blockers[0]
	r.say("%s is blocked: %s", cmp.Or(first.Milestone, "The run"), r.quote(first.Reason, 2*maxLineWidth))
	r.say("Report: %s", first.Report)
	r.say("Choices:")
	list(r, first.Ways, 6, first.Report, func(way event.Way) { r.say("- %s: %s", way.What, r.quote(way.Command, maxLineWidth)) })
	list(r, blockers[1:], 4, "lead status "+state.Plan.Arg, func(b event.Blocked) {
		r.say("%s is blocked too: %s; report: %s", b.Milestone, r.quote(b.Reason, 100), b.Report)
	})
	list(r, first.Results, 3, first.Report, r.result)
	if state.Status == event.StatusRunning {
		r.next("Other milestones are still at work. An answer is taken once the run has stopped.")
	}
	r.next("Next: show the user what failed and put these choices to them. Do not choose for them. Pass on their answer with resolve.")
	return nil
}

// result sets what was claimed beside what was seen.
func (r *reply) result(result event.Result) {
	r.say("%s is %s: %s", result.Criterion, result.Verdict, r.quote(result.Reason, maxLineWidth))
	if result.Evidence != "" {
		r.say("Evidence: %s", result.Evidence)
	}
	if result.Claimed != "" {
		r.say("The author claimed: %s", r.quote(result.Claimed, 120))
	}
	if result.Seen != "" {
		r.say("The check showed:")
		r.block(result.Seen)
	}
}

type resolveInput struct {
	aboutSpec
	Action    string `json:"action" jsonschema:"retry; accept (a criterion as debt); halt; recheck (the user's own fix); signoff (a criterion that needs a person); reject (such a criterion, as not holding)"`
	Criterion string `json:"criterion,omitempty" jsonschema:"the criterion's id, for accept, signoff and reject; audit for a failed audit"`
	Milestone string `json:"milestone,omitempty" jsonschema:"the one milestone to retry (default: all that are blocked)"`
	Note      string `json:"note,omitempty" jsonschema:"the user's reason, which accept and reject need, or their hint for a retry"`
}

func (s *Server) resolve(ctx context.Context, p *project.Project, found *spec.Spec, in resolveInput, r *reply) error {
	answer := run.Answer{Action: event.Action(strings.ToLower(in.Action)), Criterion: in.Criterion, Milestone: in.Milestone, Note: in.Note}
	state, err := run.Resolve(ctx, p, found, answer, run.Options{Flags: s.ShownFlags})
	if err != nil {
		return err
	}
	r.state(state)
	return nil
}

type landInput struct {
	aboutSpec
	Squash      bool   `json:"squash,omitempty" jsonschema:"land the work as one commit"`
	Message     string `json:"message,omitempty" jsonschema:"the message of the squash or merge commit"`
	PullRequest bool   `json:"pull_request,omitempty" jsonschema:"do not merge: push the branch and open a pull request"`
	Resolve     bool   `json:"resolve,omitempty" jsonschema:"have an author mend a conflict with the user's branch first; returns at once, then call wait"`
}

func (s *Server) land(ctx context.Context, p *project.Project, found *spec.Spec, in landInput, r *reply) (err error) {
	if in.Resolve {
		args := []string{"--resolve", fmt.Sprint("--pr=", in.PullRequest), fmt.Sprint("--squash=", in.Squash), "--message=" + in.Message, "--", found.Path}
		return s.start(ctx, p, job{id: found.ID, name: in.Spec, command: "land", args: args}, r)
	}
	var result land.Result
	switch {
	case !in.PullRequest:
		result, err = land.Spec(ctx, p, found, land.Options{Squash: in.Squash, Message: in.Message})
	case in.Squash || in.Message != "":
		err = problem.Input("a pull request holds the commits that were checked, and no new one").Fix("leave out squash and message")
	default:
		result, err = land.PullRequest(ctx, p, found)
	}
	if err == nil {
		r.landing(result)
	}
	return err
}

func (r *reply) landing(result land.Result) {
	switch result.Outcome {
	case land.Landed:
		r.say("Landed %s on %s at %.7s.", result.Branch, result.Onto, result.Commit)
	case land.AlreadyLanded:
		r.say("%s already has the work of %s.", result.Onto, result.Branch)
	case land.Published:
		r.say("Pushed %s and its evidence: %s", result.Branch, r.quote(result.URL, maxLineWidth))
	case land.Conflicted:
		r.say("Nothing was landed: %s conflicts with %s in %s", result.Branch, result.Onto, r.quote(strings.Join(result.Conflicts, ", "), maxLineWidth))
	case land.Failed:
		r.say("Nothing was landed: %s does not pass once it is merged with %s.", result.Branch, result.Onto)
	}
	if result.LeftBehind > 0 {
		r.say("%s was built on %s that %s lacks; only its own work can land.", result.Branch, text.Count(result.LeftBehind, "commit"), result.Onto)
	}
	r.notices(result.Notices, "lead status")
	if result.Blocked() {
		if result.LeftBehind == 0 {
			r.next("Next: if the user agrees, land again with resolve, and an author mends it.")
		}
		r.say("The user can mend it with:")
		r.block(strings.Join(result.Fix, "\n"))
		list(r, result.Failures, 3, "lead land", func(f land.Failure) { r.result(f.Result) })
	}
}
