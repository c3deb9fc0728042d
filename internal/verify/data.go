package verify

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"lead/internal/git"
	"lead/internal/verify/judges"
)

// dataCheck is what bears on whether a check leans on changed data.
type dataCheck struct {
	head *run
	// harness is the text of the check and of the scripts that it goes through, and scripts are their paths.
	harness string
	scripts []string
}

// sortData returns the changed data that only the check's tests read, and as
// doubtful that which they may lean on although it could be the work's own.
func (v *verification) sortData(ctx context.Context, c dataCheck, b *baseline, data []judges.Edit) (judging, doubtful []judges.Edit, err error) {
	tested := c.head.tests().Seen() || slices.ContainsFunc(c.head.steps, step.AboutTests)
	for _, e := range data {
		tests, err := v.mentionsOf(ctx, b, e.Path, testPrograms)
		if err != nil {
			return nil, nil, err
		}
		// A toolchain opens a module of values whether or not a test leans on it.
		plain := tested && !judges.IsCode(e.Path)
		read := plain && c.head.mayHaveRead(e.Path)
		byTests := judges.Names(c.harness, e.Path) || tested && len(tests.named) > 0 || read && len(tests.hinted) > 0
		// To copy a whole folder need not open its files.
		if copied := plain && tests.above; !byTests && !read && !copied {
			continue
		}
		sources, err := v.mentionsOf(ctx, b, e.Path, sourcePrograms)
		if err != nil {
			return nil, nil, err
		}
		readers := sources.named
		// Against a test that has the very name, a word that the source shares with the path counts for nothing.
		if len(tests.named) == 0 || judges.IsCode(e.Path) {
			readers = slices.Concat(readers, sources.hinted)
		}
		bySource := !all(readers, func(file string) bool { return slices.Contains(c.scripts, file) })
		old, err := v.onOrigin(ctx, []string{e.Path})
		switch {
		case err != nil:
			return nil, nil, err
		case byTests && !bySource && len(old) > 0:
			judging = append(judging, e)
		case byTests && !judges.IsCode(e.Path), !bySource:
			doubtful = append(doubtful, e)
		}
	}
	return judging, doubtful, nil
}

// mentions are the programs that name a file of data, and those that only hint at it.
type mentions struct {
	named, hinted []string
	// above is set when one of them names a folder above the file.
	above bool
}

// programKind tells the programs that judge from the source that they judge.
type programKind int

const (
	sourcePrograms programKind = iota
	testPrograms
)

func kindOfProgram(file string) programKind {
	if judges.KindOf(file) == judges.Work {
		return sourcePrograms
	}
	return testPrograms
}

// mentionsOf looks through the base's tests or its source, where the author could plant no mention.
func (v *verification) mentionsOf(ctx context.Context, b *baseline, file string, kind programKind) (mentions, error) {
	if known, ok := b.mentions[kind]; ok {
		return known[file], nil
	}
	files, err := v.repo.Files.ListFiles(ctx, b.commit)
	if err != nil {
		return mentions{}, err
	}
	programs := only(files, func(file string) bool {
		return judges.IsCode(file) && kindOfProgram(file) == kind && judges.Readable(file)
	})
	data, found := b.Data(), map[string]mentions{}
	for batch := range slices.Chunk(programs, 500) {
		objects := make([]string, len(batch))
		for i, program := range batch {
			objects[i] = b.commit + ":" + v.fromTop(program)
		}
		heads, err := v.repo.Files.ReadHeads(ctx, objects...)
		if err != nil {
			return mentions{}, err
		}
		for i, head := range heads {
			source := string(head.Data)
			for _, e := range only(data, func(e judges.Edit) bool { return e.Path != batch[i] }) {
				found[e.Path] = found[e.Path].with(batch[i], source, e.Path)
			}
		}
	}
	b.mentions[kind] = found
	return found[file], nil
}

func (m mentions) with(program, source, file string) mentions {
	if judges.Names(source, file) {
		m.named = append(m.named, program)
	} else if judges.MayUse(source, file) {
		m.hinted = append(m.hinted, program)
	}
	m.above = m.above || judges.NamesFolderAbove(source, file)
	return m
}

// unopenedSince returns the files changed in the run that nothing has read since
// they were checked out, before a check began. It returns none unless another
// shows that the file system keeps times of access.
func (v *verification) unopenedSince(ctx context.Context, began time.Time) []string {
	changes, _ := v.repo.Diffs.Changes(ctx, v.Origin, v.Commit) // Without them every file counts as read.
	var unopened []string
	keepsTimes := false
	for _, c := range only(changes, func(c git.Change) bool { return c.Mode == git.Regular || c.Mode == git.Executable }) {
		var st unix.Stat_t
		// A program that sets a file's times moves its time of change.
		if unix.Lstat(filepath.Join(v.site.Dir, c.Path), &st) != nil || st.Ctim != st.Mtim || st.Ctim.Nano() >= began.UnixNano() {
			continue
		}
		if st.Atim.Nano() > st.Mtim.Nano() {
			keepsTimes = true
		} else if c.Status != git.Added {
			unopened = append(unopened, c.Path)
		}
	}
	if !keepsTimes {
		return nil
	}
	return unopened
}
