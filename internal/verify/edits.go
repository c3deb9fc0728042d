package verify

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/text"
	"lead/internal/verify/judges"
)

// maxScripts bounds how many scripts are read to learn what one check goes through.
const maxScripts = 30

var shellScript = text.Pattern(`[\w.][\w./-]*\.(ba)?sh\b`)

// judgesOf returns the edits that may sway a check: those to files that judge by
// their kind, by how the check calls them, or because its tests read them.
// doubtful is changed data that could as well be the work's own, as what the run itself added could.
func (v *verification) judgesOf(ctx context.Context, head *run, b *baseline) (edits, doubtful []judges.Edit, err error) {
	var calls []check.Program
	for _, s := range head.steps {
		calls = append(calls, s.Programs()...)
	}
	data := b.Data()
	harness, scripts, err := v.harnessOf(ctx, head, b, b.ChangesScripts() || len(data) > 0)
	if err != nil {
		return nil, nil, err
	}
	edits = slices.Concat(b.Edits, b.Scripts(calls, harness))
	if !head.runsCode() {
		return only(edits, func(e judges.Edit) bool { return e.Kind == judges.Harness }), nil, nil
	}
	edits = append(edits, notAmong(edits, v.suitesAmongWork(ctx, head, b))...)
	judging, doubtful, err := v.sortData(ctx, dataCheck{head, harness, scripts}, b, notAmong(edits, data))
	edits = append(edits, judging...)
	return edits, append(doubtful, notAmong(slices.Concat(edits, doubtful), b.Helpers())...), err
}

// notAmong returns those of more edits whose files the known ones do not have.
func notAmong(known, more []judges.Edit) []judges.Edit {
	paths := judges.Paths(known)
	return only(more, func(e judges.Edit) bool { return !slices.Contains(paths, e.Path) })
}

// suitesAmongWork returns the changes to tests that only the runner's report shows to be tests.
func (v *verification) suitesAmongWork(ctx context.Context, head *run, b *baseline) []judges.Edit {
	suitesByTitle := map[string][]string{}
	for _, t := range head.tests().Tests {
		suitesByTitle[t.Title()] = append(suitesByTitle[t.Title()], t.Suite)
	}
	return b.Suites(suitesByTitle, func(e judges.Edit) bool { return v.mayBeImported(ctx, b.commit, e) })
}

// harnessOf returns the text of the statements that do more than inspect files,
// and with follow that of the scripts and recipes which they go through on the base.
func (v *verification) harnessOf(ctx context.Context, head *run, b *baseline, follow bool) (_ string, scripts []string, _ error) {
	var harness strings.Builder
	var entries []string
	for _, s := range head.steps {
		if s.Purpose != check.Inspects || s.Compares() {
			harness.WriteString(s.Text + "\n")
		}
		for _, call := range s.Programs() {
			if !call.Fed || !call.Read {
				entries = append(entries, path.Clean(call.Path))
			}
		}
		for _, task := range s.Tasks() {
			entries = append(entries, task.Manifest)
		}
	}
	entries = slices.Compact(slices.Sorted(slices.Values(entries)))
	for i := 0; follow && i < min(len(entries), maxScripts); i++ {
		if !fs.ValidPath(entries[i]) {
			continue
		}
		content, err := v.repo.Files.ReadFile(ctx, b.commit, entries[i])
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", nil, err
		}
		if entries[i] == "package.json" {
			// The rest of it lists what is published, which no check reads.
			for _, recipe := range judges.Recipes(entries[i], string(content)) {
				harness.WriteString(recipe + "\n")
			}
		} else {
			harness.Write(content)
		}
		for _, script := range shellScript().FindAllString(string(content), maxScripts) {
			if script = path.Clean(script); !slices.Contains(entries, script) {
				entries = append(entries, script)
			}
		}
	}
	return harness.String(), entries, nil
}
