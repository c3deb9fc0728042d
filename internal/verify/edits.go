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
	data = only(data, func(e judges.Edit) bool { return !slices.Contains(judges.Paths(edits), e.Path) })
	if err := v.findReaders(ctx, b); err != nil {
		return nil, nil, err
	}
	tested := head.tests().Seen() || slices.ContainsFunc(head.steps, step.AboutTests)
	old, err := v.onOrigin(ctx, judges.Paths(data))
	for _, e := range data {
		r := b.readers[e.Path]
		byTests := tested && r.tests || judges.Names(harness, e.Path)
		bySource := !all(r.sources, func(file string) bool { return slices.Contains(scripts, file) })
		switch {
		case byTests && !bySource && slices.Contains(old, e.Path):
			edits = append(edits, e)
		case byTests, tested && !bySource && !judges.IsDocument(e.Path):
			doubtful = append(doubtful, e)
		}
	}
	return edits, doubtful, err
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

// readers says which programs on the base name a file of data.
type readers struct {
	tests   bool
	sources []string
}

// findReaders looks through the base, where the author could plant no mention.
func (v *verification) findReaders(ctx context.Context, b *baseline) error {
	data := b.Data()
	if b.readers != nil || len(data) == 0 {
		return nil
	}
	files, err := v.repo.Files.ListFiles(ctx, b.commit)
	if err != nil {
		return err
	}
	found := map[string]readers{}
	scan := func(ofTests bool, note func(r *readers, reader, source, file string)) error {
		programs := only(files, func(file string) bool {
			return len(data) > 0 && judges.IsCode(file) && (judges.KindOf(file) != judges.Work) == ofTests && judges.Readable(file)
		})
		for batch := range slices.Chunk(programs, 500) {
			objects := make([]string, len(batch))
			for i, file := range batch {
				objects[i] = b.commit + ":" + v.fromTop(file)
			}
			sources, err := v.repo.Files.ReadHeads(ctx, objects...)
			if err != nil {
				return err
			}
			for i, source := range sources {
				content := string(source.Data)
				for _, e := range data {
					r := found[e.Path]
					note(&r, batch[i], content, e.Path)
					found[e.Path] = r
				}
			}
		}
		return nil
	}
	named := map[string]bool{}
	err = scan(true, func(r *readers, reader, source, file string) {
		named[file] = named[file] || judges.Names(source, file)
		r.tests = r.tests || named[file] || !judges.IsDocument(file) && judges.NamesFolderOf(source, file)
	})
	if err != nil {
		return err
	}
	data = only(data, func(e judges.Edit) bool { return found[e.Path].tests || !judges.IsDocument(e.Path) })
	err = scan(false, func(r *readers, reader, source, file string) {
		// Against a test that has the very name, a word that the source shares with the path counts for nothing.
		if judges.Names(source, file) || !named[file] && judges.NamesFolderOf(source, file) {
			r.sources = append(r.sources, reader)
		}
	})
	if err == nil {
		b.readers = found
	}
	return err
}
