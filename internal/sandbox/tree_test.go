package sandbox

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// family starts a child, a grandchild and a daemon in a session of its own. All
// ignore SIGTERM and hold standard output, which so ends only when all are dead.
const family = `trap '' TERM HUP
sleep 600 &
(sleep 600 &)
mkfifo tree/up
perl -MPOSIX -e 'fork and exit; setsid; fork and exit; open F, ">tree/up"; close F; sleep 600'
cat tree/up
echo started
`

func daemons(g Guarantees) bool { return g.Daemons }

// TestMain can also stand in for a lead that is to be killed.
func TestMain(m *testing.M) {
	Init()
	if use := os.Getenv("STAND_IN_LEAD"); use != "" {
		dir, _ := os.Getwd()
		box, err := Choose(context.Background(), use)
		if err == nil {
			_, err = box.Run(context.Background(), Command{
				Args: []string{"bash", "-c", family + "wait"}, Dir: dir, Env: os.Environ(),
				Stdout: os.Stdout, Policy: Policy{Write: []string{dir}},
			})
		}
		panic(err)
	}
	os.Exit(m.Run())
}

// output is a pipe whose end shows that every process that held it is dead.
type output struct {
	*testing.T
	reader, writer *os.File
	lines          *bufio.Reader
}

func newOutput(t *testing.T) output {
	reader, writer, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() { reader.Close(); writer.Close() })
	must(t, reader.SetReadDeadline(time.Now().Add(time.Minute)))
	return output{t, reader, writer, bufio.NewReader(reader)}
}

func (o output) await(want string) {
	o.Helper()
	if line, err := o.lines.ReadString('\n'); line != want+"\n" {
		o.Fatalf("got %q, %v, want %q", line, err, want)
	}
}

func (o output) awaitEnd() {
	o.Helper()
	o.writer.Close()
	if _, err := io.ReadAll(o.lines); err != nil {
		o.Fatal("a process survived: ", err)
	}
}

func TestNothingOutlivesTheCommand(t *testing.T) {
	conform(t, daemons, func(b *bench) {
		out := newOutput(b.T)
		c := b.command(family)
		c.Stdout = out.writer
		_, err := b.box.Run(b.Context(), c)
		must(b.T, err)
		out.await("started")
		out.awaitEnd()
	})
}

func TestCancellingAsksFirstAndThenKills(t *testing.T) {
	conform(t, daemons, func(b *bench) {
		out := newOutput(b.T)
		c := b.command(family + "set +e; trap 'echo asked' TERM; echo armed; while :; do wait; done")
		c.Stdout = out.writer
		ctx, cancel := context.WithCancel(b.Context())
		defer cancel()
		result := make(chan error)
		go func() {
			_, err := b.box.Run(ctx, c)
			result <- err
		}()
		out.await("started")
		out.await("armed")
		cancel()
		out.await("asked")
		if err := <-result; !errors.Is(err, context.Canceled) {
			b.Errorf("got %v", err)
		}
		out.awaitEnd()
	})
}

func TestKillingTheLeadEndsItsTreeAndNothingElse(t *testing.T) {
	conform(t, daemons, func(b *bench) {
		out, other := newOutput(b.T), bystander(b.T)
		lead := exec.CommandContext(b.Context(), b.box.self)
		lead.Dir, lead.Env, lead.Stdout = b.dir, append(os.Environ(), "STAND_IN_LEAD="+b.box.Name()), out.writer
		lead.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		must(b.T, lead.Start())
		out.await("started")
		must(b.T, syscall.Kill(-lead.Process.Pid, syscall.SIGKILL))
		_ = lead.Wait()
		out.awaitEnd()
		if pid, err := syscall.Wait4(other.Process.Pid, nil, syscall.WNOHANG, nil); pid != 0 || err != nil {
			b.Errorf("the bystander has ended: %v", err)
		}
	})
}

func TestRunDoesNotWaitForItsInputToEnd(t *testing.T) {
	conform(t, always, func(b *bench) {
		input, open := io.Pipe()
		defer open.Close()
		c := b.command("true")
		c.Stdin = input
		_, err := b.box.Run(b.Context(), c)
		must(b.T, err)
	})
}

func TestChooseRefusesRatherThanRunUnconfined(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for use, fix := range map[string]string{Bubblewrap: "sandbox", "chroot": "sandbox.use"} {
		if box, err := Choose(t.Context(), use); err == nil || !strings.Contains(err.Error(), fix) {
			t.Errorf("%s: got %v, %v", use, box, err)
		}
	}
	if box, err := Choose(t.Context(), ""); err == nil && !box.Guarantees().Files {
		t.Errorf("fell back to %s", box.Name())
	}
}

func BenchmarkRun(b *testing.B) {
	self, _ := os.Executable()
	for _, m := range append(mechanisms(), unconfined{}) {
		b.Run(m.name(), func(b *testing.B) {
			c := Command{Args: []string{"true"}, Dir: "/", Env: os.Environ(), Policy: Policy{Write: []string{b.TempDir()}, Hide: []string{b.TempDir()}}}
			for b.Loop() {
				if _, err := (&Sandbox{m, self}).Run(b.Context(), c); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
