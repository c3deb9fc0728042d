package examine

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"lead/internal/event"
	"lead/internal/role"
	"lead/internal/site"
	"lead/internal/site/secret"
	"lead/internal/verify/judges"
)

// The event log holds the tests, so they have to be small.
const (
	maxTestBytes = 256 << 10
	maxLeftBytes = 4 << 20
)

// treeNote is a worktree as it was before the examiner began.
type treeNote struct {
	untracked []string
	// stamp is by the file system's clock, which is coarser than time.Now.
	stamp time.Time
}

func noteTree(ctx context.Context, place *site.Site) (treeNote, error) {
	info, err := os.Stat(place.Temp)
	if err != nil {
		return treeNote{}, err
	}
	untracked, err := place.Tree.Untracked(ctx)
	return treeNote{untracked, info.ModTime()}, err
}

// filesLeft returns the files that the examiner added, and the tests that it
// changed. What the authors are to write is left out: laid over their work, an
// implementation that the examiner tried its tests on would be tested in its place.
func (x Examiner) filesLeft(ctx context.Context, place *site.Site, before treeNote) (files []event.TestFile, err error) {
	untracked, err := place.Tree.Untracked(ctx)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(place.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var planned []string
	for _, m := range x.Spec.Work() {
		planned = append(planned, m.Files...)
	}
	given, room := slices.Concat(before.untracked, place.Tree.Kept(), x.Spec.Files), int64(maxLeftBytes)
	// What cannot be read is not left for any test.
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && name != "." && (within(name, given) || isCache(root, name)) {
			return fs.SkipDir
		}
		isTest := judges.IsVerdictFile(name)
		isNew := within(name, untracked) && (isTest || !slices.Contains(planned, name))
		if !entry.Type().IsRegular() || !isNew && !isTest || within(name, given) {
			return nil
		}
		info, err := entry.Info()
		if err != nil || info.Size() > min(room, maxTestBytes) || !isNew && info.ModTime().Before(before.stamp) {
			return nil
		}
		if data, err := root.ReadFile(name); err == nil {
			if room -= int64(len(data)); utf8.Valid(data) {
				// A made-up token or password is part of the test, which would fail without it.
				data = secret.NewFinder(x.Sites.Secrets()).RedactKnown(data)
			}
			files = append(files, event.TestFile{Path: name, Data: data, Executable: info.Mode()&0o100 != 0})
		}
		return nil
	})
	return files, nil
}

// within reports whether name is one of the paths, or lies in one.
func within(name string, paths []string) bool {
	return slices.ContainsFunc(paths, func(p string) bool { p = path.Clean(p); return name == p || strings.HasPrefix(name, p+"/") })
}

// isCache reports whether a tool made the folder while the examiner tried its tests.
func isCache(root *os.Root, dir string) bool {
	_, err := root.Stat(filepath.Join(dir, "CACHEDIR.TAG"))
	return err == nil || slices.Contains([]string{".git", "node_modules", "__pycache__"}, path.Base(dir))
}

// filesOfEach returns the files to lay over the work for each check. It gives a
// check no file of another's: the code under test could print that, and a later
// milestone's test may not compile yet. Files that no check claims go with all
// that did not list theirs.
func filesOfEach(checks []role.HeldOutCheck, left []event.TestFile) [][]event.TestFile {
	claims := make([]map[string]bool, len(checks))
	claimed := map[string]bool{}
	for i, c := range checks {
		claims[i] = claimsOf(c, left)
		for name := range claims[i] {
			claimed[name] = true
		}
	}
	each := make([][]event.TestFile, len(checks))
	for i, c := range checks {
		for _, file := range left {
			if claims[i][file.Path] || !claimed[file.Path] && c.Files == nil && utf8.Valid(file.Data) {
				each[i] = append(each[i], file)
			}
		}
	}
	return each
}

// claimsOf returns the files that a check lists or names, those that hold a
// test that it selects, and those that they name in turn.
func claimsOf(c role.HeldOutCheck, left []event.TestFile) map[string]bool {
	words := wordsOf(c.Script)
	claims := map[string]bool{}
	var claim func(file event.TestFile)
	claim = func(file event.TestFile) {
		claims[file.Path] = true
		inFile := wordsOf(string(file.Data))
		for _, other := range left {
			if !claims[other.Path] && names(inFile, other, left) {
				claim(other)
			}
		}
	}
	for _, file := range left {
		if within(file.Path, c.Files) || names(words, file, left) || selects(words, file) {
			claim(file)
		}
	}
	return claims
}

// wordsOf splits text into names and paths.
func wordsOf(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./", r)
	})
}

// names reports whether a word is the file's path, or its name as a path or an
// import has it. A name that several files share counts only with its folder.
func names(words []string, file event.TestFile, left []event.TestFile) bool {
	name := path.Base(file.Path)
	if slices.ContainsFunc(left, func(other event.TestFile) bool { return other.Path != file.Path && path.Base(other.Path) == name }) {
		name = path.Join(path.Base(path.Dir(file.Path)), name)
	}
	stem := strings.TrimSuffix(name, path.Ext(name))
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.HasSuffix("/"+word, "/"+name) || strings.HasSuffix("/"+word, "/"+stem) || strings.HasSuffix(word, "."+stem)
	})
}

// selects reports whether a word picks a test that the file defines, as in go test -run TestX.
func selects(words []string, file event.TestFile) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return len(word) > len("tests") && strings.HasPrefix(strings.ToLower(word), "test") && strings.Contains(string(file.Data), " "+word) && !strings.ContainsAny(word, "./")
	})
}
