package audit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/examine"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/record"
	"lead/internal/sandbox"
	"lead/internal/site"
	"lead/internal/spec"
	"lead/internal/verdict"
	"lead/internal/verify"
	"lead/internal/worktree"
)

// rerun repeats the pinned checks and held-out tests behind each PASS, lowers the verdicts that
// they no longer bear out, and returns how many criteria it checked.
func rerun(ctx context.Context, repo *git.Repo, local *spec.Spec, found *record.Audit, o Options) (n int, err error) {
	pinned, err := record.Pinned(ctx, repo, local.ID)
	if err != nil {
		return 0, err
	}
	pinned.Files = local.Files
	revision := cmp.Or(o.At, found.Commit)
	target, ok, err := repo.Refs.Resolve(ctx, revision)
	if err != nil {
		return 0, err
	} else if !ok {
		return 0, problem.Input("there is no commit %s here", revision).Fix("git fetch --unshallow, or name another with --at")
	}
	box, err := sandbox.Choose(ctx, o.Config.Sandbox.Use)
	if err != nil {
		return 0, err
	}
	sites := site.New(worktree.NewPool(repo), o.Config, box)
	defer func() { err = errors.Join(err, sites.Close()) }()
	verifier := verify.New(repo, sites, o.Config)

	var heldOut []examine.Test
	if finished(*found) {
		if heldOut, err = examine.Passed(ctx, record.New(repo, local), found.Ledger.Final.Results); err != nil {
			return 0, err
		}
	}
	var evidence []record.Evidence
	due, origin := dueAt(pinned, found, heldOut, target), found.Ledger.Start.Base
	// A commit that the user rewrote is not pushed with the evidence.
	if _, here, err := repo.Refs.Resolve(ctx, origin); err != nil {
		return 0, err
	} else if !here {
		origin = target
	}
	for _, commit := range slices.Sorted(maps.Keys(due)) {
		if _, here, err := repo.Refs.Resolve(ctx, commit); err != nil {
			return 0, err
		} else if !here {
			continue
		}
		// Changes to tests were settled during the run, so only the commands are repeated.
		facts, err := verifier.Verify(ctx, verify.Request{Spec: pinned, Criteria: due[commit], Commit: commit, Origin: origin, Final: true})
		if err != nil {
			return 0, err
		}
		verdicts := verdict.Case{Facts: facts, HeldOut: map[string][]verdict.HeldOutRun{}}
		for _, test := range heldOut {
			if slices.Contains(spec.IDs(due[commit]), test.Criterion) {
				run, err := test.Run(ctx, verifier, pinned, origin, commit)
				if err != nil {
					return 0, err
				}
				verdicts.HeldOut[test.Criterion] = append(verdicts.HeldOut[test.Criterion], run)
			}
		}
		evidence = append(evidence, verdicts.OfRepeat()...)
	}
	results, err := record.WriteLoose(repo.Root, record.NewSession(), evidence)
	for i, again := range results {
		if again.Verdict == check.Pass {
			continue
		}
		found.Criteria[slices.IndexFunc(found.Criteria, func(r event.Result) bool { return r.Criterion == again.Criterion })] = verdict.Repeated(again, evidence[i].Commit)
	}
	return len(results), err
}

// dueAt groups the criteria that commands passed by the commit on which they must hold.
func dueAt(pinned *spec.Spec, found *record.Audit, heldOut []examine.Test, target string) map[string][]spec.Criterion {
	foldedAt := map[string]string{}
	for _, f := range found.Ledger.Folds {
		foldedAt[f.Milestone] = f.Commit
	}
	due := map[string][]spec.Criterion{}
	for _, result := range found.Criteria {
		c, _ := pinned.Criterion(result.Criterion)
		examined := slices.ContainsFunc(heldOut, func(t examine.Test) bool { return t.Criterion == c.ID })
		if result.Verdict != check.Pass || result.Method == event.ByUser || len(c.Scripts) == 0 && !examined {
			continue
		}
		commit := target
		if c.Timing == spec.Once {
			commit = cmp.Or(foldedAt[c.Milestone], target)
		}
		due[commit] = append(due[commit], c)
	}
	return due
}
