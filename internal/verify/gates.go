package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verify/judges"
)

const gatePrefix = "gate-"

// The gates that the lead adds to those of lead.yaml.
const (
	// TestGate is the project's own tests.
	TestGate = gatePrefix + "tests"
	// FileGate is about the files that a milestone changed, and is there only if some need a word.
	FileGate = gatePrefix + "files"
)

// manyDeletions is the number of unlisted deletions from which they need a ruling.
const manyDeletions = 10

// Gates returns the commands that lead.yaml demands at every milestone, as criteria.
func Gates(cfg config.Config) ([]spec.Criterion, error) {
	var gates []spec.Criterion
	for i, command := range cfg.Gates {
		gate, err := newGate(fmt.Sprint(gatePrefix, i+1), command)
		if err != nil {
			return nil, err
		}
		gates = append(gates, gate)
	}
	return gates, nil
}

func newGate(id, command string) (spec.Criterion, error) {
	script, err := check.Parse(command)
	if err != nil {
		return spec.Criterion{}, problem.Input("%s: the gate %q cannot be run: %w", config.FileName, command, err).
			Fix("write it as one shell command, such as: go vet ./...")
	}
	return spec.Criterion{ID: id, Title: command, Scripts: []check.Script{script}, ScriptFile: config.FileName, Timing: spec.Always}, nil
}

// IsGate tells a gate from a criterion of the SPEC.
func IsGate(c spec.Criterion) bool {
	return c.ScriptFile == config.FileName && strings.HasPrefix(c.ID, gatePrefix)
}

// checkFiles looks at a milestone's unlisted changes that no command would
// notice. It returns nil if there are none.
func (v *verification) checkFiles(ctx context.Context) (*subject, error) {
	if v.Work == nil || v.Work.Base == v.Commit {
		return nil, nil
	}
	b, err := v.near(ctx)
	if err != nil {
		return nil, err
	}
	gate := spec.Criterion{ID: FileGate, Title: "The work keeps to its own files", ScriptFile: config.FileName, Timing: spec.Once}
	var protected, reasons, deleted []string
	for _, c := range b.changes {
		if b.listed.Covers(c.Path) && (c.OldPath == "" || b.listed.Covers(c.OldPath)) {
			continue
		}
		if why := judges.Protection(fileOf(c)); why != "" {
			protected, reasons = append(protected, c.Path), append(reasons, c.Path+" ("+why+")")
		} else if c.Status == git.Deleted && !b.listed.Has(c.Path) {
			deleted = append(deleted, c.Path)
		} else {
			continue
		}
		gate.Text += c.Path + c.Blob // So that accepting these changes accepts no others.
	}
	if deleted, err = v.onOrigin(ctx, deleted); err != nil || len(protected)+len(deleted) == 0 {
		return nil, err
	}
	s := v.newSubject(gate)
	s.Evidence.Detail = "Changed, and not listed under Files:\n" + strings.Join(slices.Concat(protected, deleted), "\n")
	if len(protected) > 0 {
		f, err := v.withFiles(ctx, Finding{Kind: Protected, Detail: text.Abridge(reasons)}, b, protected)
		if s.Findings = append(s.Findings, f); err != nil {
			return nil, err
		}
	}
	gone := fmt.Sprintf("%s deleted %s that the plan does not list: %s", v.Work.Milestone, text.Count(len(deleted), "file"), text.Abridge(deleted))
	if len(deleted) > 0 {
		s.Evidence.Notices = []event.MergeNotice{{Kind: event.NoticeDeletion, Text: gone}}
	}
	if len(deleted) >= manyDeletions {
		f := Finding{Kind: Deletes, Detail: gone}
		for _, file := range deleted {
			f.Edits = append(f.Edits, event.Edit{Path: file})
		}
		s.Findings = append(s.Findings, f)
	}
	return s, nil
}

// onOrigin leaves out the files that this run had added itself.
func (v *verification) onOrigin(ctx context.Context, files []string) ([]string, error) {
	if len(files) == 0 {
		return nil, nil
	}
	changes, err := v.repo.Diffs.Changes(ctx, v.Origin, v.Work.Base)
	added := map[string]bool{}
	for _, c := range changes {
		added[c.Path] = c.Status == git.Added
	}
	return only(files, func(file string) bool { return !added[file] }), err
}
