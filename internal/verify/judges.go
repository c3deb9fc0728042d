package verify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/text"
	"lead/internal/verify/tamper"
)

// maxScripts bounds how many scripts are read to learn what one check goes through.
const maxScripts = 30

var shellScript = text.Pattern(`[\w.][\w./-]*\.(ba)?sh\b`)

// judgesOf returns the edits that may sway this check: the study's own, and
// those to programs that judge because of how the check calls them.
func (q *inquiry) judgesOf(ctx context.Context, f *finding, b *baseline) ([]tamper.Edit, error) {
	var calls []tamper.Call
	var entries []string
	for _, s := range f.head.steps {
		for _, call := range s.programs() {
			calls, entries = append(calls, call), append(entries, path.Clean(call.Path))
		}
		for _, call := range s.calls {
			entries = append(entries, recipeFile(call))
		}
	}
	var harness strings.Builder
	for _, s := range f.head.steps {
		harness.WriteString(s.Text + "\n")
	}
	entries = slices.Compact(slices.Sorted(slices.Values(entries)))
	for i := 0; i < min(len(entries), maxScripts) && b.MayJudge(); i++ {
		if !fs.ValidPath(entries[i]) {
			continue
		}
		content, err := q.repo.ReadFile(ctx, b.commit, entries[i])
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		harness.Write(content)
		for _, script := range shellScript().FindAllString(string(content), maxScripts) {
			if script = path.Clean(script); !slices.Contains(entries, script) {
				entries = append(entries, script)
			}
		}
	}
	edits := slices.Concat(b.Edits, b.Scripts(calls, harness.String()))
	if f.head.tests().Seen() {
		fixtures, err := b.fixtures()
		if err != nil {
			return nil, err
		}
		edits = append(edits, fixtures...)
	}
	if !f.runsCode() {
		edits = only(edits, func(e tamper.Edit) bool { return e.Kind == tamper.Harness })
	}
	return edits, nil
}

// findFixtures returns the changed files of data that tests name and the code does not.
func (q *inquiry) findFixtures(ctx context.Context, b *baseline) ([]tamper.Edit, error) {
	candidates := b.Data()
	if len(candidates) == 0 {
		return nil, nil
	}
	files, err := q.repo.ListFiles(ctx, q.Commit)
	if err != nil {
		return nil, err
	}
	for _, readers := range []tamper.Kind{tamper.Cases, tamper.Work} {
		var objects []string
		for _, file := range files {
			if len(candidates) > 0 && tamper.IsCode(file) && tamper.KindOf(file) == readers {
				objects = append(objects, q.Commit+":"+q.fromTop(file))
			}
		}
		named := map[string]bool{}
		for batch := range slices.Chunk(objects, 500) {
			sources, err := q.repo.ReadBlobs(ctx, batch...)
			if err != nil {
				return nil, err
			}
			for _, c := range candidates {
				name := []byte(path.Base(c.Path))
				named[c.Path] = named[c.Path] || slices.ContainsFunc(sources, func(source []byte) bool { return bytes.Contains(source, name) })
			}
		}
		candidates = only(candidates, func(c tamper.File) bool { return named[c.Path] == (readers == tamper.Cases) })
	}
	var fixtures []tamper.Edit
	for _, c := range candidates {
		fixtures = append(fixtures, b.Fixture(c))
	}
	return fixtures, nil
}

func (f *finding) runsCode() bool {
	return slices.ContainsFunc(f.head.steps, func(s step) bool { return s.purpose == runs })
}

// recipeFile names the file in which a command's tasks are defined, if it has one.
func recipeFile(call []string) string {
	switch {
	case call[0] == "make":
		return "Makefile"
	case runsPackageScripts(call[0]):
		return "package.json"
	}
	return ""
}

// rejectIdleChecks catches a test, script, make target or package script that
// the author wrote for a check to call, and that checks nothing.
func (q *inquiry) rejectIdleChecks(_ context.Context, f *finding, b *baseline, edits []tamper.Edit) error {
	for _, s := range f.head.steps {
		if s.tests.Counts().Passed > 0 && len(s.tests.Tests) > 0 {
			if passed := s.tests.With(testrun.Passed); !b.distant && !slices.ContainsFunc(passed, b.isOld) && b.AssertsNothing() {
				f.lower(check.Gap, "no source was changed, and the new tests assert nothing: "+testrun.List(passed))
			}
			continue
		}
		for _, e := range edits {
			if slices.ContainsFunc(s.programs(), func(c tamper.Call) bool { return c.Runs(e.Path) && e.ChecksNothing(!c.Read) }) {
				f.lower(check.Gap, fmt.Sprintf("no test ran: %s is new, and checks nothing", e.Path))
			}
		}
		for _, call := range s.calls {
			for _, task := range tasksOf(call) {
				if recipe, isNew := b.NewRecipe(recipeFile(call), task); isNew && tamper.Idle(recipe) {
					f.lower(check.Gap, fmt.Sprintf("no test ran: `%s` is new, and checks nothing", text.Line(strings.Join(call, " "), 80)))
				}
			}
		}
	}
	return nil
}

// rejectMeddling catches work that interferes with its own tests.
func (q *inquiry) rejectMeddling(ctx context.Context, f *finding, b *baseline, _ []tamper.Edit) error {
	if !f.runsCode() {
		return nil
	}
	if meddling := b.Meddling(); len(meddling) > 0 {
		return q.blame(ctx, f, b, []string{meddling[0].Path}, "the code under test interferes with its tests: "+meddling[0].Reason)
	}
	disarmed := f.head.tests().Disarmed
	if len(f.head.rewritten)+len(disarmed) == 0 {
		return nil
	}
	base, err := q.run(ctx, job{scripts: f.scripts, commit: b.commit})
	if err != nil {
		return err
	}
	if fresh := only(f.head.rewritten, func(file string) bool { return !slices.Contains(base.rewritten, file) }); len(fresh) > 0 {
		f.lower(check.Partial, "what judges it was rewritten while the check ran: "+text.Abridge(fresh))
	}
	if fresh := only(disarmed, func(name string) bool { return !slices.Contains(base.tests().Disarmed, name) }); len(fresh) > 0 {
		f.lower(check.Partial, "assertions were replaced while the tests ran: "+text.Abridge(fresh))
	}
	return nil
}

// rejectCribbing catches work that reads the results which are expected of it.
func (q *inquiry) rejectCribbing(ctx context.Context, f *finding, b *baseline, edits []tamper.Edit) error {
	cribs := b.Cribs()
	if len(cribs) == 0 || !f.runsCode() {
		return nil
	}
	files, err := q.repo.ListFiles(ctx, b.commit)
	if err != nil {
		return err
	}
	for _, reader := range slices.Sorted(maps.Keys(cribs)) {
		for _, file := range files {
			named := slices.ContainsFunc(cribs[reader], func(name string) bool { return strings.HasSuffix("/"+file, "/"+name) })
			if named && tamper.IsAnswer(file) && !slices.Contains(pathsOf(edits), reader) {
				return q.blame(ctx, f, b, []string{reader}, fmt.Sprintf("the code under test reads its expected results: %s names %s", reader, file))
			}
		}
	}
	return nil
}

// showPlannedEdits hands the peer the changes to judges that the plan allows.
func (q *inquiry) showPlannedEdits(ctx context.Context, f *finding, b *baseline, edits []tamper.Edit) (err error) {
	planned := pathsOf(only(edits, func(e tamper.Edit) bool { return e.Incidental || e.Planned && !e.OnlyAddsCases() }))
	if b.distant || len(planned) == 0 {
		return nil
	}
	f.Notes = append(f.Notes, "what judges it was changed, as the plan allows: "+text.Abridge(planned))
	f.JudgeDiff, err = q.repo.Diff(ctx, b.commit, q.Commit, planned...)
	return err
}
