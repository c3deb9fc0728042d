package worktree

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"lead/internal/disk"
)

// LeftOut is something that may be an author's work and is not in a snapshot.
type LeftOut struct{ Path, Reason string }

// LeftOut lists what the last snapshot did not take although its author may have
// meant it to: ignored files, links out of the tree, edits in submodules. It
// passes over build output, installed dependencies and files that were copied in.
func (t *Tree) LeftOut() []LeftOut { return t.leftOut }

func (w *work) leaveOut(name, reason string) {
	w.leftOut = append(w.leftOut, LeftOut{name, reason})
}

// pathsPerReason keeps a generator's thousand files from hiding the one that matters.
const pathsPerReason = 5

// abridge sorts the list, and counts the paths beyond the first few for each reason.
func abridge(all []LeftOut) (shown []LeftOut) {
	slices.SortFunc(all, func(a, b LeftOut) int { return strings.Compare(a.Path, b.Path) })
	total, seen := map[string]int{}, map[string]int{}
	for _, left := range all {
		total[left.Reason]++
	}
	for _, left := range all {
		seen[left.Reason]++
		if more := total[left.Reason] - pathsPerReason; seen[left.Reason] == pathsPerReason && more > 0 {
			shown = append(shown, LeftOut{left.Path, fmt.Sprintf("%s; so are %d more", left.Reason, more)})
		} else if seen[left.Reason] <= pathsPerReason {
			shown = append(shown, left)
		}
	}
	return shown
}

// reportSubmodules leaves out each file that the author changed in a submodule, at any depth.
func (w *work) reportSubmodules(ctx context.Context, m manifest) error {
	for _, link := range m.submodules() {
		if info, err := os.Lstat(path.Join(w.top, link.path)); err != nil || !info.IsDir() || disk.FileInTheWay(w.top, link.path) != "" {
			// The snapshot holds its removal.
			continue
		}
		sub := &work{checkout: w.submodule(link.path), omitted: w.omitted.Below(link.path)}
		edited, err := sub.edits(ctx)
		if err != nil {
			return err
		}
		for _, name := range edited {
			w.leaveOut(path.Join(link.path, name), "in the submodule "+link.path+", which is another repository")
		}
	}
	return nil
}

// edits returns the files of a submodule that were added, changed or removed.
func (w *work) edits(ctx context.Context) ([]string, error) {
	m, err := w.manifest()
	if err != nil {
		return nil, err
	}
	d, err := scan(w.top, m, w.kept, nil)
	if err != nil {
		return nil, err
	}
	added, err := w.newFiles(ctx, d.untracked)
	if err = cmp.Or(err, w.reportSubmodules(ctx, m)); err != nil {
		return nil, err
	}
	names := d.missing
	for _, f := range append(d.changed, added...) {
		if !m.find(f.path).matches(path.Join(w.top, f.path)) {
			names = append(names, f.path)
		}
	}
	for _, left := range w.leftOut {
		names = append(names, left.Path)
	}
	return slices.DeleteFunc(names, w.omitted.Covers), nil
}

// matches reports whether a file that was touched still has the entry's content and mode.
func (e entry) matches(file string) bool {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || uint32(info.Size()) != e.stamp.size || uint32(info.Mode())&0o100 != e.mode&0o100 {
		return false
	}
	sum := sha256.New()
	if len(e.id) == sha1.Size {
		sum = sha1.New()
	}
	content, err := os.Open(file)
	if err != nil {
		return false
	}
	defer content.Close()
	fmt.Fprintf(sum, "blob %d\x00", info.Size())
	_, err = io.Copy(sum, content)
	return err == nil && string(sum.Sum(nil)) == e.id
}
