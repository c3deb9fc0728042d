package run

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"lead/internal/recon"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/worktree"
)

// reconFile is where a run's findings are kept on its evidence ref.
const reconFile = "recon.json"

// scout has the codebase read before the first author starts, once in a run.
func (s *setup) scout(ctx context.Context) error {
	if found, err := s.recallFindings(ctx); found || err != nil {
		return err
	}
	if !s.scoutsAreDue() {
		return nil
	}
	question := fmt.Sprintf("What should the authors of %s know before they start?", s.spec.ID)
	scouts, err := recon.Scouts(ctx, s.repo, s.origin())
	if err != nil {
		return err
	}
	findings, err := recon.Run(worktree.Urgently(ctx), s.crew, s.origin(), question, recon.DomainLenses(s.written, scouts))
	if err != nil {
		return err
	}
	s.findings = findings
	path, err := findings.Save(s.project.Root, s.spec.ID)
	if err != nil {
		return err
	}
	data, err := json.Marshal(findings)
	if err != nil {
		return err
	}
	if err := s.record.Keep(ctx, reconFile, data); err != nil {
		return err
	}
	return s.emit(ctx, "", findings.Notice(path))
}

func (s *setup) scoutsAreDue() bool {
	return s.managerLead() && s.cfg.Recon && !slices.ContainsFunc(s.state.Milestones, func(m *state.Milestone) bool { return m.Attempt > 0 })
}

// recallFindings reads the run's recon, if it has had one.
func (s *setup) recallFindings(ctx context.Context) (found bool, err error) {
	if !s.managerLead() {
		return false, nil
	}
	data, found, err := s.record.Kept(ctx, reconFile)
	if found {
		err = json.Unmarshal(data, &s.findings)
	}
	return found, err
}

// scouted returns what a milestone's author gets of this run's recon, and of that for the planner.
func (s *session) scouted(m spec.Milestone) string {
	all := s.findings
	if s.cfg.Recon {
		all.Sightings = slices.Concat(all.Sightings, recon.Planned(s.project.Root, s.spec.ID).Sightings)
	}
	return all.For(m.Files)
}
