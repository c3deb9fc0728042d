// Package casefold gives a test a folder that ignores case and keeps it, as a Mac's disk does.
package casefold

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/hanwen/go-fuse/v2/fuse/nodefs"
	"github.com/hanwen/go-fuse/v2/fuse/pathfs"
)

// mountVariable tells the server's process which folder to mount, and where its files lie.
const mountVariable = "LEAD_TEST_CASEFOLD"

// Dir returns such a folder. Where the disk tells case apart it mounts one
// through FUSE, and skips the test if the machine does not allow that.
//
// The server is this same test, run again in a process of its own. A process
// that forks into its own mount can wait for itself for good.
func Dir(t testing.TB) string {
	t.Helper()
	if folders := filepath.SplitList(os.Getenv(mountVariable)); len(folders) == 2 {
		serve(folders[0], folders[1])
		t.SkipNow()
	}
	dir, backing := t.TempDir(), t.TempDir()
	if _, err := os.Stat(strings.ToUpper(dir)); err == nil {
		return dir
	}
	server := exec.Command(os.Args[0], "-test.run=^"+strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^")+"$")
	server.Env = append(os.Environ(), mountVariable+"="+dir+string(filepath.ListSeparator)+backing)
	stdin, inErr := server.StdinPipe()
	stdout, outErr := server.StdoutPipe()
	if err := errors.Join(inErr, outErr, server.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(stdin.Close(), server.Wait()); err != nil {
			t.Error(err)
		}
	})
	if said, _ := bufio.NewReader(stdout).ReadString('\n'); said != "mounted\n" {
		t.Skip("no FUSE mount can be made here:", said)
	}
	return dir
}

// serve keeps dir mounted until standard input ends.
func serve(dir, backing string) {
	// With the zero options the kernel caches no name.
	nodes := nodefs.NewFileSystemConnector(pathfs.NewPathNodeFs(folding{pathfs.NewLoopbackFileSystem(backing), backing}, &pathfs.PathNodeFsOptions{ClientInodes: true}).Root(), &nodefs.Options{})
	server, err := fuse.NewServer(nodes.RawFS(), dir, &fuse.MountOptions{DirectMount: true, DisableXAttrs: true})
	if err == nil {
		go server.Serve()
		err = server.WaitMount()
	}
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println("mounted")
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = server.Unmount() // The test's own clean-up reports a folder that is still mounted.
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
	attr, status := f.FileSystem.GetAttr(f.stored(name), c)
	if status.Ok() && attr.IsDir() {
		// pathfs takes two spellings of one inode for hard links, and loses track of a folder that has two.
		attr.Ino = 0
	}
	return attr, status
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
