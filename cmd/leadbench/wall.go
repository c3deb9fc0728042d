package main

import (
	"context"
	"fmt"
	"strings"
)

// wall times the same schedule, from a cold start, under ralphy and under the lead.
func wall(ctx context.Context, h *harness) error {
	size, second := pick(h, 15000, 20), pick(h, 1, 0.01)
	seconds := func(n int) float64 {
		if n%6 == 1 {
			return 6 * second
		}
		return second
	}
	flat := plan{id: specID, milestones: pick(h, 20, 3), independent: true, outputs: partFile}
	spread := flat
	spread.outputs = func(n int) []string { return []string{fmt.Sprintf("src/p%d/part%d.txt", n%5, n)} }

	runs := []struct {
		label string
		plan  plan
		flags []string
		timing
	}{
		{label: "`lead run --parallel 5`", plan: flat, flags: []string{"--parallel=5"}},
		{label: "`lead run` on a plan with 5 domains, so with recon", plan: spread},
	}
	for i, r := range runs {
		p, err := h.newProject(ctx, r.plan.addTo(codebase(size)))
		if err != nil {
			return err
		}
		if runs[i].timing, err = p.runSpec(ctx, r.plan, append(r.flags, r.plan.agent(seconds))...); err != nil {
			return err
		}
	}

	// ralphy goes last. It removes its worktrees, and for a minute after that ext4 is slow to make files.
	var peer timing
	ralphy, found := h.find("ralphy", "ralphy-cli@4.7.2")
	row := h.table(fmt.Sprintf("%d milestones, %d files, 5 writers", flat.milestones, size), "Wall", "CPU", "Faster than ralphy")
	if found {
		version, t, err := underRalphy(ctx, h, ralphy, flat, size, seconds)
		if err != nil {
			return err
		}
		peer = t
		row("ralphy "+version+", which checks nothing", span(t.wall), span(t.cpu), "")
	}
	for _, r := range runs {
		gain := ""
		if found {
			gain = fmt.Sprintf("%.1f×", peer.wall.Seconds()/r.wall.Seconds())
		}
		row(r.label, span(r.wall), span(r.cpu), gain)
	}
	return nil
}

// underRalphy has a stand-in for Claude Code do the plan's work.
func underRalphy(ctx context.Context, h *harness, ralphy string, s plan, size int, seconds func(int) float64) (version string, t timing, err error) {
	project := codebase(size)
	project["tasks.yaml"] = "tasks:\n"
	for n := 1; n <= s.milestones; n++ {
		project["tasks.yaml"] += fmt.Sprintf("  - {title: Write part %d, completed: false, parallel_group: 1}\n", n)
	}
	p, err := h.newProject(ctx, project)
	if err != nil {
		return "", t, err
	}
	standIn := `#!/bin/sh
n=$(printf '%s\n' "$@" | sed -n 's/^TASK: Write part //p')
` + s.work(seconds) + `git add "$file" && git commit -qm "Write part $n"
echo '{"type": "result", "result": "done", "usage": {"input_tokens": 1, "output_tokens": 1}}'
`
	if err := (files{"bin/claude": standIn}).write(p.dir); err != nil {
		return "", t, err
	}
	asked, err := p.run(ctx, ralphy, "--version")
	if err != nil {
		return "", t, err
	}
	if t, err = p.run(ctx, ralphy, "--yaml", "tasks.yaml", "--parallel", "--max-parallel", "5"); err != nil {
		return "", t, err
	}
	merged, err := p.run(ctx, "git", "ls-tree", "main", "parts/")
	if parts := strings.Count(string(merged.stdout), "\n"); err == nil && parts != s.milestones {
		err = fmt.Errorf("ralphy merged %d of %d parts:\n%s", parts, s.milestones, t.stdout)
	}
	return strings.TrimSpace(string(asked.stdout)), t, err
}
