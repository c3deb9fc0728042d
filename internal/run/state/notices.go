package state

import (
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/text"
)

// The kinds of notice that come from the run as a whole. Package event has those that come from judging work.
const (
	NoticeEvidence event.NoticeKind = "evidence"
	NoticeAudit    event.NoticeKind = "audit"
	NoticeDebt     event.NoticeKind = "debt"
	NoticeDropped  event.NoticeKind = "dropped"
)

// noticeWidth keeps one notice from burying the others.
const noticeWidth = 500

// notices is a list of single lines without repeats.
type notices struct {
	list []event.MergeNotice
	seen map[event.MergeNotice]bool
}

func newNotices() *notices {
	return &notices{list: []event.MergeNotice{}, seen: map[event.MergeNotice]bool{}}
}

func (n *notices) add(kind event.NoticeKind, line string) {
	// Lines that differ only past the cut are still two notices.
	if whole := (event.MergeNotice{Kind: kind, Text: line}); !n.seen[whole] {
		n.seen[whole] = true
		n.list = append(n.list, event.MergeNotice{Kind: kind, Text: text.Line(line, noticeWidth)})
	}
}

// addVerdicts adds the gates that block, and all debt.
func (n *notices) addVerdicts(kind event.NoticeKind, rows []Criterion) {
	for _, row := range rows {
		if row.Verdict == check.Debt || kind == event.NoticeGate && row.Verdict.Blocks() {
			n.add(kind, text.WithDetail(fmt.Sprintf("%s is %s", row.ID, row.Verdict), row.Reason))
		}
	}
}

func (n *notices) addAttached(results []event.Result) {
	for _, r := range results {
		for _, notice := range r.Notices {
			n.add(notice.Kind, notice.Text)
		}
	}
}

// notices returns all that counts against a merge, starting with what forbids one.
func (s *Run) notices() []event.MergeNotice {
	n := newNotices()
	for _, d := range s.Damage {
		n.add(NoticeEvidence, d.String())
	}
	if s.Audit != nil && !s.Audit.Passed {
		n.add(NoticeAudit, s.Audit.Line())
		for _, f := range s.Audit.Findings {
			n.add(NoticeAudit, f.String())
		}
	}
	n.addVerdicts(event.NoticeGate, s.Gates())
	n.addVerdicts(NoticeDebt, s.Criteria())
	n.addExams(s)
	// A milestone that folded twice has the work of both folds on the branch.
	for _, f := range s.Folds {
		n.addAttached(f.Results)
		if len(f.LeftOut) > 0 {
			n.add(NoticeDropped, fmt.Sprintf("%s made %s that the branch does not hold: %s", f.Milestone, text.Count(len(f.LeftOut), "change"), strings.Join(f.LeftOut, ", ")))
		}
	}
	if s.Final != nil {
		n.addAttached(s.Final.Results)
	}
	return n.list
}

// NoticesOf returns the notices of results that belong to no run, such as those of lead verify.
func NoticesOf(results []event.Result) []event.MergeNotice {
	n := newNotices()
	for _, r := range results {
		kind := NoticeDebt
		if r.Gate {
			kind = event.NoticeGate
		}
		n.addVerdicts(kind, []Criterion{Row(event.PinnedCriterion{ID: r.Criterion}, r)})
	}
	n.addAttached(results)
	return n.list
}

// Gates returns the latest result of each gate in lead.yaml. The gates that the
// lead adds by itself follow, while they block or are debt.
func (s *Run) Gates() []Criterion {
	var results []event.Result
	for _, f := range s.Folds {
		results = append(results, f.Results...)
	}
	atFolds := len(results)
	if s.Final != nil {
		results = append(results, s.Final.Results...)
	}
	configured := func(id string) bool {
		return slices.ContainsFunc(s.Plan.Gates, func(g event.PinnedCriterion) bool { return g.ID == id })
	}
	latest := map[string]event.Result{}
	var added []string
	for i, r := range append(results, s.Objections()...) {
		// The lead's own gates may be about one milestone's changes, so a later fold does not pay their debt.
		if !r.Gate || i < atFolds && !configured(r.Criterion) && latest[r.Criterion].Verdict == check.Debt {
			continue
		}
		if _, known := latest[r.Criterion]; !known && !configured(r.Criterion) {
			added = append(added, r.Criterion)
		}
		latest[r.Criterion] = s.WithDecision(r)
	}
	rows := []Criterion{}
	for _, gate := range s.Plan.Gates {
		r := latest[gate.ID]
		if r.Fingerprint != gate.Fingerprint {
			r = event.Result{Verdict: check.Pending}
		}
		rows = append(rows, Row(gate, s.withDamage(r)))
	}
	for _, id := range added {
		if r := latest[id]; r.Verdict == check.Debt || r.Verdict.Blocks() {
			rows = append(rows, Row(event.PinnedCriterion{ID: id}, r))
		}
	}
	return rows
}
