package main

import (
	"context"
	"fmt"
	"time"
)

// milestones times runs whose agents take no time, or a known time, so that
// the rest is the lead's.
func milestones(ctx context.Context, l *lab) error {
	row := l.table("`lead run`", "Wall", "CPU", "Wall a milestone")
	report := func(s plan, t timing, format string, args ...any) {
		row(fmt.Sprintf(format, args...), span(t.wall), span(t.cpu), span(t.wall/time.Duration(s.milestones)))
	}
	for _, count := range pick(l, []int{6, 60, 600}, []int{2}) {
		s := plan{id: specID, milestones: count, outputs: partFile}
		p, err := l.newProject(ctx, s.addTo(codebase(50)))
		if err != nil {
			return err
		}
		t, err := p.carry(ctx, s, s.agent(every(0)))
		if err != nil {
			return err
		}
		report(s, t, "%d milestones, 50 files", count)
	}

	size, s := pick(l, 15000, 20), plan{id: specID, milestones: pick(l, 20, 1), outputs: partFile}
	t, err := onWarmPool(ctx, l, s, size)
	if err != nil {
		return err
	}
	report(s, t, "%d milestones, %d files, warm pool", s.milestones, size)

	seconds, s := pick(l, 2, 0.01), plan{id: specID, milestones: pick(l, 5, 2), independent: true, outputs: partFile}
	p, err := l.newProject(ctx, s.addTo(codebase(50)))
	if err != nil {
		return err
	}
	if t, err = p.carry(ctx, s, "--parallel=5", s.agent(every(seconds))); err != nil {
		return err
	}
	row(fmt.Sprintf("%d independent milestones of %g s at once, 50 files", s.milestones, seconds), span(t.wall), span(t.cpu), "")
	return nil
}

// onWarmPool times a run after another SPEC's has made the worktrees.
func onWarmPool(ctx context.Context, l *lab, s plan, size int) (timing, error) {
	earlier := plan{id: "SPEC-EARLIER-001", milestones: pick(l, 3, 1), outputs: partFile}
	p, err := l.newProject(ctx, s.addTo(earlier.addTo(codebase(size))))
	if err != nil {
		return timing{}, err
	}
	if _, err := p.carry(ctx, earlier, earlier.agent(every(0))); err != nil {
		return timing{}, err
	}
	return p.carry(ctx, s, s.agent(every(0)))
}
