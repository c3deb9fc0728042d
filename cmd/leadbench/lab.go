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

	"lead/internal/sandbox"
	"lead/internal/workspace"
)

// lab is the program under test and a folder for all that the benchmarks make.
type lab struct {
	options
	dir string
	out io.Writer
}

func newLab(o options, out io.Writer) (*lab, error) {
	dir, err := os.MkdirTemp("", "leadbench-")
	return &lab{o, dir, out}, err
}

func (l *lab) close() error {
	if l.keep {
		l.note("The repositories are in %s.", l.dir)
		return nil
	}
	return workspace.RemoveAll(l.dir)
}

// build compiles the lead as it is released, unless a program was named.
func (l *lab) build(ctx context.Context) (err error) {
	if l.lead != "" {
		l.lead, err = filepath.Abs(l.lead)
		return err
	}
	l.lead = filepath.Join(l.dir, "lead")
	build := sandbox.Trusted(ctx, "go", "build", "-o", l.lead, "lead/cmd/lead")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building lead (run this inside its repository, or pass -lead): %w\n%s", err, output)
	}
	return nil
}

// pick returns the real size of a workload, or the small one under -quick.
func pick[T any](l *lab, full, quick T) T {
	if l.quick {
		return quick
	}
	return full
}

// find looks up an outside program, and says what is skipped without it.
func (l *lab) find(program, npmPackage string) (path string, found bool) {
	path, err := exec.LookPath(program)
	if err != nil {
		l.note("Skipped %s, which is not on PATH. To install it: npm install --global %s", program, npmPackage)
	}
	return path, err == nil
}

func (l *lab) describeMachine(ctx context.Context) error {
	const probe = `sed -n 's/^model name[^:]*: //p' /proc/cpuinfo 2>/dev/null | head -1 | grep . || sysctl -n machdep.cpu.brand_string 2>/dev/null || uname -m
echo "$(($(getconf _PHYS_PAGES) * $(getconf PAGE_SIZE) / 1000000000)) GB"
uname -sr
git --version
uptime | sed 's/.*load averages*: */load /; s/,.*//'`
	facts, err := sandbox.Trusted(ctx, "sh", "-c", probe).Output()
	if err != nil {
		return fmt.Errorf("describing this machine: %w", err)
	}
	fmt.Fprintf(l.out, "%d cores of %s, %s\n", runtime.NumCPU(), strings.ReplaceAll(strings.TrimSpace(string(facts)), "\n", ", "), runtime.Version())
	return nil
}

func (l *lab) note(format string, args ...any) { fmt.Fprintf(l.out, "\n"+format+"\n", args...) }

// table starts a Markdown table, and returns what prints a row of it.
func (l *lab) table(headings ...any) (row func(cells ...any)) {
	row = func(cells ...any) {
		for _, cell := range cells {
			fmt.Fprintf(l.out, "| %v ", cell)
		}
		fmt.Fprintln(l.out, "|")
	}
	fmt.Fprintln(l.out)
	row(headings...)
	row(slices.Repeat([]any{"---"}, len(headings))...)
	return row
}
