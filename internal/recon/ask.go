package recon

import (
	"context"
	"strings"

	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
)

// Ask scouts the user's working tree for a question of their own, and returns
// the report with its path. With no areas named, it uses the general lenses.
func Ask(ctx context.Context, p *project.Project, question string, areas []string, watch func(event.Event)) (Report, string, error) {
	if strings.TrimSpace(question) == "" {
		return Report{}, "", problem.Input("the question is empty").Fix(`lead recon "How are sessions stored?"`)
	}
	lenses := GeneralLenses()
	if len(areas) > 0 {
		lenses = nil
	}
	for _, area := range areas {
		lenses = append(lenses, Lens{Name: area, Focus: "Look at the question from this side alone."})
	}
	commit, err := p.Repo.Checkout.Snapshot(ctx)
	if err != nil {
		return Report{}, "", err
	}
	scouts := crew.New(p, crew.Options{Emit: p.Logger("", "", watch)})
	if _, err := scouts.Ready(ctx, event.Scout); err != nil {
		return Report{}, "", err
	}
	report, err := Run(ctx, scouts, commit, question, lenses)
	if err != nil {
		return Report{}, "", crew.AsProblem(err)
	}
	path, err := report.Save(p.Root, record.NewSession())
	return report, path, err
}
