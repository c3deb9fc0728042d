package site

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/gofrs/flock"

	"lead/internal/disk"
	"lead/internal/problem"
)

// The ports lie below those that kernels hand out to outgoing connections.
const (
	firstPort = 20000
	portCount = 10000
)

// lease is a free port and an empty folder. No other site of this user has them
// until it is released or its process dies.
type lease struct {
	port int
	dir  string
	lock *flock.Flock
}

// scratchRoot is short, because the path of a Unix socket holds about 100 bytes,
// and if possible outside /tmp, which some sandboxes share.
func scratchRoot() string {
	var dir string
	for _, parent := range []string{"/var/tmp", "/tmp", os.TempDir()} {
		var ok bool
		if dir, ok = disk.UserFolder(parent); ok {
			break
		}
	}
	return dir
}

func takeLease(root string) (*lease, error) {
	if !disk.OwnFolder(root) {
		return nil, problem.Failure("%s cannot be written, or belongs to someone else", root).Fix("export TMPDIR=/a/folder/of/yours")
	}
	for i := range portCount {
		// Users start apart, since they cannot see each other's locks.
		port := firstPort + (os.Getuid()*500+i)%portCount
		l := &lease{port: port, dir: filepath.Join(root, strconv.Itoa(port))}
		l.lock = flock.New(l.dir + ".lock")
		locked, err := l.lock.TryLock()
		if err != nil {
			return nil, err
		}
		if !locked {
			continue
		}
		// The folder is still there if its last holder was killed.
		if !portFree(port) || disk.RemoveAll(l.dir) != nil {
			_ = l.lock.Unlock()
			continue
		}
		if err := os.Mkdir(l.dir, 0o711); err != nil {
			return nil, errors.Join(err, l.lock.Unlock())
		}
		return l, nil
	}
	return nil, fmt.Errorf("no port from %d to %d is free", firstPort, firstPort+portCount-1)
}

func (l *lease) release() error {
	// What cannot be removed now is tried again by the next holder.
	_ = disk.RemoveAll(l.dir)
	return l.lock.Unlock()
}

// portFree binds as the plainest server would. Package net sets SO_REUSEADDR,
// and would so accept a port whose last connections still linger.
func portFree(port int) bool {
	// A process forked meanwhile would hold the port until it starts its program.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return true
	}
	defer syscall.Close(fd)
	return !errors.Is(syscall.Bind(fd, &syscall.SockaddrInet4{Port: port}), syscall.EADDRINUSE)
}
