package stages

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/github"
	"lead/internal/land"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
)

// byPullRequest reports whether a card ends in a pull request. One that has
// it keeps it, whatever becomes of the setting.
func byPullRequest(p *project.Project, t board.Task) bool {
	return p.Config.PullRequests || t.PullRequest != ""
}

// remoteBase returns the tip of the branch at which the cards' pull requests aim.
func (rv *reviewer) remoteBase(ctx context.Context) (string, error) {
	d, err := land.FindDestination(ctx, rv.project)
	if err != nil {
		return "", err
	}
	target, err := d.Target(ctx, rv.upstreamName())
	return target.Commit, err
}

// Publish implements board.PullRequests.
func (rv *reviewer) Publish(ctx context.Context, t board.Task, fence board.Fence) (string, error) {
	if !byPullRequest(rv.project, t) {
		return "", nil
	}
	if t.PullRequest != "" {
		// It may have been merged or closed during the revision, which the next poll deals with.
		if pr, err := land.GitHub(rv.project).PullRequest(ctx, t.PullRequest); err != nil || pr.State != github.Open {
			return t.PullRequest, err
		}
	}
	s, err := loadSpec(rv.project, t)
	if err != nil {
		return "", err
	}
	if s.Labels.Issue == "" {
		s.Labels.Issue = t.Issue // The operator gave the card a SPEC of their own.
	}
	result, err := land.Publish(ctx, rv.project, s, land.PublishOptions{Base: rv.upstreamName(), KeepClosed: true, Fence: fence})
	switch {
	case err != nil:
		return "", err
	case result.Outcome == land.Conflicted:
		return "", board.Redo{Why: fmt.Sprintf("it conflicts with %s in %s", result.Onto, strings.Join(result.Conflicts, ", "))}
	case result.Outcome == land.Failed:
		f := result.Failures[0]
		return "", problem.Blocked("it does not pass once it is merged with %s: %s is %s: %s", result.Onto, f.Criterion, f.Verdict, text.Line(f.Reason, 300)).
			Fix("%s", result.Fix[0])
	default:
		return result.URL, nil
	}
}

// Poll implements board.PullRequests.
func (rv *reviewer) Poll(ctx context.Context, t board.Task) (board.Poll, error) {
	pr, err := land.GitHub(rv.project).PullRequest(ctx, t.PullRequest)
	switch {
	case err != nil:
		return board.Poll{}, err
	case pr.State == github.Merged:
		return rv.merged(ctx, t, pr)
	case pr.State == github.Closed:
		return board.Poll{Kind: board.PollClosed, Why: t.PullRequest + " was closed without a merge"}, nil
	}
	if byHand, err := runByHand(ctx, rv.project, t.Spec); err != nil || byHand || t.State == board.Held {
		return board.Poll{}, err
	}
	s, err := loadSpec(rv.project, t)
	if err != nil {
		return board.Poll{}, err
	}
	f, err := land.ReadFeedback(ctx, rv.project, s, pr, nil)
	if err != nil {
		return board.Poll{}, err
	}
	for _, login := range f.Strangers {
		if _, told := rv.strangers.LoadOrStore(t.ID+" "+login, true); !told {
			rv.notify(t.ID, fmt.Sprintf("%s cannot push to the repository, so their comments on %s are not acted on\n  lead revise %s --from-pr --trust %s",
				login, t.PullRequest, run.Arg(s), text.ShellWord(login)))
		}
	}
	switch {
	case len(f.Revision.Answers) > 0:
		revision, err := json.Marshal(f.Revision)
		return board.Poll{Kind: board.PollRevise, Why: "its pull request has new review comments or failed checks", Revision: string(revision)}, err
	case f.Behind:
		return board.Poll{Kind: board.PollChanged, Why: "its branch or its SPEC has changed since it was pushed"}, nil
	case f.Conflicts:
		return board.Poll{Kind: board.PollRevise, Why: "its pull request conflicts with " + f.Base}, nil
	default:
		return board.Poll{}, nil
	}
}

func (rv *reviewer) merged(ctx context.Context, t board.Task, pr github.PullRequest) (board.Poll, error) {
	poll := board.Poll{Kind: board.PollMerged, Commit: pr.MergeCommit, Why: fmt.Sprintf("%s was merged into %s as %.7s", t.PullRequest, pr.Base, pr.MergeCommit)}
	tip, _, err := rv.project.Repo.Refs.Resolve(ctx, record.BranchRef(t.Spec))
	if tip != "" && tip != pr.Commit {
		poll.Why += fmt.Sprintf(", at %.7s, while %s is at %.7s", pr.Commit, record.Branch(t.Spec), tip)
	}
	return poll, err
}

// runRevised is run.Run, followed by the revision that the card's pull request asks for.
func (w worker) runRevised(ctx context.Context, t board.Task, s *spec.Spec, o run.Options) (*state.Run, error) {
	var asked event.Extended
	if t.Revision != "" {
		if err := json.Unmarshal([]byte(t.Revision), &asked); err != nil {
			return nil, fmt.Errorf("read the revision of %s: %w", t.ID, err)
		}
	}
	return run.AnswerReview(ctx, w.project, s, asked, o)
}

// keepBothChangelogs moves the card's branch from tip to its merge with the base, if
// only the lead's way of joining changelogs spares that merge a conflict. GitHub lacks it.
func (w worker) keepBothChangelogs(ctx context.Context, t board.Task, s *spec.Spec, tip, merged string, o run.Options) error {
	repo := w.project.Repo
	plain, err := repo.Merges.Join(ctx, tip, t.Base, "Try the merge")
	if err != nil || len(plain.Conflicts) == 0 {
		return err
	}
	if err := o.Fence(ctx); err != nil {
		return err
	}
	if err := repo.Refs.Update(ctx, git.RefUpdate{Name: record.BranchRef(s.ID), Old: tip, New: merged}); err != nil {
		return err
	}
	st, err := run.Run(ctx, w.project, s, o)
	return cmp.Or(err, ctx.Err(), unfinished(t, st))
}
