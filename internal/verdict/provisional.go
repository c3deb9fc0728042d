package verdict

import (
	"maps"
	"slices"

	"lead/internal/record"
	"lead/internal/verify"
)

// A peer may start before all facts are in. Its PASS then counts only if the rest
// would have told it nothing more.

// With returns the case with these facts in the place of those of the same criteria, or else after them.
func (c Case) With(facts []verify.Facts) Case {
	c.Facts = slices.Clone(c.Facts)
	places := map[string]int{}
	for i, f := range slices.Backward(c.Facts) {
		places[f.Criterion.ID] = i
	}
	for _, f := range facts {
		if i, known := places[f.Criterion.ID]; known {
			c.Facts[i] = f
		} else {
			c.Facts = append(c.Facts, f)
		}
	}
	return c
}

// Unanswered returns the case without anything that a peer has said.
func (c Case) Unanswered() Case {
	c.Opinions, c.Rulings = nil, nil
	return c
}

// Outdates reports whether the peer would be told something in c that it was not in an earlier case.
func (c Case) Outdates(earlier Case) bool {
	now, then := c.Review(), earlier.Review()
	isNewQuestion := func(q Question) bool {
		return !slices.ContainsFunc(then.Questions, func(asked Question) bool { return asked.Key == q.Key })
	}
	hasNewNotes := func(e record.Evidence) bool {
		return !slices.ContainsFunc(then.Criteria, func(told record.Evidence) bool {
			return told.Criterion == e.Criterion && !slices.ContainsFunc(e.Notes, func(note string) bool { return !slices.Contains(told.Notes, note) })
		})
	}
	return now.NeedsChangedLine && !then.NeedsChangedLine || slices.ContainsFunc(now.Questions, isNewQuestion) || slices.ContainsFunc(now.Criteria, hasNewNotes)
}

// HasFreshOpinion reports whether a peer has spoken on this very commit.
func (c Case) HasFreshOpinion() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.Opinions)), func(o Opinion) bool { return o.Earlier == nil })
}

// KeepOnlyObjections drops the other opinions that a peer gave on an earlier case. Asking again could
// only talk an objection away, so a refusal also holds for a question that has grown since.
func (c *Case) KeepOnlyObjections(earlier Case) {
	maps.DeleteFunc(c.Opinions, func(_ string, o Opinion) bool { return !o.Objects() })
	for _, asked := range earlier.questions() {
		ruling, given := c.Rulings[asked.Key]
		if !given || ruling.Allowed || asked.HeldOut != "" {
			continue
		}
		for _, q := range c.questions() {
			if alike(q.Finding, asked.Finding) {
				c.Rulings[q.Key] = ruling
			}
		}
	}
}
