package spec

import (
	"slices"
	"strings"

	"lead/internal/problem"
)

// The most that one SPEC may hold. The largest real ones have about 30
// milestones and 150 criteria.
const (
	MaxMilestones = 2000
	MaxCriteria   = 20000
)

// Link completes a SPEC that a format has read: it checks the ids, puts the
// milestones in dependency order and gives each criterion to one of them.
func (s *Spec) Link() error {
	if err := s.checkIDs(); err != nil {
		return err
	}
	if err := s.order(); err != nil {
		return err
	}
	s.Direct = len(s.Milestones) == 0
	s.assign()
	return nil
}

// order moves each milestone behind those it depends on, and otherwise keeps
// the order of the document.
func (s *Spec) order() error {
	byID := make(map[string]Milestone, len(s.Milestones))
	for _, m := range s.Milestones {
		byID[m.ID] = m
	}
	var ordered []Milestone
	var trail []string
	entered, placed := map[string]bool{}, map[string]bool{}
	var place func(Milestone) error
	place = func(m Milestone) error {
		if placed[m.ID] {
			return nil
		}
		if entered[m.ID] {
			cycle := slices.Concat(trail[slices.Index(trail, m.ID):], []string{m.ID})
			return problem.Input("%s: milestones depend on each other in a cycle: %s", m.At, strings.Join(cycle, " → ")).
				Fix("Correct a \"Depends on:\" line. A milestone without one depends on the milestone before it.")
		}
		entered[m.ID], trail = true, append(trail, m.ID)
		for _, id := range m.DependsOn {
			needed, ok := byID[id]
			if !ok {
				return problem.Input("%s: %s depends on %s, which is not a milestone of this plan", m.At, m.ID, id).
					Fix("Name a milestone that exists, or write \"Depends on: none\".")
			}
			if err := place(needed); err != nil {
				return err
			}
		}
		placed[m.ID], trail, ordered = true, trail[:len(trail)-1], append(ordered, m)
		return nil
	}
	for _, m := range s.Milestones {
		if err := place(m); err != nil {
			return err
		}
	}
	s.Milestones = ordered
	return nil
}

// assign gives each criterion to the last milestone that names it, or to the
// last of all. One that its own text pins to a milestone stays there.
func (s *Spec) assign() {
	last, owner, exists := directMilestone, map[string]string{}, map[string]bool{}
	for _, m := range s.Milestones {
		last, exists[m.ID] = m.ID, true
		for _, id := range m.Criteria {
			owner[id] = m.ID
		}
	}
	for i := range s.Criteria {
		c := &s.Criteria[i]
		if exists[c.Milestone] {
			continue
		}
		if c.Milestone = owner[c.ID]; c.Milestone == "" {
			c.Milestone, c.Unassigned = last, len(s.Milestones) > 1
		}
	}
}
