package testkit

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Pooled starts PgBouncer in transaction mode in front of the server, on loopback, with few
// connections to share. It returns a function that is NewDatabase with a URL that leads through it.
func (p *Postgres) Pooled() (newDatabase func() string) {
	program, err := exec.LookPath("/usr/sbin/pgbouncer") // Debian's is not on every user's PATH.
	if err != nil {
		program = Need(p.t, "pgbouncer")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	p.check(err)
	address := listener.Addr().String()
	p.check(listener.Close())
	_, port, _ := net.SplitHostPort(address)
	settings := filepath.Join(p.dir, "pgbouncer.ini")
	p.check(os.WriteFile(settings, fmt.Appendf(nil, `[databases]
* = host=%s user=lead
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
`, p.dir, port), 0o644))

	cmd := exec.Command(program, settings)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.as}
	log, err := cmd.StderrPipe()
	p.check(err)
	p.check(cmd.Start())
	p.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	for said, lines := "", bufio.NewScanner(log); !strings.Contains(said, "process up"); said += lines.Text() + "\n" {
		if !lines.Scan() {
			p.t.Fatalf("pgbouncer ended:\n%s", said)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return func() string {
		direct, err := url.Parse(p.NewDatabase())
		p.check(err)
		return "postgres://lead@" + address + direct.Path
	}
}
