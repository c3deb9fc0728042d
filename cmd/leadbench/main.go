// Leadbench measures the real lead program, and similar programs beside it.
// docs/benchmarks.md has the method and the figures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

// benchmark is one workload. It prints its own tables.
type benchmark struct {
	name, about string
	run         func(context.Context, *harness) error
}

func benchmarks() []benchmark {
	return []benchmark{
		{"traffic", "bytes sent to the model by Claude Code, beside one plain session", traffic},
		{"wall", "20 milestones in a large repository, beside ralphy", wall},
		{"suite", "runs of a test suite and installs, and the wall time over the floor", suite},
		{"milestones", "the lead's own cost for each milestone of a run", milestones},
		{"everyday", "start-up, demo, and the commands that look and check", everyday},
		{"cards", "the card commands on a full board", cards},
		{"idle", "the CPU time of a lane that waits for a card", idle},
	}
}

type options struct {
	lead        string
	quick, keep bool
}

func main() {
	job, err := parse(os.Args[1:])
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = job(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "leadbench:", err)
		os.Exit(1)
	}
}

// parse returns the job that the arguments ask for. It has printed any error that it returns.
func parse(args []string) (job func(context.Context) error, err error) {
	if len(args) > 0 && args[0] == "replay" {
		o, err := parseReplay(args[1:], os.Stderr)
		return func(ctx context.Context) error { return replayHistory(ctx, o, os.Stdout) }, err
	}
	var o options
	flag.StringVar(&o.lead, "lead", "", "measure this `program` instead of building one")
	flag.BoolVar(&o.quick, "quick", false, "shrink every workload, to see that the benchmarks work")
	flag.BoolVar(&o.keep, "keep", false, "leave the repositories behind, for a profiler")
	flag.Usage = usage
	if err := flag.CommandLine.Parse(args); err != nil {
		return nil, err
	}
	chosen, err := choose(flag.Args())
	if err != nil {
		fmt.Fprintln(os.Stderr, "leadbench:", err)
		usage()
	}
	return func(ctx context.Context) error { return measure(ctx, o, chosen, os.Stdout) }, err
}

func usage() {
	fmt.Fprint(os.Stderr, "Usage: go run ./cmd/leadbench [flags] [benchmark ...]\n       "+replayUsage+"\n\nBenchmarks (default: all):\n")
	for _, b := range benchmarks() {
		fmt.Fprintf(os.Stderr, "  %-11s %s\n", b.name, b.about)
	}
	fmt.Fprint(os.Stderr, "\nFlags:\n")
	flag.PrintDefaults()
}

func choose(names []string) ([]benchmark, error) {
	all := benchmarks()
	if len(names) == 0 {
		return all, nil
	}
	var chosen []benchmark
	for _, name := range names {
		i := slices.IndexFunc(all, func(b benchmark) bool { return b.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no benchmark %q", name)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// measure runs the benchmarks in turn, and stops at one whose work went wrong.
func measure(ctx context.Context, o options, chosen []benchmark, out io.Writer) (err error) {
	h, err := newHarness(o, out)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.close()) }()
	if err := h.build(ctx); err != nil {
		return err
	}
	if err := h.describeMachine(ctx); err != nil {
		return err
	}
	for _, b := range chosen {
		fmt.Fprintf(out, "\n### %s\n", b.name)
		if err := b.run(ctx, h); err != nil {
			return fmt.Errorf("%s: %w", b.name, err)
		}
	}
	return nil
}
