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
func (e *engine) managerLead() bool {
	return e.written.Mode() == spec.Serial && e.written.Shape().ManagerLead()
}

// writers returns how many milestones may be under way at once.
func (e *engine) writers() int {
	switch {
	case e.cfg.Parallel > 0:
		return e.cfg.Parallel
	case e.managerLead() || e.cfg.Mode == config.Team || e.written.Mode() == spec.Sweep:
		return config.MaxParallel
	default:
		return 1
	}
}

func (e *engine) modeSelection() record.ModeSelection {
	shape := e.written.Shape()
	return record.ModeSelection{
		Mode: string(e.written.Mode()), ManagerLead: e.managerLead(), Flag: e.cfg.Mode,
		Milestones: shape.Milestones, Files: shape.Files, Domains: len(shape.Domains), Writers: e.writers(),
	}
}

// limits says in one line what bounds the run.
func (e *engine) limits() string {
	return fmt.Sprintf("limits: %s at once, %s a milestone, %s an agent, $%.4g in all",
		text.Count(e.writers(), "writer"), text.Count(e.cfg.Attempts, "attempt"), text.Duration(e.cfg.AgentTimeout), crew.Limit(e.cfg).USD)
}
