package run

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
)

// plan is a SPEC with the settings and extensions of its run. It never changes:
// an edit makes a new one.
type plan struct {
	cfg config.Config
	// written is the SPEC as the user wrote it, and spec that with the run's extensions.
	written, spec *spec.Spec
	// texts holds the pin of each written milestone, and words is wordsOf the written SPEC.
	texts   map[string]*event.MilestoneText
	words   string
	gates   []spec.Criterion
	reaches func() map[string]reach
}

func newPlan(cfg config.Config, gates []spec.Criterion, written *spec.Spec, st *state.Run) plan {
	texts := textsOf(written)
	s := withTextCriteria(extend(withTaskCriteria(lastWaits(written), st), st.Extensions), texts, st)
	return plan{
		cfg: cfg, written: written, spec: s, texts: texts, words: wordsOf(cfg, written), gates: gates,
		reaches: sync.OnceValue(func() map[string]reach { return reaches(s) }),
	}
}

// lenient reports whether known failures are debt. Once allowed they stay so,
// or each later command on the run would be blocked by them again.
func (p plan) lenient(st *state.Run) bool {
	return p.cfg.AllowKnownFailures || st.Plan.Lenient || st.OwesKnownFailures()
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
		if x.Withdrawn {
			continue
		}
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

// outline returns what the log keeps of the plan.
func (p plan) outline(repo *git.Repo, st *state.Run) event.Pinned {
	s := p.spec
	outline := event.Pinned{
		ID: s.ID, Project: record.ProjectOf(repo), Title: s.Title, Arg: Arg(s), Tier: string(s.Tier), Mode: string(p.written.Mode()),
		ManagerLead: p.managerLead(), Words: p.words, Digest: p.digest(), Lenient: p.lenient(st),
	}
	for _, m := range s.Work() {
		// A sweep's last milestone only gathers the shards.
		gathers := s.Sweeping && m.ID == p.written.Work()[len(p.written.Work())-1].ID
		pin := cmp.Or(p.texts[m.ID], &event.MilestoneText{Extension: true})
		outline.Milestones = append(outline.Milestones, event.PinnedMilestone{ID: m.ID, Title: m.Title, DependsOn: m.DependsOn, CheckFirst: gathers || !pin.Extension && saidDone(s, m, st), Text: pin})
	}
	for _, c := range s.Criteria {
		outline.Criteria = append(outline.Criteria, pinned(c))
	}
	for _, gate := range p.gates {
		outline.Gates = append(outline.Gates, pinned(gate))
	}
	return outline
}

func pinned(c spec.Criterion) event.PinnedCriterion {
	pin := event.PinnedCriterion{ID: c.ID, Title: c.Title, Milestone: c.Milestone, Fingerprint: c.Fingerprint(), Manual: c.Manual}
	if c.Manual {
		pin.Text = text.Plain(text.Clip(c.Text, 8<<10))
	}
	return pin
}

// digest changes when the user edits the SPEC or the gates, but not when the
// lead moves the SPEC's status.
func (p plan) digest() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q\n", p.cfg.Gates, p.cfg.Slow)
	for _, data := range readSources(p.written) {
		fmt.Fprint(hash, spec.WithoutStatus(data))
	}
	return fmt.Sprintf("%.12x", hash.Sum(nil))
}

// ownCriteria returns a milestone's criteria and those meant for every milestone.
func (p plan) ownCriteria(m spec.Milestone) []spec.Criterion {
	var own []spec.Criterion
	for _, c := range p.spec.Criteria {
		if c.Milestone == m.ID || c.Timing == spec.Always && !c.Manual {
			own = append(own, c)
		}
	}
	return own
}

// dueAt returns what has to be run before a milestone can fold.
func (p plan) dueAt(m spec.Milestone) []spec.Criterion {
	return append(slices.DeleteFunc(p.ownCriteria(m), func(c spec.Criterion) bool { return c.Manual }), p.gates...)
}

// wordsOf changes when the user changes what the SPEC says, or the gates. It
// covers what was parsed as well as the files, which may have changed since.
func wordsOf(cfg config.Config, s *spec.Spec) string {
	parts := []string{fmt.Sprintf("%q %q", cfg.Gates, cfg.Slow)}
	for _, data := range readSources(s) {
		parts = append(parts, spec.Words(text.Decode(data)))
	}
	for _, m := range s.Work() {
		parts = append(parts, m.ID, m.Wording())
	}
	for _, c := range s.Criteria {
		parts = append(parts, c.ID, c.Milestone, c.Fingerprint())
	}
	return spec.Digest(parts...)
}
