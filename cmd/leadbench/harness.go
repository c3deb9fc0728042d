package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"lead/internal/disk"
	"lead/internal/sandbox"
)

// harness is the program under test and a folder for all that the benchmarks make.
type harness struct {
	options
	dir string
	out io.Writer
}

func newHarness(o options, out io.Writer) (*harness, error) {
	dir, err := os.MkdirTemp("", "leadbench-")
	return &harness{o, dir, out}, err
}

func (h *harness) close() error {
	if h.keep {
		h.note("The repositories are in %s.", h.dir)
		return nil
	}
	return disk.RemoveAll(h.dir)
}

// build compiles the lead as it is released, unless a program was named.
func (h *harness) build(ctx context.Context) (err error) {
	if h.lead != "" {
		h.lead, err = filepath.Abs(h.lead)
		return err
	}
	h.lead = filepath.Join(h.dir, "lead")
	build := sandbox.Trusted(ctx, "go", "build", "-o", h.lead, "lead/cmd/lead")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building lead (run this inside its repository, or pass -lead): %w\n%s", err, output)
	}
	return nil
}

// pick returns the real size of a workload, or the small one under -quick.
func pick[T any](h *harness, full, quick T) T {
	if h.quick {
		return quick
	}
	return full
}

// find looks up an outside program, and says what is skipped without it.
func (h *harness) find(program, npmPackage string) (path string, found bool) {
	path, err := exec.LookPath(program)
	if err != nil {
		h.note("Skipped %s, which is not on PATH. To install it: npm install --global %s", program, npmPackage)
	}
	return path, err == nil
}

func (h *harness) describeMachine(ctx context.Context) error {
	const probe = `sed -n 's/^model name[^:]*: //p' /proc/cpuinfo 2>/dev/null | head -1 | grep . || sysctl -n machdep.cpu.brand_string 2>/dev/null || uname -m
echo "$(($(getconf _PHYS_PAGES) * $(getconf PAGE_SIZE) / 1000000000)) GB"
uname -sr
git --version
uptime | sed 's/.*load averages*: */load /; s/,.*//'`
	facts, err := sandbox.Trusted(ctx, "sh", "-c", probe).Output()
	if err != nil {
		return fmt.Errorf("describing this machine: %w", err)
	}
	fmt.Fprintf(h.out, "%d cores of %s, %s\n", runtime.NumCPU(), strings.ReplaceAll(strings.TrimSpace(string(facts)), "\n", ", "), runtime.Version())
	return nil
}

func (h *harness) note(format string, args ...any) { fmt.Fprintf(h.out, "\n"+format+"\n", args...) }

// table starts a Markdown table, and returns what prints a row of it.
func (h *harness) table(headings ...any) (row func(cells ...any)) {
	row = func(cells ...any) {
		for _, cell := range cells {
			fmt.Fprintf(h.out, "| %v ", cell)
		}
		fmt.Fprintln(h.out, "|")
	}
	fmt.Fprintln(h.out)
	row(headings...)
	row(slices.Repeat([]any{"---"}, len(headings))...)
	return row
}
