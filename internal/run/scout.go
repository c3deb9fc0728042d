package run

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"lead/internal/recon"
)

// reconFile is where a run's findings are kept on its evidence ref.
const reconFile = "recon.json"

// scout has the codebase read before the first author starts, once in a run.
func (e *engine) scout(ctx context.Context) error {
	if found, err := e.recallFindings(ctx); found || err != nil {
		return err
	}
	if !e.managerLead() || !e.cfg.Recon || slices.ContainsFunc(e.state.Milestones, func(m *Milestone) bool { return m.Attempt > 0 }) {
		return nil
	}
	question := fmt.Sprintf("What should the authors of %s know before they start?", e.spec.ID)
	findings, err := recon.Run(ctx, e.crew, e.origin(), question, recon.DomainLenses(e.written))
	if err != nil {
		return err
	}
	e.findings = findings
	path, err := findings.Save(e.project.Root, e.spec.ID)
	if err != nil {
		return err
	}
	data, err := json.Marshal(findings)
	if err != nil {
		return err
	}
	if err := e.record.Keep(ctx, reconFile, data); err != nil {
		return err
	}
	return e.emit(ctx, "", findings.Notice(path))
}

// recallFindings reads the run's recon, if it has had one.
func (e *engine) recallFindings(ctx context.Context) (found bool, err error) {
	if !e.managerLead() {
		return false, nil
	}
	data, found, err := e.record.Kept(ctx, reconFile)
	if found {
		err = json.Unmarshal(data, &e.findings)
	}
	return found, err
}
