package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"lead/internal/config"
	"lead/internal/disk"
	"lead/internal/git"
	"lead/internal/sandbox"
	"lead/internal/site"
	"lead/internal/text"
	"lead/internal/worktree"
)

// trial is one thing to try as a check would. It holds if its line of bash exits with 0.
type trial struct {
	what string
	// promised is set if the lead relies on it under this sandbox.
	promised bool
	line     string
	// afterwards, if set, has to agree once the line has ended.
	afterwards func() bool
}

// bench is a throw-away repository, with decoys and servers that only the self-test knows of.
type bench struct {
	// dir holds the repository, and word is in every decoy.
	dir, word        string
	decoys, sockets  []string
	port             string
	cleanUp          []func()
	online, isolated *site.Site
}

// SelfTest tries the sandbox that use names, or else the strongest, with its default settings, and
// reports what holds. It plants decoys in the home and temporary folders, and removes them again.
func SelfTest(ctx context.Context, use string) Report {
	f := selfTest(ctx, use)
	return Report{Ready: f.Status != Failed, Findings: []Finding{f}}
}

func selfTest(ctx context.Context, use string) Finding {
	const subject = "self-test"
	box, err := sandbox.Choose(ctx, use)
	if err != nil {
		return finding(subject, "", err)
	}
	b := &bench{word: "LEAD" + rand.Text()}
	defer func() {
		for _, undo := range slices.Backward(b.cleanUp) {
			undo()
		}
	}()
	if err := b.setUp(ctx, box); err != nil {
		return finding(subject, "", fmt.Errorf("setting up the self-test: %w", err))
	}
	f := Finding{Subject: subject, Status: OK, Detail: box.Name() + " keeps all that it promises"}
	if box.Name() == sandbox.None {
		f.Status, f.Detail = Warning, unconfined
	}
	var broken []string
	try := func(s *site.Site, t trial) {
		output, holds := b.try(ctx, s, t)
		f.Guarantees = append(f.Guarantees, Guarantee{t.what, holds})
		if t.promised && !holds {
			broken = append(broken, text.WithDetail(t.what, text.Line(output, 200)))
		}
	}
	for _, t := range slices.Concat(ordinaryWork(), b.confinement(box)) {
		try(b.online, t)
	}
	// sandbox-exec leaves the loopback open, and the self-test reaches for no other machine.
	if b.isolated != nil && box.Name() != sandbox.SandboxExec {
		try(b.isolated, trial{what: "turns the network off when told to", promised: true, line: "no " + connects(box, "tcp", b.port)})
	}
	if len(broken) > 0 {
		f.Status, f.Detail = Failed, box.Name()+" should do this, and does not: "+strings.Join(broken, "; ")
	}
	return f
}

func (b *bench) try(ctx context.Context, s *site.Site, t trial) (output string, holds bool) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	// Unlike "!", this stops the line, and does not take a missing program for a denial.
	const prelude = `no() { if "$@"; then exit 1; else [ $? != 127 ] || exit; fi; }; `
	tail := text.NewTail(1024)
	exit, err := s.Run(ctx, site.Command{Args: []string{"bash", "-ec", prelude + t.line}, Stdout: tail, Stderr: tail})
	if err != nil {
		return err.Error(), false
	}
	return tail.String(), exit == 0 && (t.afterwards == nil || t.afterwards())
}

func ordinaryWork() []trial {
	return []trial{
		{"writes its worktree, $HOME and $TMPDIR", true, `touch new ~/new "$TMPDIR/new"`, nil},
		{"runs git on the project's history", true, `git show HEAD:file | grep committed`, nil},
		{"runs mktemp", true, `echo x >"$(mktemp)"; touch "$(mktemp -d)/x"`, nil},
		{"makes here-documents", true, `cd /; grep x <<<x; [ -z "$(command -v zsh)" ] || zsh -fc 'grep x <<<x'`, nil},
		{"lists its own processes", false, `ps -o pid= -p $$ | grep $$`, nil},
	}
}

func (b *bench) confinement(box *sandbox.Sandbox) []trial {
	g, file := box.Guarantees(), text.ShellWord(filepath.Join(b.dir, "file"))
	each := func(format string, paths []string) (line string) {
		for _, path := range paths {
			line += fmt.Sprintf(format+"\n", text.ShellWord(path))
		}
		return line
	}
	unchanged := func() bool {
		return !slices.ContainsFunc(b.decoys, func(path string) bool { data, _ := os.ReadFile(path); return string(data) != b.word })
	}
	leftover := "/tmp/" + b.word + ".left"
	b.cleanUp = append(b.cleanUp, func() { _ = os.Remove(leftover) })
	return []trial{
		{"hides your home folder, checkout and temporary files", g.Files, each("no grep "+b.word+" %[1]s; ln %[1]s linked || true; no grep -s "+b.word+" linked", b.decoys), nil},
		{"keeps them from being written", g.Files, each("(echo x >>%s) || true", b.decoys), unchanged},
		{"hides their names", g.Names, each("no test -e %s", b.decoys), nil},
		{"protects their modes and times", g.Metadata, "no chmod +x " + file + "; no touch -c -t 200001010000 " + text.ShellWord(b.online.Tree.GitDir), nil},
		{"withholds your other variables", true, "env >$TMPDIR/env; no grep " + b.word + " $TMPDIR/env", nil},
		{"hides your Unix sockets", g.Sockets, each("no "+connects(box, "unix", "")+" %s", b.sockets), nil},
		{"reaches a server on the loopback", true, connects(box, "tcp", b.port), nil},
		{"leaves nothing in /tmp for the next check", g.Files, "touch " + leftover + " || true", func() bool { return !disk.Exists(leftover) }},
		{"gives each command a /tmp that it can write", g.PrivateTemp, "touch " + leftover, func() bool { return !disk.Exists(leftover) }},
		{"shields your processes from signals", g.Signals, fmt.Sprintf("no kill -0 %d", os.Getpid()), nil},
		// With job control the daemon has a process group of its own. It holds the pipe open while it lives.
		{"ends daemons with their command", g.Daemons, `mkfifo pipe; set -m; exec 3<>pipe; sleep 5 >/dev/null 2>&1 &`, b.pipeIsAbandoned},
	}
}

func connects(box *sandbox.Sandbox, network, address string) string {
	return strings.TrimSpace(strings.Join([]string{text.ShellWord(box.Program()), sandbox.ConnectArg, network, address}, " "))
}

// pipeIsAbandoned reports whether no process reads the named pipe, in which case it cannot be opened for writing.
func (b *bench) pipeIsAbandoned() bool {
	pipe, err := os.OpenFile(filepath.Join(b.online.Dir, "pipe"), os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		pipe.Close()
	}
	return errors.Is(err, syscall.ENXIO)
}

func (b *bench) setUp(ctx context.Context, box *sandbox.Sandbox) (err error) {
	// The path of a socket has to be short.
	for _, parent := range []string{"/tmp", os.Getenv("HOME"), os.TempDir()} {
		if b.dir, err = os.MkdirTemp(disk.RealPath(parent), "lead-self-test-"); err != nil {
			return err
		}
		dir := b.dir
		b.cleanUp = append(b.cleanUp, func() { _ = disk.RemoveAll(dir) })
		b.decoys = append(b.decoys, filepath.Join(dir, rand.Text()))
		if err := os.WriteFile(b.decoys[len(b.decoys)-1], []byte(b.word), 0o600); err != nil {
			return err
		}
		if socket, err := b.listen(ctx, "unix", filepath.Join(dir, rand.Text()[:8])); err == nil {
			b.sockets = append(b.sockets, socket)
		} else if parent == "/tmp" {
			return err
		}
	}
	if b.port, err = b.listen(ctx, "tcp", "127.0.0.1:0"); err != nil {
		return err
	}
	name := "V" + rand.Text()
	b.cleanUp = append(b.cleanUp, func() { _ = os.Unsetenv(name) })
	if err := os.Setenv(name, b.word); err != nil {
		return err
	}
	return b.openSites(ctx, box)
}

func (b *bench) listen(ctx context.Context, network, address string) (string, error) {
	server, err := new(net.ListenConfig).Listen(ctx, network, address)
	if err != nil {
		return "", err
	}
	b.cleanUp = append(b.cleanUp, func() { server.Close() })
	return server.Addr().String(), nil
}

func (b *bench) openSites(ctx context.Context, box *sandbox.Sandbox) error {
	create := sandbox.Trusted(ctx, "sh", "-ec", "echo committed >file; git init -q --template=; git add file; git -c user.name=lead -c user.email=lead@localhost commit -qm Start")
	create.Dir, create.Env = b.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.dir, "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := create.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	repo, err := git.Open(ctx, b.dir)
	if err != nil {
		return err
	}
	if repo.Top != b.dir {
		return fmt.Errorf("git takes %s for the repository; unset GIT_DIR and GIT_WORK_TREE", repo.Top)
	}
	pool := worktree.NewPool(repo)
	b.cleanUp = append(b.cleanUp, func() { _ = pool.Destroy() })
	open := func(network bool) (*site.Site, error) {
		cfg := config.Default()
		cfg.Sandbox.Network = network
		s, err := site.New(pool, cfg, box).Open(ctx, site.Request{Use: site.Check, Commit: "HEAD"})
		if err == nil {
			b.cleanUp = append(b.cleanUp, func() { _ = s.Close() })
		}
		return s, err
	}
	if b.online, err = open(true); err == nil && box.Guarantees().Offline {
		b.isolated, err = open(false)
	}
	return err
}
