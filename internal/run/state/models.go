package state

import (
	"slices"

	"lead/internal/event"
)

// ModelReport is what one model did, and what it cost.
type ModelReport struct {
	Agent string `json:"agent"`
	// Model is empty when the choice was the agent program's.
	Model string `json:"model"`
	// Attempts are those that it made as an author, and Passes those whose work folded as it was.
	Attempts int `json:"attempts"`
	Passes   int `json:"passes"`
	// FirstTries are the attempts that were a milestone's first.
	FirstTries     int `json:"first_tries"`
	FirstTryPasses int `json:"first_try_passes"`
	// Usage covers every role, and AuthorUsage the attempts alone.
	Usage       event.Usage `json:"usage"`
	AuthorUsage event.Usage `json:"author_usage"`
}

// Models adds up the runs' calls for each model, in the order of first use.
func Models(runs ...*Run) []ModelReport {
	type attempt struct {
		milestone string
		number    int
	}
	reports := []ModelReport{}
	for _, s := range runs {
		// An attempt that passed through several agents belongs to the last.
		owners := map[attempt]int{}
		for _, call := range s.Calls {
			i := slices.IndexFunc(reports, func(r ModelReport) bool { return r.Agent == call.Agent && r.Model == call.Model })
			if i < 0 {
				i, reports = len(reports), append(reports, ModelReport{Agent: call.Agent, Model: call.Model})
			}
			reports[i].Usage = reports[i].Usage.Plus(call.Usage)
			if call.Role == event.Author {
				reports[i].AuthorUsage = reports[i].AuthorUsage.Plus(call.Usage)
				owners[attempt{call.Milestone, call.Attempt}] = i
			}
		}
		for a, i := range owners {
			reports[i].count(a.number, s.milestones[a.milestone].passed(a.number))
		}
	}
	return reports
}

func (r *ModelReport) count(attempt int, passed bool) {
	r.Attempts++
	if attempt == 1 {
		r.FirstTries++
	}
	if passed {
		r.Passes++
	}
	if passed && attempt == 1 {
		r.FirstTryPasses++
	}
}

// passed reports whether an attempt's work folded without being rejected, mended by hand or reopened.
func (m *Milestone) passed(attempt int) bool {
	return m != nil && m.Fold != nil && attempt <= m.Fold.Attempt && !slices.Contains(m.faulted, attempt)
}

// noteFault remembers the attempt that an event finds fault with.
func (m *Milestone) noteFault(body event.Body) {
	rejected, isRejection := body.(event.Rejected)
	submitted, _ := body.(event.Submitted)
	if isRejection && !rejected.Undecided || submitted.ByUser || body.Kind() == event.KindReopened {
		m.faulted = append(slices.Clip(m.faulted), m.Attempt)
	}
}
