package run

import (
	"fmt"

	"lead/internal/config"
	"lead/internal/crew"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/text"
)

// managerLead reports whether the SPEC meets the three entry conditions.
func (p plan) managerLead() bool {
	return p.written.Mode() == spec.Serial && p.written.Shape().ManagerLead()
}

// writers returns how many milestones may be under way at once.
func (p plan) writers() int {
	switch {
	case p.cfg.Parallel > 0:
		return p.cfg.Parallel
	case p.managerLead() || p.cfg.Mode == config.Team || p.written.Mode() == spec.Sweep:
		return config.MaxParallel
	default:
		return 1
	}
}

func (p plan) modeSelection() record.ModeSelection {
	shape := p.written.Shape()
	return record.ModeSelection{
		Mode: string(p.written.Mode()), ManagerLead: p.managerLead(), Flag: p.cfg.Mode,
		Milestones: shape.Milestones, Files: shape.Files, Domains: len(shape.Domains), Writers: p.writers(),
	}
}

// limits says in one line what bounds the run.
func (p plan) limits() string {
	return fmt.Sprintf("limits: %s at once, %s a milestone, %s an agent, $%.4g in all",
		text.Count(p.writers(), "writer"), text.Count(p.cfg.Attempts, "attempt"), text.Duration(p.cfg.AgentTimeout), crew.Limit(p.cfg).USD)
}
