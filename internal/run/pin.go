package run

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/spec"
)

// use makes s, with the milestones that were added to its run, the engine's SPEC.
func (e *engine) use(s *spec.Spec) {
	e.written, e.spec = s, extend(lastWaits(s), e.state.extensions)
	e.record = record.New(e.repo, e.spec)
	e.reaches = sync.OnceValue(func() map[string]reach { return reaches(e.spec) })
}

// lastWaits puts the last milestone after all others if criteria fell to it by
// default, since those may need the work of any.
func lastWaits(s *spec.Spec) *spec.Spec {
	if s.Direct || !slices.ContainsFunc(s.Criteria, func(c spec.Criterion) bool { return c.Unassigned }) {
		return s
	}
	ordered := *s
	ordered.Milestones = slices.Clone(s.Milestones)
	last := len(s.Milestones) - 1
	ordered.Milestones[last].DependsOn = ends(s.Milestones[:last])
	return &ordered
}

// ends returns the milestones on which no other depends: to follow them is to follow all.
func ends(milestones []spec.Milestone) []string {
	needed := map[string]bool{}
	for _, m := range milestones {
		for _, id := range m.DependsOn {
			needed[id] = true
		}
	}
	var ids []string
	for _, m := range milestones {
		if !needed[m.ID] {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

func extend(s *spec.Spec, extensions []event.Extended) *spec.Spec {
	if len(extensions) == 0 {
		return s
	}
	extended := *s
	extended.Direct, extended.Milestones, extended.Criteria = false, slices.Clone(s.Work()), slices.Clone(s.Criteria)
	for _, x := range extensions {
		// The plan may since have grown a milestone of the same name, which then takes its place.
		if !slices.ContainsFunc(extended.Milestones, func(m spec.Milestone) bool { return m.ID == x.ID }) {
			extended.Milestones = append(extended.Milestones, spec.Milestone{ID: x.ID, Title: x.Title, Text: x.Text, DependsOn: ends(extended.Milestones)})
		}
		if x.Criterion != "" {
			c := spec.Criterion{ID: x.Criterion, Title: "The change does what the feedback asks", Milestone: x.ID, Timing: spec.Once}
			if script, err := check.Parse(x.Check); err == nil {
				c.Title, c.Scripts = x.Title, []check.Script{script}
			}
			extended.Criteria = append(extended.Criteria, c)
		}
	}
	return &extended
}

// pin logs the SPEC's outline, unless the log has it already.
func (e *engine) pin(ctx context.Context) error {
	if outline := e.outline(); !reflect.DeepEqual(outline, e.state.Plan) {
		return e.emit(ctx, "", outline)
	}
	return nil
}

func (e *engine) outline() event.Pinned {
	s := e.spec
	plan := event.Pinned{
		Title: s.Title, Arg: Arg(s), Tier: string(s.Tier), Mode: string(e.written.Mode()),
		ManagerLead: e.managerLead(), Digest: e.digest(), Lenient: e.lenient(),
	}
	for _, m := range s.Work() {
		// A sweep's last milestone only gathers the shards.
		gathers := s.Sweeping && m.ID == e.written.Work()[len(e.written.Work())-1].ID
		plan.Milestones = append(plan.Milestones, event.PinnedMilestone{ID: m.ID, Title: m.Title, DependsOn: m.DependsOn, CheckFirst: gathers})
	}
	for _, c := range s.Criteria {
		plan.Criteria = append(plan.Criteria, pinned(c))
	}
	for _, gate := range e.gates {
		plan.Gates = append(plan.Gates, pinned(gate))
	}
	return plan
}

// lenient reports whether known failures are debt. Once allowed they stay so,
// or each later command on the run would be blocked by them again.
func (e *engine) lenient() bool {
	return e.cfg.AllowKnownFailures || e.state.Plan.Lenient || e.state.owesKnownFailures()
}

func pinned(c spec.Criterion) event.PinnedCriterion {
	return event.PinnedCriterion{ID: c.ID, Title: c.Title, Milestone: c.Milestone, Fingerprint: c.Fingerprint(), Manual: c.Manual}
}

// digest changes when the user edits the SPEC or the gates, but not when the
// lead moves the SPEC's status.
func (e *engine) digest() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q\n", e.cfg.Gates, e.cfg.Slow)
	for _, name := range e.written.Files {
		path := filepath.Join(e.written.Root, name)
		if path == e.written.ProgressPath {
			continue
		}
		// A file that cannot be read counts as empty: that is an edit too.
		data, _ := os.ReadFile(path)
		fmt.Fprint(hash, spec.WithoutStatus(data))
	}
	return fmt.Sprintf("%.12x", hash.Sum(nil))
}
