package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"lead/internal/problem"
	"lead/internal/text"
)

// folder is a directory that no read or write leaves, whatever links lie in
// it. A repository can bring a link called .moai that points anywhere.
type folder string

var errNotRegular = errors.New("not a regular file")

// resolve follows the links in name, a relative path that need not exist, and
// returns where it leads from f.
func (f folder) resolve(name string) (string, error) {
	top, err := filepath.EvalSymlinks(string(f))
	if err != nil {
		return "", err
	}
	existing, rest := filepath.Join(top, name), ""
	target, err := filepath.EvalSymlinks(existing)
	for errors.Is(err, fs.ErrNotExist) {
		existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest)
		target, err = filepath.EvalSymlinks(existing)
	}
	if err != nil {
		return "", fmt.Errorf("find %s: %w", name, err)
	}
	inside, err := filepath.Rel(top, filepath.Join(target, rest))
	if err != nil || !filepath.IsLocal(inside) || strings.Contains("/"+strings.ToLower(inside)+"/", "/.git/") {
		return "", problem.Input("%s leads through a link to %s, and the record is written only among the project's own files", name, target).
			Fix("replace the link with a real file or folder; this shows it: namei %s", text.ShellWord(filepath.Join(top, name)))
	}
	return inside, nil
}

// open returns a directory, creating it if asked to. Going through os.Root
// also stops a link that is made after resolve has looked.
func (f folder) open(dir string, create bool) (*os.Root, error) {
	inside, err := f.resolve(dir)
	if err != nil {
		return nil, err
	}
	top, err := os.OpenRoot(string(f))
	if err != nil {
		return nil, err
	}
	defer top.Close()
	if create {
		if err := top.MkdirAll(inside, 0o777); err != nil {
			return nil, err
		}
	}
	return top.OpenRoot(inside)
}

// write replaces a file in one step. A link in its place is replaced, not followed.
func (f folder) write(name string, data []byte) error {
	dir, err := f.open(path.Dir(name), true)
	if err == nil {
		defer dir.Close()
		err = renameio.WriteFile(path.Base(name), data, 0o666, renameio.WithRoot(dir))
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	return nil
}

func (f folder) remove(name string) error {
	dir, err := f.open(path.Dir(name), false)
	if err == nil {
		defer dir.Close()
		err = dir.Remove(path.Base(name))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("remove %s: %w", name, err)
	}
	return nil
}

// copyTo streams a regular file. Anything else, such as a pipe that would
// never end, is errNotRegular.
func (f folder) copyTo(w io.Writer, name string) error {
	dir, err := f.open(path.Dir(name), false)
	if err != nil {
		return err
	}
	defer dir.Close()
	if info, err := dir.Lstat(path.Base(name)); err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return fmt.Errorf("%s: %w", name, errNotRegular)
	}
	file, err := dir.Open(path.Base(name))
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

func (f folder) digest(name string) (string, error) {
	hash := sha256.New()
	err := f.copyTo(hash, name)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// read returns one of the user's files, which may be a link to another within
// f, and where it really is. An absent file reads as empty.
func (f folder) read(name string) (data []byte, target string, err error) {
	if target, err = f.resolve(name); err != nil {
		return nil, "", err
	}
	var content documentBuffer
	if err := f.copyTo(&content, target); errors.Is(err, errTooLong) {
		return nil, "", problem.Input("%s has more than %d MB or %d lines", name, maxDocumentBytes>>20, maxDocumentLines).
			Fix("move logs and data out of it; the lead writes its own lines again")
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, "", fmt.Errorf("read %s: %w", name, err)
	}
	return content.data, target, nil
}

// A file that the lead edits is held in memory, line by line.
const (
	maxDocumentBytes = 4 << 20
	maxDocumentLines = 100_000
)

var errTooLong = errors.New("the file is too long")

// documentBuffer refuses what is past those limits.
type documentBuffer struct {
	data  []byte
	lines int
}

func (b *documentBuffer) Write(p []byte) (int, error) {
	b.data, b.lines = append(b.data, p...), b.lines+bytes.Count(p, []byte("\n"))
	if len(b.data) > maxDocumentBytes || b.lines > maxDocumentLines {
		return 0, errTooLong
	}
	return len(p), nil
}

// sweep removes what a write of name left beside it when it was killed.
func (f folder) sweep(name string) error {
	dir, prefix := path.Dir(name), "."+path.Base(name)
	entries, _ := os.ReadDir(filepath.Join(string(f), dir)) // An absent folder holds none.
	for _, entry := range entries {
		number, ok := strings.CutPrefix(entry.Name(), prefix)
		if ok && len(number) > 12 && strings.Trim(number, "0123456789") == "" {
			if err := f.remove(path.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// ignoreState makes .moai/state ignore itself, so that the user's own
// .gitignore needs no change.
func (f folder) ignoreState() error {
	name := path.Join(stateDir, ".gitignore")
	if err := f.copyTo(io.Discard, name); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errNotRegular) {
		return err
	}
	return f.write(name, []byte("*\n"))
}
