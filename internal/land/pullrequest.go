package land

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/sandbox"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/workspace"
)

const ghTimeout = 2 * time.Minute

// PullRequest pushes a finished run's branch and evidence ref, and opens a pull
// request through gh or updates the one that is open. It leaves the checkout alone.
func PullRequest(ctx context.Context, p *project.Project, s *spec.Spec) (Result, error) {
	state, err := finishedRun(ctx, p, s)
	if err != nil {
		return Result{}, err
	}
	if _, err := exec.LookPath("gh"); err != nil {
		return Result{}, problem.Input("--pr needs the GitHub CLI, gh, on PATH").Fix("install it from https://cli.github.com, then: gh auth login")
	}
	result := Result{Spec: s.ID, Outcome: Published, Branch: record.Branch(s.ID), Commit: state.Tip, Debt: debtIDs(state)}
	if result.Onto, err = publish(ctx, p, state); err != nil {
		return Result{}, err
	}
	if result.URL, err = openPullRequest(ctx, p, state, result.Onto); err != nil {
		return Result{}, problem.Failure("%s was pushed, but gh failed: %w", result.Branch, err).
			Fix("gh auth status, then again: lead land %s --pr", run.Arg(s))
	}
	note(ctx, p, s.ID, fmt.Sprintf("pushed %.7s to the pull request %s", state.Tip, result.URL))
	return result, nil
}

// publish pushes the run's two refs. It returns the user's branch if the remote
// has one of that name, for the pull request to aim at.
func publish(ctx context.Context, p *project.Project, state *state.Run) (base string, err error) {
	repo, remote := p.Repo, p.Config.Remote
	if url, err := repo.RemoteURL(ctx, remote); err != nil {
		return "", err
	} else if url == "" {
		return "", problem.Input("the repository has no remote %s", remote).
			Fix("git remote add %s URL, or set remote in lead.yaml", text.ShellWord(remote))
	}
	evidence, _, err := repo.Resolve(ctx, record.EvidenceRef(state.Spec))
	if err != nil {
		return "", err
	}
	if base, err = repo.Branch(ctx); err != nil {
		return "", err
	}
	branch := record.Branch(state.Spec)
	updates := []workspace.RefUpdate{{Name: record.BranchRef(state.Spec), New: state.Tip}, {Name: record.EvidenceRef(state.Spec), New: evidence}}
	theirs, err := repo.Fetch(ctx, remote, updates[0].Name, updates[1].Name, workspace.BranchPrefix+base)
	if err != nil {
		return "", err
	}
	for i, u := range updates {
		held := workspace.CommitOf(theirs, u.Name)
		if held == "" {
			continue
		}
		if behind, err := repo.IsAncestor(ctx, held, u.New); err != nil {
			return "", err
		} else if !behind {
			return "", problem.Blocked("%s on %s has commits that are not here, so nothing was pushed", u.Name, remote).
				Fix("to take them up: git fetch %[1]s %[2]s:%[2]s && %[3]s\n  to replace them: git push --force %[1]s %[2]s %[4]s",
					text.ShellWord(remote), branch, state.Command(), record.EvidenceRef(state.Spec))
		}
		updates[i].Old = held
	}
	if base == branch || workspace.CommitOf(theirs, workspace.BranchPrefix+base) == "" {
		base = ""
	}
	return base, repo.Publish(ctx, remote, updates...)
}

func openPullRequest(ctx context.Context, p *project.Project, state *state.Run, base string) (url string, err error) {
	body := pullRequestBody(state)
	args := []string{"pr", "create", "--head", record.Branch(state.Spec), "--title", title(state), "--body", body}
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
