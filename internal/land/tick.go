package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/git"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
)

// planUpdate brings the plan's own files up to date with the work that lands,
// since the user's other tools read them: it ticks the tasks that were done,
// and finishes a move of the plan, of which an author can make only the copy.
type planUpdate struct {
	repo *git.Repo
	spec *spec.Spec
	// ticks has the lines of the boxes to tick, by file, and read each of the SPEC's files as the user has it.
	ticks map[string][]int
	read  map[string]string
	// moved maps each of the SPEC's files to its copy, if the work moved them all.
	moved map[string]string
}

func newPlanUpdate(ctx context.Context, repo *git.Repo, s *spec.Spec, st *state.Run) (*planUpdate, error) {
	u := &planUpdate{repo: repo, spec: s, ticks: map[string][]int{}, read: map[string]string{}}
	owing := map[string]bool{}
	for _, c := range st.Criteria() {
		owing[c.Milestone] = owing[c.Milestone] || c.Verdict != check.Pass
	}
	for _, m := range s.Work() {
		for _, box := range m.Boxes {
			if !box.Ticked && !owing[m.ID] {
				u.ticks[box.At.File] = append(u.ticks[box.At.File], box.At.Line)
			}
		}
	}
	for _, name := range s.Files {
		data, err := os.ReadFile(filepath.Join(s.Root, name))
		if err != nil {
			return nil, err
		}
		if filepath.Join(s.Root, name) != s.ChecksPath {
			u.read[name] = text.Decode(data)
		}
	}
	return u, u.findCopies(ctx, st.Start.Base, st.Tip)
}

// findCopies looks for the SPEC's files, saying the same, in a folder beside the SPEC such as completed/.
func (u *planUpdate) findCopies(ctx context.Context, base, tip string) error {
	changes, err := u.repo.Diffs.Changes(ctx, base, tip)
	home, _ := filepath.Rel(u.spec.Root, filepath.Dir(u.spec.Path)) // Both are absolute.
	copies := map[string]string{}
	for name, content := range u.read {
		for _, c := range changes {
			below := home == "." || strings.HasPrefix(c.Path, filepath.ToSlash(home)+"/")
			if !below || c.Path == name || path.Base(c.Path) != path.Base(name) || c.Status == git.Deleted {
				continue
			}
			if data, err := u.repo.Files.ReadFile(ctx, tip, c.Path); err == nil && spec.Words(text.Decode(data)) == spec.Words(content) {
				copies[name] = c.Path
			}
		}
	}
	if len(copies) == len(u.read) {
		u.moved = copies
	}
	return err
}

// files returns the edits to a commit. A file that it holds in another version than the user's is left alone.
func (u *planUpdate) files(ctx context.Context, commit string) ([]git.File, error) {
	var files []git.File
	for name, content := range u.read {
		if !filepath.IsLocal(name) {
			continue
		}
		data, err := u.repo.Files.ReadFile(ctx, commit, name)
		tracked := err == nil
		if !tracked && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		target, moved := u.moved[name]
		switch {
		case moved:
			if tracked {
				files = append(files, git.File{Path: u.fromTop(name), Remove: true})
			}
			data = []byte(content)
		case tracked && len(u.ticks[name]) > 0 && sameLines(text.Decode(data), content):
			target = name
		default:
			continue
		}
		if data, err = record.Ticked(data, u.ticks[name]); err != nil {
			return nil, err
		}
		files = append(files, git.File{Path: u.fromTop(target), Data: data})
	}
	return files, nil
}

func (u *planUpdate) fromTop(name string) string { return u.repo.AllFromRoot([]string{name})[0] }

// sameLines reports whether two versions of a file differ in nothing but ticks and status.
func sameLines(a, b string) bool {
	return slices.EqualFunc(strings.Split(a, "\n"), strings.Split(b, "\n"), func(a, b string) bool { return spec.Words(a) == spec.Words(b) })
}

// checkout does the same to the files that the landing did not write, since the user has not committed them.
func (u *planUpdate) checkout() error {
	var errs []error
	for name, content := range u.read {
		file := filepath.Join(u.spec.Root, name)
		now, err := os.ReadFile(file)
		switch {
		case err != nil || !sameLines(text.Decode(now), content): // It was moved, or edited while the checks ran.
		case u.moved != nil:
			errs = append(errs, os.Remove(file))
		case len(u.ticks[name]) > 0:
			errs = append(errs, record.New(u.repo, u.spec).Tick(name, u.ticks[name]))
		}
	}
	return errors.Join(append(errs, u.moveRecord())...)
}

// tickUnshared ticks the user's own copy of each file that a pushed commit lacks,
// or holds in another version. The rest get their ticks when the user pulls.
func (u *planUpdate) tickUnshared(ctx context.Context, pushed string) error {
	for name, lines := range u.ticks {
		if filepath.IsLocal(name) {
			if data, err := u.repo.Files.ReadFile(ctx, pushed, name); err == nil && sameLines(text.Decode(data), u.read[name]) {
				continue
			}
		}
		if now, err := os.ReadFile(filepath.Join(u.spec.Root, name)); err != nil || !sameLines(text.Decode(now), u.read[name]) {
			continue
		}
		if err := record.New(u.repo, u.spec).Tick(name, lines); err != nil {
			return err
		}
	}
	return nil
}

// moveRecord keeps the lead's untracked files with a plan that was moved.
func (u *planUpdate) moveRecord() error {
	target, moved := u.moved[u.spec.Files[0]]
	if !moved {
		return nil
	}
	folder := filepath.Join(u.spec.Root, filepath.Dir(target))
	for _, file := range []string{u.spec.ProgressPath, u.spec.ChecksPath, u.spec.RevisionsPath} {
		to := filepath.Join(folder, filepath.Base(file))
		if _, err := os.Lstat(to); err == nil {
			continue
		}
		if err := os.Rename(file, to); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (u *planUpdate) subject() string { return "Mark the finished tasks of " + u.spec.ID }

// commit returns a commit on parent that brings the plan's files up to date, or parent if they are.
func (u *planUpdate) commit(ctx context.Context, parent string) (string, error) {
	files, err := u.files(ctx, parent)
	if err != nil || len(files) == 0 {
		return parent, err
	}
	edited, err := u.repo.Commits.CommitFiles(ctx, parent, u.subject(), files)
	if err != nil {
		return "", err
	}
	return u.repo.Commits.Recommit(ctx, edited, parent, u.subject())
}

// withPlans returns the commit that lands, with the plans' files brought up to
// date: within it if it is a squash, and otherwise in one more commit for each.
func (l *landing) withPlans(ctx context.Context, merged string) (updated string, err error) {
	updated = merged
	for _, plan := range l.plans {
		if updated, err = plan.commit(ctx, updated); err != nil {
			return "", err
		}
	}
	if !l.Squash || updated == merged {
		return updated, nil
	}
	return l.repo.Commits.Recommit(ctx, updated, l.head, cmp.Or(l.Message, l.summary))
}

// updateCheckout follows a landing that did not fail.
func (l *landing) updateCheckout() error {
	for _, plan := range l.plans {
		if err := plan.checkout(); err != nil {
			return fmt.Errorf("the work has landed, but its tasks could not be marked as done: %w", err)
		}
	}
	return nil
}
