package verdict

import (
	"testing"

	"lead/internal/check"
	"lead/internal/verify"
)

func provisional(facts ...verify.Facts) Case {
	return Case{Facts: facts, Milestone: "M1", Built: true, Reviewed: map[string]bool{"AC-1": true}}
}

func TestWhatOutdatesThePeersBrief(t *testing.T) {
	told := provisional(factsOf("AC-1"))
	for name, c := range map[string]struct {
		change   func(*verify.Facts)
		outdates bool
	}{
		"nothing":          {func(*verify.Facts) {}, false},
		"a listed change":  {func(f *verify.Facts) { f.Findings = []verify.Finding{{Kind: verify.Changed, Listed: true}} }, false},
		"a question":       {func(f *verify.Facts) { f.Findings = []verify.Finding{{Kind: verify.Removed}} }, true},
		"a note":           {func(f *verify.Facts) { f.Evidence.Notes = []string{"a new test is idle"} }, true},
		"no red before it": {func(f *verify.Facts) { f.TurnedGreen = false }, true},
	} {
		fuller := factsOf("AC-1")
		c.change(&fuller)
		if got := told.With([]verify.Facts{fuller}).Outdates(told); got != c.outdates {
			t.Errorf("%s: outdates is %v", name, got)
		}
		if told.Outdates(provisional(fuller)) {
			t.Errorf("%s: a peer that was told too much has to start again", name)
		}
	}
}

func TestOnlyObjectionsOutliveAnOutdatedBrief(t *testing.T) {
	removed := func(tests ...string) verify.Facts {
		return factsOf("AC-1", verify.Finding{Kind: verify.Removed, Tests: tests})
	}
	told := provisional(removed("a"))
	for name, c := range map[string]struct {
		opinion check.Verdict
		allowed bool
		want    check.Verdict
	}{
		"approval is asked for again": {check.Pass, true, check.Pending},
		"an objection stands":         {check.Fail, true, check.Fail},
		"a refusal stands":            {check.Pass, false, check.Partial},
	} {
		now := ruled(told, c.allowed).With([]verify.Facts{removed("a", "b")})
		now.Opinions = map[string]Opinion{"AC-1": {Verdict: c.opinion}}
		now.KeepOnlyObjections(told)
		if _, kept := now.Opinions["AC-1"]; kept != (c.opinion != check.Pass) || now.Evidence()[0].Verdict != c.want {
			t.Errorf("%s: the opinion is kept: %v, and the verdict is %s", name, kept, now.Evidence()[0].Verdict)
		}
	}
}
