package role

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/spec"
	"lead/internal/spec/prose"
)

func TestTheReplyIsTheLastObject(t *testing.T) {
	for output, want := range map[string]Status{
		`{"status": "done"}`: Done,
		"Here it is:\n```json\n{\n  \"status\": \"Blocked\"\n}\n```\nGood luck {friend}.": Blocked,
		`{"status": "done"} then {"status": "blocked", "summary": "a } b"}`:               Blocked,
		`{"status": "blocked"} For now it returns {} or {"items": []}.`:                   Blocked,
		`{"Status": "blocked"}`: Blocked,
		"{\"status\": \"blocked\", \"summary\": \"a\nb\"} I mean: {\"status\": \"done\"}": Done,
		`{"status": "done"} It logs {'status': 'ok'} and {"job": {"status": "queued"}}.`:  Done,
		`func f() { "oops {"status": "done", "claims": [{"criterion": "AC-1"}]}`:          Done,
		strings.Repeat(`{"a":`, 200_000) + "\n" + `] {"status": "done"}`:                  Done,
	} {
		var reply AuthorReply
		if err := Parse(output, &reply); err != nil || reply.Status != want {
			t.Errorf("%.60q: got %q, %v; want %q", output, reply.Status, err, want)
		}
	}
}

func TestUnusableRepliesSayWhy(t *testing.T) {
	for _, c := range []struct {
		output string
		reply  Reply
		want   string
	}{
		{"All good.", &PeerReply{}, "no JSON object"},
		{`{"verdicts": [{"criterion": "AC-1", "verdict": "PASS"}`, &PeerReply{}, "not one valid JSON object"},
		{"{\"status\": \"blocked\", \"summary\": \"a\nb\"}", &AuthorReply{}, "not one valid JSON object"},
		{"{\"summary\": \"a\nb\", \"status\": \"done\"}", &AuthorReply{}, "not one valid JSON object"},
		{`{"status": "done"} On second thought: {"status": "blocked",}`, &AuthorReply{}, "not one valid JSON object"},
		{`{"status": "blocked", "summary": "it prints {"status": "done"} too early"}`, &AuthorReply{}, "not one valid JSON object"},
		{`{'status': 'blocked'}`, &AuthorReply{}, "not one valid JSON object"},
		{`{"reply": {"status": "blocked"}}`, &AuthorReply{}, "not one valid JSON object"},
		{`It now returns {status: 200} or {}.`, &AuthorReply{}, "no JSON object"},
		{`{"verdicts": "PASS"}`, &PeerReply{}, `"verdicts" must not be a JSON string`},
		{`{"verdicts": [{"criterion": "AC-1", "verdict": "DEBT"}]}`, &PeerReply{}, "not PASS, PARTIAL or FAIL"},
		{`{"scores": {"functionality": 9, "security": 1, "craft": 1, "consistency": 1}}`, &AuditorReply{}, "from 0 to 1"},
	} {
		if err := Parse(c.output, c.reply); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.output, err, c.want)
		}
	}
}

func TestAReplyIsFoundAfterAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		noise := rapid.StringOf(rapid.RuneFrom([]rune("{}[]\":, \nax1\\"))).Draw(t, "noise")
		var reply AuthorReply
		if err := Parse(noise+".\n"+`{"status": "blocked"}`, &reply); err != nil || reply.Status != Blocked {
			t.Fatalf("got %q, %v", reply.Status, err)
		}
	})
}

func TestPromptsHoldAllThatTheyAreGiven(t *testing.T) {
	script, err := prose.Parse("grep -c needle haystack # at least 2")
	if err != nil {
		t.Fatal(err)
	}
	milestone := spec.Milestone{ID: "M2", Title: "title", Text: "prose", Files: []string{"one.go"}}
	criterion := spec.Criterion{ID: "AC-1", Text: "demand", Scripts: []check.Script{script}, Unread: []string{"uncovered"}, Manual: true}
	criteria := []spec.Criterion{criterion}
	change := Change{Diff: "```\n+added", Files: []string{"cut.go"}}
	for _, c := range []struct {
		prompt string
		want   string
	}{
		{Prompt(AuthorBrief{
			Folds: []string{"foldline"}, FoldsLeftOut: 7, Handoffs: []Handoff{{"M1", "handed"}}, Recon: "scouted", Milestone: milestone, Criteria: criteria,
			Gates: []string{"linter"}, Rejection: "rejected", Findings: []event.Result{{Reason: "why", Claimed: "boast", Seen: "truth"}}, Broken: criteria, Note: "hint",
		}), "foldline 7 handed scouted prose one.go demand needle requires uncovered person linter rejected why boast truth again hint"},
		{Prompt(AuthorBrief{Conflicts: []string{"clash.go"}}), "clash.go"},
		{Prompt(AuthorBrief{Resumed: true}), "interrupted"},
		{Prompt(PeerBrief{Milestone: milestone, Summary: "summed", Cut: "stalled", Judges: []string{"judged"}, Cautions: []string{"wary"}, Change: change, Cases: []Case{
			{Criterion: criterion, Inspect: true, Guard: true, Output: "printed", Claimed: "boast", Notes: []string{"noted"}, Objection: "doubt"}, {Read: true},
		}}), "summed stalled judged ````diff cut.go cite proposed printed boast noted doubt settle wary"},
		{Prompt(PeerBrief{NeedsChangedLine: true, Messages: []string{"wished"}, Handoff: "handed", Defects: "buggy", Questions: []Question{
			{ID: "Q1", Fact: "found", Ask: "asked", OldTests: "was", Failure: "fails", Diff: "patched"}, {HeldOut: "hidden", Failure: "red", Tested: &criterion},
		}}), "alters wished handed buggy Q1 found asked was fails patched hidden red demand"},
		{Prompt(ExaminerBrief{[]spec.Milestone{milestone}, criteria, []string{"revised"}}), "demand needle prose revised"},
		{Prompt(BinderBrief{criteria, []spec.Milestone{milestone}, []string{"AC-stray"}}), "demand needle prose AC-stray"},
		{Prompt(ScoutBrief{"query", []Signal{{"sign", "sense"}}, "area", "focus"}), "query sign sense area focus"},
		{Prompt(PlannerBrief{Goal: "aim", ID: "SPEC-A-001", Folder: "home", Today: "now", Recon: "scouted", Defects: []string{"flaw"}}), "aim SPEC-A-001 home now scouted flaw"},
		{Prompt(AuditorBrief{[]string{"holds"}, []string{"revised"}, change}), "holds revised +added cut.go"},
		{Repair("babble", errors.New("senseless")), "babble senseless"},
		{Takeover([]string{"edited"}, "farewell"), "edited farewell"},
	} {
		for word := range strings.FieldsSeq(c.want) {
			if !strings.Contains(c.prompt, word) {
				t.Errorf("%q is missing from:\n%s", word, c.prompt)
			}
		}
	}
}

func TestAMilestoneThatIsCutSaysWhereToReadItWhole(t *testing.T) {
	for size, named := range map[int]bool{100: false, 30_000: true} {
		m := spec.Milestone{ID: "M1", Text: strings.Repeat("x", size), At: spec.Pos{File: "plan.md", Line: 7}}
		for _, brief := range []Brief{AuthorBrief{Milestone: m}, PeerBrief{Milestone: m}} {
			if got := strings.Contains(Prompt(brief), "read it whole from plan.md:7"); got != named {
				t.Errorf("the %s is sent to a text of %d bytes: %t", brief.Role(), size, got)
			}
		}
	}
}

func TestRulesHoldTheProjectsGuideButNotMoAIsOrchestrator(t *testing.T) {
	project := ReadProject(fstest.MapFS{
		"CLAUDE.md":                      {Data: []byte("# MoAI Execution Directive\nAlways delegate.")},
		"AGENTS.md":                      {Data: []byte("\ufeffUse tabs.\r\n")},
		".claude/rules/moai/core.md":     {Data: []byte("Always delegate.")},
		".claude/skills/deploy/SKILL.md": {Data: []byte("---\ndescription: >\n  How we ship\n---\nLong body.")},
	}, &spec.Spec{ID: "SPEC-A-001", Summary: "The goal.", Files: []string{"spec.md"}})
	for _, r := range []event.Role{event.Author, event.Peer, event.Scout, event.Binder, event.Examiner, event.Planner, event.Auditor} {
		rules := Rules(r, project)
		for want, present := range map[string]bool{
			"Use tabs.": true, ".claude/skills/deploy/SKILL.md: How we ship": true, "The goal.": true, "Always delegate": false, "Long body": false,
		} {
			if strings.Contains(rules, want) != present {
				t.Errorf("%s: %q present is not %v in:\n%s", r, want, present, rules)
			}
		}
	}
}

func TestGuidesBringTheFilesThatTheyImport(t *testing.T) {
	rules := Rules(event.Author, ReadProject(fstest.MapFS{
		"CLAUDE.md":          {Data: []byte("See @docs/style.md, and mail a@notes.md.\r\n@.env @.git/config @../up.md\n`@notes.md`\n```\n@notes.md\n```\n")},
		"docs/style.md":      {Data: []byte("Use tabs. @deep/names.md @../CLAUDE.md")},
		"docs/deep/names.md": {Data: []byte("Short names. @../style.md")},
		"notes.md":           {Data: []byte("unwanted")},
		".env":               {Data: []byte("unwanted")},
		".git/config":        {Data: []byte("unwanted")},
	}, &spec.Spec{Constraints: "No cgo.", Requirements: "It shall add."}))
	for want, times := range map[string]int{"Use tabs.": 1, "Short names.": 1, "and mail": 1, "unwanted": 0, "No cgo.": 1, "It shall add.": 1} {
		if got := strings.Count(rules, want); got != times {
			t.Errorf("%q is there %d times in:\n%s", want, got, rules)
		}
	}
}

func TestALongFileDoesNotCrowdOutTheRestOfADiff(t *testing.T) {
	part := func(name string, lines int) string {
		return "diff --git a/" + name + " b/" + name + "\n" + strings.Repeat("+in "+name+"\n", lines)
	}
	shown := fit(part("a.gen", 20_000) + part("cart_test.go", 300) + part("z.gen", 20_000))
	if len(shown) > diffShown+200 {
		t.Errorf("%d bytes are shown", len(shown))
	}
	if got := Unseen(part("cart_test.go", 300)+part("other_test.go", 1), shown); got != part("other_test.go", 1) {
		t.Errorf("unseen: %.200q", got)
	}
}
