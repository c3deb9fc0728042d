package state

import (
	"slices"
	"strings"

	"lead/internal/event"
)

// textFolded reports whether the milestone last folded with the text that it now has.
func (m *Milestone) textFolded() bool {
	was := m.Fold.Text
	return was == nil || m.Text == nil || was.Wording == m.Text.Wording && slices.Equal(was.Files, m.Text.Files)
}

// TextChanged reports whether a milestone has work that was written for another
// text than now, so that the peer must read the two together. Once that is so it
// stays so, which keeps the peer's verdict in the run's report.
func (s *Run) TextChanged(id string, now event.MilestoneText) bool {
	reworded := func(was *event.MilestoneText) bool { return was != nil && !was.Extension && was.Wording != now.Wording }
	judged := func(results []event.Result) bool { return slices.Contains(CriterionIDs(results), TextCriterion(id)) }
	m := s.Milestone(id)
	for _, fold := range m.folds {
		moreFiles := fold.Text != nil && !fold.Text.Extension && slices.ContainsFunc(now.Files, func(f string) bool { return !slices.Contains(fold.Text.Files, f) })
		if reworded(fold.Text) || moreFiles || judged(fold.Results) {
			return true
		}
	}
	return m.Work != nil && m.Unfinished == nil && reworded(m.briefed) || m.Rejection != nil && judged(m.Rejection.Results)
}

// TextCriterion returns the id under which the peer judges a milestone against its changed text.
func TextCriterion(milestone string) string { return "TEXT-" + milestone }

// needsBriefing reports whether the milestone asks for work that no author was given.
func (m *Milestone) needsBriefing() bool {
	replaced := m.briefed != nil && m.Text != nil && m.briefed.Extension && !m.Text.Extension
	return replaced || len(m.AddedTasks()) > 0
}

// AddedTasks returns the tasks that were added since an author last had the
// milestone. A task that shares most of its words with one that is gone was only reworded.
func (m *Milestone) AddedTasks() []string {
	if m.briefed == nil || m.Text == nil {
		return nil
	}
	gone := slices.Clone(m.briefed.Tasks)
	added := slices.Clone(m.Text.Tasks)
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, similar} {
		added = slices.DeleteFunc(added, func(task string) bool {
			i := slices.IndexFunc(gone, func(old string) bool { return same(old, task) })
			if i >= 0 {
				gone = slices.Delete(gone, i, i+1)
			}
			return i >= 0
		})
	}
	return added
}

// similar reports whether more than half of the words of the shorter task are in the other.
func similar(a, b string) bool {
	first, second := strings.Fields(a), strings.Fields(b)
	shared := 0
	for _, word := range first {
		if slices.Contains(second, word) {
			shared++
		}
	}
	return 2*shared > min(len(first), len(second))
}
