// Package casefold gives a test a folder that ignores case and keeps it, as a Mac's disk does.
package casefold

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/hanwen/go-fuse/v2/fuse/nodefs"
	"github.com/hanwen/go-fuse/v2/fuse/pathfs"
)

// Dir returns such a folder. Where the disk tells case apart it mounts one
// through FUSE, and skips the test if the machine does not allow that.
func Dir(t testing.TB) string {
	t.Helper()
	dir, backing := t.TempDir(), t.TempDir()
	if _, err := os.Stat(strings.ToUpper(dir)); err == nil {
		return dir
	}
	// With the zero options the kernel caches no name.
	nodes := nodefs.NewFileSystemConnector(pathfs.NewPathNodeFs(folding{pathfs.NewLoopbackFileSystem(backing), backing}, &pathfs.PathNodeFsOptions{ClientInodes: true}).Root(), &nodefs.Options{})
	server, err := fuse.NewServer(nodes.RawFS(), dir, &fuse.MountOptions{DirectMount: true, DisableXAttrs: true})
	if err != nil {
		t.Skip("no FUSE mount can be made here:", err)
	}
	go server.Serve()
	if err := server.WaitMount(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Unmount(); err != nil {
			t.Error(err)
		}
	})
	return dir
}

// folding passes each call on with the names as they are stored.
type folding struct {
	pathfs.FileSystem
	backing string
}

func (f folding) stored(name string) string {
	stored := ""
	for part := range strings.SplitSeq(name, "/") {
		entries, _ := os.ReadDir(filepath.Join(f.backing, stored))
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), part) {
				part = entry.Name()
			}
		}
		stored = path.Join(stored, part)
	}
	return stored
}

func (f folding) Rename(from, to string, c *fuse.Context) fuse.Status {
	from, target := f.stored(from), f.stored(to)
	if from == target {
		target = path.Join(path.Dir(target), path.Base(to))
	}
	return f.FileSystem.Rename(from, target, c)
}

func (f folding) GetAttr(name string, c *fuse.Context) (*fuse.Attr, fuse.Status) {
	return f.FileSystem.GetAttr(f.stored(name), c)
}

func (f folding) Chmod(name string, mode uint32, c *fuse.Context) fuse.Status {
	return f.FileSystem.Chmod(f.stored(name), mode, c)
}

func (f folding) Utimens(name string, accessed, modified *time.Time, c *fuse.Context) fuse.Status {
	return f.FileSystem.Utimens(f.stored(name), accessed, modified, c)
}

func (f folding) Truncate(name string, size uint64, c *fuse.Context) fuse.Status {
	return f.FileSystem.Truncate(f.stored(name), size, c)
}

func (f folding) Access(name string, mode uint32, c *fuse.Context) fuse.Status {
	return f.FileSystem.Access(f.stored(name), mode, c)
}

func (f folding) Mkdir(name string, mode uint32, c *fuse.Context) fuse.Status {
	return f.FileSystem.Mkdir(f.stored(name), mode, c)
}

func (f folding) Rmdir(name string, c *fuse.Context) fuse.Status {
	return f.FileSystem.Rmdir(f.stored(name), c)
}

func (f folding) Unlink(name string, c *fuse.Context) fuse.Status {
	return f.FileSystem.Unlink(f.stored(name), c)
}

func (f folding) Open(name string, flags uint32, c *fuse.Context) (nodefs.File, fuse.Status) {
	return f.FileSystem.Open(f.stored(name), flags, c)
}

func (f folding) Create(name string, flags, mode uint32, c *fuse.Context) (nodefs.File, fuse.Status) {
	return f.FileSystem.Create(f.stored(name), flags, mode, c)
}

func (f folding) OpenDir(name string, c *fuse.Context) ([]fuse.DirEntry, fuse.Status) {
	return f.FileSystem.OpenDir(f.stored(name), c)
}

func (f folding) Readlink(name string, c *fuse.Context) (string, fuse.Status) {
	return f.FileSystem.Readlink(f.stored(name), c)
}

func (f folding) Link(from, to string, c *fuse.Context) fuse.Status {
	return f.FileSystem.Link(f.stored(from), f.stored(to), c)
}
