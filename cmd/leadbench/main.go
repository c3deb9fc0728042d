// Leadbench measures the real lead program, and its peers beside it.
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
	run         func(context.Context, *lab) error
}

func benchmarks() []benchmark {
	return []benchmark{
		{"traffic", "bytes sent to the model by Claude Code, beside one plain session", traffic},
		{"wall", "20 milestones in a large repository, beside ralphy", wall},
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
	var o options
	flag.StringVar(&o.lead, "lead", "", "measure this `program` instead of building one")
	flag.BoolVar(&o.quick, "quick", false, "shrink every workload, to see that the benchmarks work")
	flag.BoolVar(&o.keep, "keep", false, "leave the repositories behind, for a profiler")
	flag.Usage = usage
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err != nil {
		fmt.Fprintln(os.Stderr, "leadbench:", err)
		usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = measure(ctx, o, chosen, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "leadbench:", err)
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprint(os.Stderr, "Usage: go run ./cmd/leadbench [flags] [benchmark ...]\n\nBenchmarks (default: all):\n")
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
	l, err := newLab(o, out)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.close()) }()
	if err := l.build(ctx); err != nil {
		return err
	}
	if err := l.describeMachine(ctx); err != nil {
		return err
	}
	for _, b := range chosen {
		fmt.Fprintf(out, "\n### %s\n", b.name)
		if err := b.run(ctx, l); err != nil {
			return fmt.Errorf("%s: %w", b.name, err)
		}
	}
	return nil
}
