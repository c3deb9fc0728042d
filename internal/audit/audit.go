// Package audit says what a run's record proves to someone who was not there.
// It works from the evidence ref, with neither the database nor the branch.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/text"
)

// Options say what to audit, and how closely.
type Options struct {
	// Spec is an id or a path, as given in the folder Cwd.
	Cwd, Spec string
	// Finished also requires that the run is done and ready to land.
	Finished bool
	// Rerun repeats the pinned checks: on the revision At, or else on the last checked commit.
	Rerun  bool
	At     string
	Config config.Config
}

// Report has the fields that scripts read of a run, as far as the ref knows them.
type Report struct {
	Spec      string              `json:"spec"`
	State     event.Status        `json:"state"`
	Session   string              `json:"session"`
	Branch    string              `json:"branch"`
	Commit    string              `json:"commit"`
	Criteria  []state.Criterion   `json:"criteria"`
	Gates     []state.Criterion   `json:"gates,omitempty"`
	Readiness state.Readiness     `json:"readiness"`
	Notices   []event.MergeNotice `json:"notices"`
	Blocker   *Blocker            `json:"blocker"`
	Damage    []record.Damage     `json:"damage"`
	// Files counts the files compared, and Restored lists those that were absent.
	Files    int      `json:"files"`
	Restored []string `json:"restored"`
	// Rerun counts the criteria whose checks were repeated.
	Rerun int      `json:"rerun"`
	Notes []string `json:"notes,omitempty"`
}

// Blocker is why the audit fails.
type Blocker struct {
	Milestone string   `json:"milestone"`
	Criteria  []string `json:"criteria"`
	Reason    string   `json:"reason"`
	// Report is the path of the blocker report.
	Report string      `json:"report"`
	Ways   []event.Way `json:"ways"`
}

// Run audits one SPEC. The audit has passed if the report has no Blocker.
func Run(ctx context.Context, o Options) (Report, error) {
	repo, s, err := find(ctx, o.Cwd, o.Spec)
	if err != nil {
		return Report{}, err
	}
	rec := record.New(repo, s)
	found, err := rec.Audit(ctx)
	if err != nil {
		return Report{}, err
	}
	r := Report{
		Spec: s.ID, Branch: record.Branch(s.ID), Commit: found.Commit, Criteria: []state.Criterion{}, Files: found.Files,
		Damage: append([]record.Damage{}, found.Damage...), Restored: append([]string{}, found.Restored...),
	}
	if start := found.Ledger.Start; start != nil {
		r.Session = start.Session
	}
	if found.Commit != "" {
		if r.Notes, err = uncheckedWork(ctx, repo, r.Branch, found.Commit); err != nil {
			return Report{}, err
		}
		if o.Rerun {
			if r.Rerun, err = rerun(ctx, repo, s, &found, o); err != nil {
				return Report{}, err
			}
		}
	}
	for i, result := range found.Criteria {
		r.Criteria = append(r.Criteria, state.Criterion{
			ID: result.Criterion, Title: s.Criteria[i].Title, Milestone: result.Milestone, Verdict: result.Verdict,
			Reason: result.Reason, Evidence: result.Evidence, Method: result.Method, Peer: result.Peer, Notes: result.Notes, HeldOut: result.HeldOut,
		})
	}
	st, err := recordedRun(ctx, repo, found, o.Config)
	if err != nil {
		return Report{}, err
	}
	r.Gates, r.Readiness = st.Gates(), st.Readiness()
	r.Notices = r.Readiness.Notices
	if r.State, r.Blocker = judge(s, found, st, o); r.State == event.StatusBlocked {
		r.Blocker.Report, err = rec.WriteBlocker(record.Blocker{Milestone: "audit", Reason: r.Blocker.Reason, Results: event.Blocking(found.Criteria), Ways: r.Blocker.Ways})
	}
	return r, err
}

// recordedRun returns the run as the evidence ref has it, at the last checked
// commit and with what the audit found.
func recordedRun(ctx context.Context, repo *git.Repo, found record.Audit, cfg config.Config) (*state.Run, error) {
	st, err := run.LoadFrom(ctx, &project.Project{Root: repo.Root, Config: cfg, Repo: repo}, found.Spec, nil)
	if err != nil {
		return nil, err
	}
	st.Tip, st.Damage = cmp.Or(found.Commit, st.Tip), found.Damage
	// A SPEC without files is the pinned one, in which no edit can have made anything stale.
	pinned := len(found.Spec.Files) == 0
	if pinned {
		st.Plan.Arg = text.ShellWord(found.Spec.ID)
	}
	switch failed := event.Blocking(found.Criteria); {
	case len(failed) > 0:
		st.Status, st.Reason = event.StatusBlocked, fmt.Sprintf("%s is %s", failed[0].Criterion, failed[0].Verdict)
	case st.Status != event.StatusHalted && finished(found) && (st.Complete() || pinned):
		st.Status, st.Reason = event.StatusDone, ""
	}
	return st, nil
}

// find falls back on the pinned SPEC, since a clone lacks one that was never committed.
func find(ctx context.Context, cwd, arg string) (*git.Repo, *spec.Spec, error) {
	s, loadErr := run.Find(ctx, cwd, arg)
	if loadErr == nil {
		repo, err := git.Open(ctx, s.Root)
		return repo, s, err
	}
	repo, err := git.Open(ctx, load.Root(cwd))
	if err != nil {
		return nil, nil, loadErr
	}
	id, err := run.RecordedID(ctx, repo, filepath.Base(arg))
	if id == "" {
		return nil, nil, cmp.Or(err, loadErr)
	}
	if s, err = record.Pinned(ctx, repo, id); s == nil {
		return nil, nil, cmp.Or(err, loadErr)
	}
	return repo, s, nil
}

// uncheckedWork points out a branch whose files are no longer those that the evidence is about.
func uncheckedWork(ctx context.Context, repo *git.Repo, branch, checked string) ([]string, error) {
	tip, ok, err := repo.Refs.Resolve(ctx, git.BranchPrefix+branch)
	if err != nil || !ok || tip == checked {
		return nil, err
	}
	changes, err := repo.Diffs.Changes(ctx, checked, tip)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	return []string{fmt.Sprintf("%s differs from the checked commit in %s; to check it as it is, add --at %[1]s", branch, text.Count(len(changes), "file"))}, nil
}

func judge(s *spec.Spec, found record.Audit, st *state.Run, o Options) (event.Status, *Blocker) {
	resume := event.Way{What: "Carry the run on", Command: "lead run " + text.ShellWord(o.Spec)}
	b := &Blocker{Criteria: []string{}}
	failed := event.Blocking(found.Criteria)
	for _, result := range failed {
		b.Milestone, b.Criteria = cmp.Or(b.Milestone, result.Milestone), append(b.Criteria, result.Criterion)
	}
	switch {
	case found.Ledger.Start == nil:
		b.Reason = "nothing is proven: there is no " + record.EvidenceRef(s.ID) + " here"
		b.Ways = []event.Way{{What: "If it ran elsewhere, fetch its evidence", Command: "git fetch origin '+refs/lead/*:refs/lead/*'"}, {What: "Run it", Command: resume.Command}}
		if len(found.Damage) == 0 {
			return event.StatusNew, b
		}
	case len(found.Damage) > 0:
		b.Milestone = cmp.Or(b.Milestone, found.Damage[0].Milestone)
		b.Reason, b.Ways = found.Damage[0].String(), waysToMend(s.Root, found.Damage, resume)
	case len(failed) > 0:
		b.Reason = fmt.Sprintf("%s is %s: %s", failed[0].Criterion, failed[0].Verdict, failed[0].Reason)
		b.Ways = []event.Way{{What: "Read what the lead saw", Command: "cat " + text.ShellWord(filepath.Join(s.Root, failed[0].Evidence))}}
	case o.Finished && st.Status != event.StatusDone:
		b.Reason, b.Ways = "the run is not finished", []event.Way{resume}
	case o.Finished && st.Readiness().Merge == state.NotReady:
		b.Reason, b.Ways = "it cannot land: "+st.Readiness().Why, st.Readiness().Ways
	case st.Status == event.StatusDone:
		return event.StatusDone, nil
	default:
		return event.StatusPaused, nil
	}
	return event.StatusBlocked, b
}

// waysToMend returns one way forward for each kind of damage.
func waysToMend(root string, damage []record.Damage, resume event.Way) []event.Way {
	var altered []string
	var ways []event.Way
	for _, d := range damage {
		way, file := resume, text.ShellWord(filepath.Join(root, d.Path))
		if d.Kind == record.AlteredFile {
			altered = append(altered, file)
			continue
		}
		if d.Kind == record.UnbackedLine {
			way = event.Way{What: "Mend or remove the line", Command: "$EDITOR " + file}
		}
		if !slices.Contains(ways, way) {
			ways = append(ways, way)
		}
	}
	if len(altered) > 0 {
		ways = append(ways, event.Way{What: "Remove what was altered; the next audit restores it from the ref", Command: "rm -r " + strings.Join(altered, " ")})
	}
	return ways
}

func finished(found record.Audit) bool {
	final := found.Ledger.Final
	return final != nil && len(event.Blocking(final.Results)) == 0 &&
		!slices.ContainsFunc(found.Criteria, func(r event.Result) bool { return r.Verdict == check.Pending })
}
