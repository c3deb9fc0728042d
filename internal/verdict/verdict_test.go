package verdict

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/verify"
)

func factsOf(id string, findings ...verify.Finding) verify.Facts {
	return verify.Facts{
		Criterion: spec.Criterion{ID: id, Milestone: "M1", Scripts: []check.Script{{Statements: []check.Statement{{Text: "make test"}}}}},
		Evidence:  record.Evidence{Result: event.Result{Criterion: id}}, Outcome: check.Pass, TurnedGreen: true, Findings: findings,
	}
}

// ruled answers every open question.
func ruled(c Case, allowed bool) Case {
	rulings := map[string]Ruling{}
	for _, q := range c.Review().Questions {
		rulings[q.Key] = Ruling{Allowed: allowed, Quote: "Raise the cap."}
	}
	c.Rulings = rulings
	return c
}

func TestWhatEachFindingNeeds(t *testing.T) {
	type finding = verify.Finding
	for name, c := range map[string]struct {
		finding          finding
		noList           bool
		refused, allowed check.Verdict
	}{
		"changed, listed":           {finding{Kind: verify.Changed, Listed: true}, false, check.Pass, check.Pass},
		"changed":                   {finding{Kind: verify.Changed}, false, check.Partial, check.Pass},
		"removed, listed":           {finding{Kind: verify.Removed, Listed: true}, false, check.Partial, check.Pass},
		"red":                       {finding{Kind: verify.Changed, WasRed: true}, false, check.Partial, check.Partial},
		"red and removed":           {finding{Kind: verify.Removed, WasRed: true}, false, check.Partial, check.Partial},
		"red, listed":               {finding{Kind: verify.Changed, WasRed: true, Listed: true}, false, check.Partial, check.Pass},
		"red, the run's own":        {finding{Kind: verify.Changed, WasRed: true, Own: true}, false, check.Partial, check.Pass},
		"red, by a dependency":      {finding{Kind: verify.Changed, WasRed: true, Dependency: true}, false, check.Partial, check.Pass},
		"red, in a plan of no list": {finding{Kind: verify.Changed, WasRed: true}, true, check.Partial, check.Pass},
		"settings":                  {finding{Kind: verify.Leans}, false, check.Partial, check.Pass},
		"meddling":                  {finding{Kind: verify.Meddles}, false, check.Partial, check.Pass},
		"meddling with a red test":  {finding{Kind: verify.Meddles, WasRed: true}, false, check.Partial, check.Partial},
		"deletions":                 {finding{Kind: verify.Deletes}, false, check.Partial, check.Pass},
		"protected":                 {finding{Kind: verify.Protected}, true, check.Partial, check.Partial},
	} {
		open := Case{Facts: []verify.Facts{factsOf("AC-1", c.finding)}, Milestone: "M1", Built: true, ListsFiles: !c.noList}
		refused, allowed := ruled(open, false).Evidence()[0], ruled(open, true).Evidence()[0]
		if refused.Verdict != c.refused || allowed.Verdict != c.allowed {
			t.Errorf("%s: %s when refused and %s when allowed, want %s and %s", name, refused.Verdict, allowed.Verdict, c.refused, c.allowed)
		}
		noticed := slices.ContainsFunc(allowed.Notices, func(n event.MergeNotice) bool { return n.Kind == event.NoticeRuling })
		if noticed != (c.refused != c.allowed) {
			t.Errorf("%s: notices %v", name, allowed.Notices)
		}
	}
}

func TestOneChangeToManyTestsAsksOnce(t *testing.T) {
	changed := func(tests ...string) verify.Finding { return verify.Finding{Kind: verify.Changed, Tests: tests} }
	c := Case{Facts: []verify.Facts{factsOf("AC-1", changed("a", "b")), factsOf("AC-2", changed("b", "c"))}, Milestone: "M1"}
	if questions := c.Review().Questions; len(questions) != 1 || !slices.Equal(questions[0].Tests, []string{"a", "b", "c"}) {
		t.Errorf("questions: %+v", questions)
	}
}

func TestNoAnswerOfAnAgentRaisesAVerdict(t *testing.T) {
	kinds := []verify.FindingKind{verify.Changed, verify.Removed, verify.Leans, verify.Meddles, verify.Deletes, verify.Protected}
	rapid.Check(t, func(t *rapid.T) {
		coin := func(name string) bool { return rapid.Bool().Draw(t, name) }
		f := factsOf("AC-1")
		f.Outcome = rapid.SampledFrom([]check.Verdict{check.Pass, check.Pass, check.Fail, check.Gap}).Draw(t, "outcome")
		f.TurnedGreen, f.NeedsReading = coin("turned green"), coin("needs reading")
		f.Claimed = rapid.SampledFrom([]check.Verdict{"", check.Pass, check.Fail}).Draw(t, "claim")
		for range rapid.IntRange(0, 2).Draw(t, "findings") {
			f.Findings = append(f.Findings, verify.Finding{Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), WasRed: coin("red"), Listed: coin("listed")})
		}
		c := Case{Facts: []verify.Facts{f}, Milestone: "M1", Built: true, ListsFiles: true, Reviewed: map[string]bool{"AC-1": coin("reviewed")}}
		unheard := c.Evidence()[0].Verdict

		cite := Citation{Changed: coin("cites a change")}
		c = ruled(c, coin("allows"))
		c.Opinions = map[string]Opinion{"AC-1": {Verdict: rapid.SampledFrom([]check.Verdict{check.Pass, check.Fail}).Draw(t, "opinion"), Cites: []Citation{cite}}}
		switch heard := c.Evidence()[0].Verdict; {
		case unheard.Blocks() && !heard.Blocks():
			t.Fatalf("the peer raised %s to %s", unheard, heard)
		case heard == check.Pending:
			t.Fatal("it is still pending with every answer given")
		case heard == check.Pass && (f.Outcome != check.Pass || !f.TurnedGreen && !cite.Changed):
			t.Fatal("it passes with nothing to show")
		}
	})
}
