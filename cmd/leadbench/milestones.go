package main

import (
	"context"
	"fmt"
	"time"
)

// milestones times runs whose agents take no time, or a known time, so that
// the rest is the lead's.
func milestones(ctx context.Context, h *harness) error {
	row := h.table("`lead run`", "Wall", "CPU", "Wall a milestone")
	report := func(s plan, t timing, format string, args ...any) {
		row(fmt.Sprintf(format, args...), span(t.wall), span(t.cpu), span(t.wall/time.Duration(s.milestones)))
	}
	for _, count := range pick(h, []int{6, 60, 600}, []int{2}) {
		s := plan{id: specID, milestones: count, outputs: partFile}
		p, err := h.newProject(ctx, s.addTo(codebase(50)))
		if err != nil {
			return err
		}
		t, err := p.runSpec(ctx, s, s.agent(every(0)))
		if err != nil {
			return err
		}
		report(s, t, "%d milestones, 50 files", count)
	}

	size, s := pick(h, 15000, 20), plan{id: specID, milestones: pick(h, 20, 1), outputs: partFile}
	t, err := onWarmPool(ctx, h, s, size)
	if err != nil {
		return err
	}
	report(s, t, "%d milestones, %d files, warm pool", s.milestones, size)

	seconds, s := pick(h, 2, 0.01), plan{id: specID, milestones: pick(h, 5, 2), independent: true, outputs: partFile}
	p, err := h.newProject(ctx, s.addTo(codebase(50)))
	if err != nil {
		return err
	}
	if t, err = p.runSpec(ctx, s, "--parallel=5", s.agent(every(seconds))); err != nil {
		return err
	}
	row(fmt.Sprintf("%d independent milestones of %g s at once, 50 files", s.milestones, seconds), span(t.wall), span(t.cpu), "")
	return nil
}

// onWarmPool times a run after another SPEC's has made the worktrees.
func onWarmPool(ctx context.Context, h *harness, s plan, size int) (timing, error) {
	earlier := plan{id: "SPEC-EARLIER-001", milestones: pick(h, 3, 1), outputs: partFile}
	p, err := h.newProject(ctx, s.addTo(earlier.addTo(codebase(size))))
	if err != nil {
		return timing{}, err
	}
	if _, err := p.runSpec(ctx, earlier, earlier.agent(every(0))); err != nil {
		return timing{}, err
	}
	return p.runSpec(ctx, s, s.agent(every(0)))
}
