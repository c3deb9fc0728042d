package land

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/sandbox"
	"lead/internal/spec"
	"lead/internal/text"
)

const ghTimeout = 2 * time.Minute

// PullRequest pushes a finished run's branch and evidence ref, and opens a pull
// request through gh or updates the one that is open. It leaves the checkout alone.
func PullRequest(ctx context.Context, p *project.Project, s *spec.Spec) (Result, error) {
	st, err := auditedRun(ctx, p, s)
	if err != nil {
		return Result{}, err
	}
	st.Landing = nil // Wherever the work went before, it has to be ready for this pull request.
	readiness := st.Readiness()
	if readiness.Merge == state.NotReady {
		return Result{}, notReady(s.ID, readiness)
	}
	if _, err := exec.LookPath("gh"); err != nil {
		return Result{}, problem.Input("--pr needs the GitHub CLI, gh, on PATH").Fix("install it from https://cli.github.com, then: gh auth login")
	}
	result := Result{Spec: s.ID, Outcome: Published, Branch: record.Branch(s.ID), Commit: st.Tip, Debt: debtIDs(st), Notices: readiness.Notices}
	if result.Onto, err = publish(ctx, p, st); err != nil {
		return Result{}, err
	}
	if result.URL, err = openPullRequest(ctx, p, s, st, result.Onto); err != nil {
		return Result{}, problem.Failure("%s was pushed, but gh failed: %w", result.Branch, err).
			Fix("gh auth status, then again: lead land %s --pr", run.Arg(s))
	}
	logLanding(ctx, p, s.ID, event.Landed{Tip: st.Tip, URL: result.URL})
	return result, nil
}

// publish pushes the run's two refs. It returns the user's branch if the remote
// has one of that name, for the pull request to aim at.
func publish(ctx context.Context, p *project.Project, st *state.Run) (base string, err error) {
	repo, remote := p.Repo, p.Config.Remote
	if url, err := repo.Remotes.URL(ctx, remote); err != nil {
		return "", err
	} else if url == "" {
		return "", problem.Input("the repository has no remote %s", remote).
			Fix("git remote add %s URL, or set remote in lead.yaml", text.ShellWord(remote))
	}
	evidence, err := record.New(repo, &spec.Spec{ID: st.Spec}).Prune(ctx, remote, st.Tip)
	if err != nil {
		return "", err
	}
	if base, err = repo.Refs.Branch(ctx); err != nil {
		return "", err
	}
	branch := record.Branch(st.Spec)
	updates := []git.RefUpdate{{Name: record.BranchRef(st.Spec), New: st.Tip}, {Name: record.EvidenceRef(st.Spec), New: evidence}}
	theirs, err := repo.Remotes.Fetch(ctx, remote, updates[0].Name, updates[1].Name, git.BranchPrefix+base)
	if err != nil {
		return "", err
	}
	for i, u := range updates {
		held := git.CommitOf(theirs, u.Name)
		if held == "" {
			continue
		}
		if behind, err := repo.History.IsAncestor(ctx, held, u.New); err != nil {
			return "", err
		} else if !behind {
			return "", problem.Blocked("%s on %s has commits that are not here, so nothing was pushed", u.Name, remote).
				Fix("to take them up: git fetch %[1]s %[2]s:%[2]s && %[3]s\n  to replace them: git push --force %[1]s %[2]s %[4]s",
					text.ShellWord(remote), branch, st.Command(), record.EvidenceRef(st.Spec))
		}
		updates[i].Old = held
	}
	target := pullRequestTarget{remote, base, git.CommitOf(theirs, git.BranchPrefix+base)}
	if base == branch || target.commit == "" {
		if target, err = defaultTarget(ctx, repo, remote); err != nil {
			return "", err
		}
		base = ""
	}
	if err := requireOnlyWork(ctx, repo, st, target); err != nil {
		return "", err
	}
	return base, repo.Remotes.Publish(ctx, remote, updates...)
}

// pullRequestTarget is the branch of the remote at which a pull request aims.
type pullRequestTarget struct{ remote, branch, commit string }

func (t pullRequestTarget) String() string { return t.branch + " on " + t.remote }

func defaultTarget(ctx context.Context, repo *git.Repo, remote string) (pullRequestTarget, error) {
	branch, err := repo.Remotes.DefaultBranch(ctx, remote)
	if err != nil {
		return pullRequestTarget{}, err
	}
	refs, err := repo.Remotes.Fetch(ctx, remote, git.BranchPrefix+branch)
	if err != nil {
		return pullRequestTarget{}, err
	}
	commit := git.CommitOf(refs, git.BranchPrefix+branch)
	if commit == "" {
		return pullRequestTarget{}, problem.Blocked("%s has neither your branch nor a default one for a pull request to aim at, so nothing was pushed", remote).
			Fix("git push %s HEAD", text.ShellWord(remote))
	}
	return pullRequestTarget{remote, branch, commit}, nil
}

// requireOnlyWork refuses a pull request that would bring more than the run's
// work. It does not replay the work, since the evidence is about these commits.
func requireOnlyWork(ctx context.Context, repo *git.Repo, st *state.Run, target pullRequestTarget) error {
	current, err := repo.Refs.Branch(ctx)
	if err != nil {
		return err
	}
	up, err := upstreamOfRun(ctx, repo, st, current)
	if err != nil {
		return err
	}
	extra, err := lacking(ctx, repo, up.tips, target.commit)
	if err != nil || extra == 0 {
		return err
	}
	var ways []string
	if absent, err := lacking(ctx, repo, up.tips, "HEAD"); err != nil {
		return err
	} else if absent == 0 && current != "" && !record.IsLeadBranch(current) {
		ways = append(ways, fmt.Sprintf("to publish them first: git push %s %s", text.ShellWord(target.remote), text.ShellWord(current)))
	}
	replayed, err := repo.Merges.Replay(ctx, target.commit, st.Tip, up.tips, st.Spec)
	if err != nil {
		return err
	}
	move := fmt.Sprintf("git branch -f %s %.12s", st.Start.Branch, replayed.Commit)
	if len(replayed.Conflicts) > 0 {
		move = fmt.Sprintf("git rebase --onto %.12s %.12s %s && git switch -", target.commit, up.base, st.Start.Branch)
	}
	ways = append(ways, fmt.Sprintf("to leave them out: %s && %s", move, st.Command()))
	return problem.Blocked("%s was built on %s that %s lacks, and a pull request would bring them along, so nothing was pushed",
		st.Start.Branch, text.Count(extra, "commit"), target).Fix("%s", strings.Join(ways, "\n  "))
}

func openPullRequest(ctx context.Context, p *project.Project, s *spec.Spec, st *state.Run, base string) (url string, err error) {
	body := pullRequestBody(st)
	subject, _ := title(p.Config, s)
	args := []string{"pr", "create", "--head", record.Branch(st.Spec), "--title", subject, "--body", body}
	if base != "" {
		args = append(args, "--base", base)
	}
	out, err := gh(ctx, p, args...)
	if err != nil {
		_, existing, found := strings.Cut(err.Error(), "already exists:")
		if out = existing; found && lastWord(existing) != "" {
			_, err = gh(ctx, p, "pr", "edit", lastWord(existing), "--body", body)
		}
	}
	return lastWord(out), err
}

func lastWord(s string) string {
	s = strings.TrimSpace(s)
	return s[strings.LastIndexAny(s, " \n")+1:]
}

func gh(ctx context.Context, p *project.Project, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, ghTimeout)
	defer cancel()
	cmd := sandbox.Trusted(ctx, "gh", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = p.Repo.Top, &stderr
	cmd.Env = append(os.Environ(), "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}
