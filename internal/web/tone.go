package web

import (
	"lead/internal/board"
	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/run/state"
)

// tone is the class that colours a word. The word is always shown with it.
type tone string

const (
	good tone = "good"
	bad  tone = "bad"
	warn tone = "warn"
	busy tone = "busy"
	idle tone = "idle"
)

// toneOf takes a verdict, or the state of a run, a milestone or a card.
func toneOf(word any) tone {
	switch word {
	case check.Pass, event.StatusDone, state.Folded, board.Merged:
		return good
	case check.Fail, check.Gap, check.Partial, event.StatusBlocked, state.Blocked, board.Held:
		return bad
	case check.Debt, event.StatusPaused, event.StatusInterrupted, state.Stale, board.Unapproved, board.Waiting:
		return warn
	case event.StatusRunning, state.Writing, state.Checking, state.Reviewing, board.Working, board.InReview, board.Published:
		return busy
	default:
		return idle
	}
}

// share is one word's part of a whole, in percent.
type share struct {
	Word     string
	Count    int
	Tone     tone
	X, Width float64
}

// shares counts words, and lays them side by side in the given order.
func shares[W ~string](words []W, order ...W) (parts []share) {
	counts := map[W]int{}
	for _, word := range words {
		counts[word]++
	}
	x := 0.0
	for _, word := range order {
		if n := counts[word]; n > 0 {
			width := 100 * float64(n) / float64(len(words))
			parts = append(parts, share{string(word), n, toneOf(word), round(x), round(width)})
			x += width
		}
	}
	return parts
}

// progress is how much of a run is done, and how much is proven.
type progress struct {
	Folded, Milestones int
	Passed, Criteria   int
	Phases, Verdicts   []share
}

func progressOf(s *state.Run, criteria []state.Criterion) progress {
	p := progress{Folded: s.FoldedCount(), Milestones: len(s.Milestones), Criteria: len(criteria)}
	var phases []state.Phase
	for _, m := range s.Milestones {
		phases = append(phases, m.Phase())
	}
	p.Phases = shares(phases, state.Folded, state.Stale, state.Reviewing, state.Checking, state.Writing, state.Blocked, state.Waiting)
	p.Passed, p.Verdicts = proven(criteria)
	return p
}

// proven counts only passes: debt is settled, but not proven.
func proven(criteria []state.Criterion) (passed int, parts []share) {
	var verdicts []check.Verdict
	for _, c := range criteria {
		if verdicts = append(verdicts, c.Verdict); c.Verdict == check.Pass {
			passed++
		}
	}
	return passed, shares(verdicts, check.Verdicts()...)
}
