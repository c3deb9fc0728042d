package testkit

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
)

// Postgres is a server of the test's own, which listens on a Unix socket only.
type Postgres struct {
	t         testing.TB
	bin, dir  string
	as        *syscall.Credential
	databases atomic.Int64
}

// StartPostgres starts a server from the installed programs, and stops it when the test ends.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	p := &Postgres{t: t, bin: postgresPrograms(t)}
	// The path of a socket must be short, and t.TempDir is closed to other users.
	dir, err := os.MkdirTemp("", "pg")
	p.check(err)
	p.dir = dir
	t.Cleanup(func() { p.check(os.RemoveAll(dir)) })
	if os.Getuid() == 0 {
		p.dropRoot()
	}
	p.run("initdb", "--no-sync", "--auth=trust", "--username=lead", "--encoding=UTF8", "--locale=C")
	p.Start()
	t.Cleanup(p.Stop)
	return p
}

// postgresPrograms also looks where Debian keeps them, which is not on PATH.
func postgresPrograms(t testing.TB) string {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	return filepath.Dir(Need(t, "initdb"))
}

// dropRoot hands the server to nobody, since Postgres refuses to run as root.
func (p *Postgres) dropRoot() {
	nobody, err := user.Lookup("nobody")
	p.check(err)
	uid, err := strconv.Atoi(nobody.Uid)
	p.check(err)
	gid, err := strconv.Atoi(nobody.Gid)
	p.check(err)
	p.check(os.Chown(p.dir, uid, gid))
	p.as = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

// Start starts the server again after Stop.
func (p *Postgres) Start() {
	options := "-c listen_addresses= -c fsync=off -c max_connections=300 -c unix_socket_directories=" + p.dir
	p.run("pg_ctl", "start", "--wait", "--log", filepath.Join(p.dir, "log"), "--options", options)
}

// Stop ends the server as a crash would.
func (p *Postgres) Stop() { p.run("pg_ctl", "stop", "--wait", "--mode=immediate") }

// Socket is the path on which the server listens.
func (p *Postgres) Socket() string { return filepath.Join(p.dir, ".s.PGSQL.5432") }

// NewDatabase creates an empty database and returns its URL.
func (p *Postgres) NewDatabase() string {
	name := fmt.Sprint("board", p.databases.Add(1))
	p.run("createdb", "--host", p.dir, "--username=lead", name)
	return "postgres://lead@/" + name + "?host=" + url.QueryEscape(p.dir)
}

func (p *Postgres) run(program string, args ...string) {
	p.t.Helper()
	cmd := exec.Command(filepath.Join(p.bin, program), args...)
	cmd.Dir = p.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "PGDATA=" + filepath.Join(p.dir, "data")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.as}
	if out, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func (p *Postgres) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}
