package main

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"lead/internal/sandbox"
)

// idle measures what a lane burns while it waits for a card, its start included.
func idle(ctx context.Context, h *harness) error {
	p, err := h.newProject(ctx, codebase(1))
	if err != nil {
		return err
	}
	period := pick(h, 20*time.Second, time.Second/2)
	waiting, stop := context.WithTimeout(ctx, period)
	defer stop()
	lane := sandbox.Trusted(waiting, p.program, "lane", "run", "--agent-command=true")
	lane.Dir, lane.Env = p.repo, p.env
	output, err := lane.CombinedOutput()
	// Half a second is too short for a busy machine to get that far.
	live := h.quick || bytes.Contains(output, []byte("is live"))
	if waiting.Err() == nil || ctx.Err() != nil || lane.ProcessState == nil || !live {
		return fmt.Errorf("the lane did not wait for %s: %w\n%s", period, err, output)
	}
	cpu := cpuOf(lane)
	row := h.table("Command", "Idle for", "CPU", "Of one core")
	row("`lead lane run`", span(period), span(cpu), fmt.Sprintf("%.1f%%", 100*cpu.Seconds()/period.Seconds()))
	return nil
}
