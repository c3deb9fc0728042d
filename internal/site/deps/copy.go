package deps

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"
)

// onConflict says what a copy does about a file that is there already.
type onConflict int

const (
	failIfThere onConflict = iota
	skipIfThere
)

// CopyMissing copies those files at or below name, in the folder from, that the folder to lacks.
func CopyMissing(ctx context.Context, from, to, name string) error {
	return copyPaths(ctx, from, to, []string{name}, skipIfThere)
}

// copyPaths copies files, links and folders with their modes and times, on which
// Python's bytecode and Cargo's builds depend. The project's code has written both
// sides, so no link is followed out of either.
func copyPaths(ctx context.Context, from, to string, paths []string, conflict onConflict) error {
	source, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer target.Close()
	c := &copier{conflict: conflict}
	c.group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for _, name := range paths {
		var info fs.FileInfo
		if info, err = source.Lstat(name); err != nil {
			break
		}
		if err = errors.Join(target.MkdirAll(path.Dir(name), 0o777), c.copy(ctx, source, target, name, info)); err != nil {
			break
		}
	}
	return errors.Join(err, c.group.Wait())
}

type copier struct {
	conflict onConflict
	group    errgroup.Group
}

func (c *copier) copy(ctx context.Context, source, target *os.Root, name string, info fs.FileInfo) (err error) {
	switch {
	case info.IsDir():
		return c.copyFolder(ctx, source, target, name, info)
	case info.Mode().IsRegular() && c.conflict == skipIfThere:
		err = addFile(source, target, name, info)
	case info.Mode().IsRegular():
		err = copyFile(source, target, name, name, info)
	case info.Mode()&fs.ModeSymlink != 0:
		var link string
		if link, err = source.Readlink(name); err == nil {
			err = target.Symlink(link, name)
		}
	}
	if c.conflict == skipIfThere && errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// copyFolder hands the folder's content to an idle goroutine, if there is one.
func (c *copier) copyFolder(ctx context.Context, source, target *os.Root, name string, info fs.FileInfo) error {
	if err := errors.Join(ctx.Err(), target.MkdirAll(name, info.Mode().Perm()|0o700)); err != nil {
		return err
	}
	from, err := source.OpenRoot(name)
	if err != nil {
		return err
	}
	to, err := target.OpenRoot(name)
	if err != nil {
		return errors.Join(err, from.Close())
	}
	content := func() error {
		defer from.Close()
		defer to.Close()
		entries, err := fs.ReadDir(from.FS(), ".")
		for i := 0; i < len(entries) && err == nil; i++ {
			var info fs.FileInfo
			if info, err = entries[i].Info(); err == nil {
				err = c.copy(ctx, from, to, info.Name(), info)
			}
		}
		return err
	}
	if c.group.TryGo(content) {
		return nil
	}
	return content()
}

// addFile never shows half a file to the tools that are using the target.
func addFile(source, target *os.Root, name string, info fs.FileInfo) error {
	if _, err := target.Lstat(name); err == nil {
		return nil
	}
	draft := path.Join(path.Dir(name), ".draft-"+rand.Text())
	if err := copyFile(source, target, name, draft, info); err != nil {
		return err
	}
	return target.Rename(draft, name)
}

func copyFile(source, target *os.Root, name, as string, info fs.FileInfo) error {
	from, err := source.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := target.OpenFile(as, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	// On Linux this shares the blocks where the file system can, as Btrfs and XFS do.
	_, err = io.Copy(to, from)
	if err = errors.Join(err, to.Close()); err != nil {
		return errors.Join(err, target.Remove(as))
	}
	return target.Chtimes(as, time.Time{}, info.ModTime())
}
