package main

import (
	"context"
	"fmt"
)

// everyday times the commands that a user waits for, at a usual size and at ten times that.
func everyday(ctx context.Context, h *harness) error {
	row := h.table("Command", "Wall", "CPU")
	report := func(p *project, commands ...command) error {
		for _, c := range commands {
			t, err := p.median(ctx, c)
			if err != nil {
				return err
			}
			row(c.label, span(t.wall), span(t.cpu))
		}
		return nil
	}
	many, few := pick(h, 21, 1), pick(h, 5, 1)

	p, err := h.newProject(ctx, codebase(1))
	if err != nil {
		return err
	}
	if err := report(p, command{"`lead --version`", []string{"--version"}, "lead", many}, command{"`lead demo`", []string{"demo"}, "PASS", few}); err != nil {
		return err
	}
	for _, count := range pick(h, []int{6, 60}, []int{1}) {
		s := plan{id: specID, milestones: count, outputs: partFile}
		if p, err = finished(ctx, h, s); err != nil {
			return err
		}
		on := func(name, prints string, runs int) command {
			return command{fmt.Sprintf("`lead %s`, %d milestones", name, count), []string{name, s.id}, prints, runs}
		}
		last := fmt.Sprintf("AC-%03d", count)
		if err := report(p, on("show", last, many), on("status", "done", many), on("log", last, many), on("audit", s.id, many), on("verify", "PASS", few)); err != nil {
			return err
		}
	}
	for _, count := range pick(h, []int{60, 600}, []int{2}) {
		project := files{}
		for i := range count {
			plan{id: fmt.Sprintf("SPEC-BENCH-%03d", i+1), milestones: 12, outputs: partFile}.addTo(project)
		}
		if p, err = h.newProject(ctx, project); err != nil {
			return err
		}
		if err := report(p, command{fmt.Sprintf("`lead lint`, %d SPECs of 12 criteria", count), []string{"lint"}, fmt.Sprint(count, " SPECs"), few}); err != nil {
			return err
		}
	}
	return nil
}

// finished returns a project whose plan has been carried out, with the work checked out.
func finished(ctx context.Context, h *harness, s plan) (*project, error) {
	p, err := h.newProject(ctx, s.addTo(codebase(50)))
	if err != nil {
		return nil, err
	}
	if _, err := p.runSpec(ctx, s, s.agent(every(0))); err != nil {
		return nil, err
	}
	_, err = p.run(ctx, "git", "merge", "--ff-only", "lead/"+s.id)
	return p, err
}
