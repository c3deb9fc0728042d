package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/testkit"
)

// bench is one mechanism and a folder, under the temporary one, to try it on.
type bench struct {
	*testing.T
	box    *Sandbox
	dir    string
	policy Policy
}

// conform runs a test under each mechanism that claims what it needs.
func conform(t *testing.T, claims func(Guarantees) bool, test func(b *bench)) {
	t.Parallel()
	self, err := os.Executable()
	must(t, err)
	for _, m := range append(mechanisms(), unconfined{}) {
		if !claims(m.guarantees()) {
			continue
		}
		t.Run(strings.TrimPrefix(fmt.Sprintf("%T%v", m, m), "sandbox."), func(t *testing.T) {
			box := &Sandbox{m, self}
			if err := box.probe(t.Context()); err != nil && m.guarantees().Discard {
				t.Skip("this bubblewrap has no overlays: ", err)
			} else if err != nil {
				testkit.Lack(t, err.Error())
			}
			test(newBench(t, box))
		})
	}
}

func always(Guarantees) bool  { return true }
func files(g Guarantees) bool { return g.Files }

func newBench(t *testing.T, box *Sandbox) *bench {
	// The path of a socket has to be short.
	dir, err := os.MkdirTemp(machineTemp(), "lead")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	for _, name := range []string{"tree/file", "checkout/file", "state/token", "state/open/file", "cache/file", "netrc"} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("original"), 0o644))
	}
	return &bench{t, box, dir, Policy{
		Write:   []string{dir + "/tree", dir + "/absent"},
		Hide:    []string{dir + "/state", dir + "/netrc"},
		Read:    []string{dir + "/state/open"},
		Discard: []string{dir + "/cache"},
	}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *bench) command(line string) Command {
	return Command{Args: []string{"bash", "-ec", line}, Dir: b.dir, Env: []string{"PATH=" + os.Getenv("PATH")}, Policy: b.policy}
}

func (b *bench) run(line string) (output string, exit int) {
	b.Helper()
	var out strings.Builder
	c := b.command(line)
	c.Stdout, c.Stderr = &out, &out
	exit, err := b.box.Run(b.Context(), c)
	must(b.T, err)
	return out.String(), exit
}

func (b *bench) allows(lines ...string) {
	b.Helper()
	for _, line := range lines {
		if out, exit := b.run(line); exit != 0 {
			b.Errorf("%s: exit %d: %s", line, exit, out)
		}
	}
}

func (b *bench) denies(lines ...string) {
	b.Helper()
	for _, line := range lines {
		if _, exit := b.run(line); exit == 0 || exit == 127 {
			b.Errorf("%s: exit %d, want a denial", line, exit)
		}
	}
}

func (b *bench) holds(name, want string) {
	b.Helper()
	if got, _ := os.ReadFile(filepath.Join(b.dir, name)); string(got) != want {
		b.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func TestCommandGetsItsStreamsFolderAndEnvironment(t *testing.T) {
	conform(t, always, func(b *bench) {
		var stdout, stderr strings.Builder
		c := b.command(`cat; echo " $A $PWD ${GOMAXPROCS-}${HOME-}"; echo oops >&2; test ! -e /dev/fd/3; exit 7`)
		c.Env = append(c.Env, "A=first", "A=한글\xff")
		c.Stdin, c.Stdout, c.Stderr = strings.NewReader("input"), &stdout, &stderr
		exit, err := b.box.Run(b.Context(), c)
		if want := "input 한글\xff " + b.dir + " \n"; exit != 7 || err != nil || stdout.String() != want || stderr.String() != "oops\n" {
			b.Errorf("got %d, %v, %q, %q", exit, err, &stdout, &stderr)
		}
		if _, exit := b.run("kill -KILL $$"); exit != 137 {
			b.Errorf("a killed command gave %d", exit)
		}
	})
}

func TestProgramThatCannotStartIsAnError(t *testing.T) {
	conform(t, always, func(b *bench) {
		for _, program := range []string{"no-such-program", b.dir + "/no-such-program", b.dir + "/tree/file"} {
			c := b.command("")
			c.Args = []string{program}
			if _, err := b.box.Run(b.Context(), c); err == nil || !strings.Contains(err.Error(), program) {
				b.Errorf("%s: %v", program, err)
			}
		}
	})
}

func TestOnlyWritablePathsChange(t *testing.T) {
	conform(t, files, func(b *bench) {
		b.allows("cd tree; printf new >file; mkdir -p a/b; touch a/b/c; mv a/b/c a/d; ln -s d a/e; mkfifo a/f; rm -r a; echo >/dev/null")
		b.denies("echo x >checkout/file", "echo x >checkout/new", "rm checkout/file", "mv checkout/file tree/moved", "mv checkout gone",
			`perl -e 'truncate("checkout/file", 0) or die'`, "mkdir absent",
			"ln -s ../checkout/file tree/link; echo x >tree/link", "ln checkout/file tree/hard; echo x >tree/hard",
			"echo x >state/open/file", "echo x >state/new", "echo x >netrc")
		b.holds("tree/file", "new")
		b.holds("checkout/file", "original")
	})
}

func TestHiddenPathsCannotBeRead(t *testing.T) {
	conform(t, files, func(b *bench) {
		must(b.T, os.Symlink("state/token", b.dir+"/shortcut"))
		b.allows("grep original checkout/file", "grep original state/open/file", "grep original cache/file")
		b.denies("grep original state/token", "grep original netrc", "grep original shortcut",
			fmt.Sprintf("grep original /proc/%d/root%s/netrc", os.Getpid(), b.dir))
	})
}

func TestRootCannotLiftThePolicy(t *testing.T) {
	conform(t, files, func(b *bench) {
		b.denies("mount --bind checkout tree", "mknod tree/null c 1 3")
	})
}

func TestDiscardedPathNeverChanges(t *testing.T) {
	conform(t, files, func(b *bench) {
		const line = "echo x >cache/file; grep x cache/file"
		if b.box.Guarantees().Discard {
			b.allows(line)
		} else {
			b.denies(line)
		}
		b.holds("cache/file", "original")
	})
}

func TestMetadataStays(t *testing.T) {
	conform(t, func(g Guarantees) bool { return g.Metadata }, func(b *bench) {
		b.denies("chmod +x checkout/file", "touch -t 200001010000 checkout/file")
	})
}

func TestTempIsPrivate(t *testing.T) {
	conform(t, func(g Guarantees) bool { return g.PrivateTemp }, func(b *bench) {
		b.allows("echo x >"+b.dir+".out", "test ! -e "+b.dir+".out")
		b.holds("../"+filepath.Base(b.dir)+".out", "")
	})
}

func TestOfflineStopsConnections(t *testing.T) {
	conform(t, func(g Guarantees) bool { return g.Offline }, func(b *bench) {
		if b.box.Name() == SandboxExec {
			b.Skip("sandbox-exec leaves the loopback open, and this test has no other machine")
		}
		server, err := net.Listen("tcp", "127.0.0.1:0")
		must(b.T, err)
		defer server.Close()
		connect := fmt.Sprintf(": <>/dev/tcp/127.0.0.1/%d", server.Addr().(*net.TCPAddr).Port)
		b.allows(connect)
		b.policy.Offline = true
		b.denies(connect)
	})
}

func TestHiddenSocketCannotBeReached(t *testing.T) {
	conform(t, func(g Guarantees) bool { return g.Sockets }, func(b *bench) {
		for _, name := range []string{"agent.sock", "db.sock"} {
			server, err := net.Listen("unix", filepath.Join(b.dir, name))
			must(b.T, err)
			defer server.Close()
		}
		b.policy.Hide = append(b.policy.Hide, b.dir+"/agent.sock")
		const connect = `perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(shift) or die' `
		b.allows(connect + "db.sock")
		b.denies(connect + "agent.sock")
	})
}

func TestOutsidersCannotBeSignalled(t *testing.T) {
	conform(t, func(g Guarantees) bool { return g.Signals }, func(b *bench) {
		b.denies(fmt.Sprintf("kill -0 %d", bystander(b.T).Process.Pid))
		b.allows("sleep 60 & kill $!")
	})
}

// bystander is a process of the same user that no sandbox started.
func bystander(t *testing.T) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "sleep", "600")
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}
