package record

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/event"
)

func edited(t interface{ Fatal(...any) }, source string, change func(*document)) string {
	d, err := parseDocument([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	change(d)
	data, err := d.bytes()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func passed(milestone string) event.Folded {
	return event.Folded{Milestone: milestone, Results: []event.Result{{Criterion: "AC-1", Verdict: check.Pass}}}
}

func TestFoldLineFindsItsPlace(t *testing.T) {
	expand := strings.NewReplacer("E2", "## §E.2 Run-phase Evidence", "NEW", FoldLine(passed("M2"), "s1"), "OLD", FoldLine(passed("M1"), "s1")).Replace
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for before, after := range map[string]string{
		"# P":                                    "# P\n\nE2\n\nNEW\n",
		"\uFEFFE2\r\n\r\n_todo_\r\n\r\n## F":     "\uFEFFE2\r\n\r\n_todo_\r\n\r\nNEW\r\n\r\n## F",
		"E2\n## F\n":                             "E2\n\nNEW\n\n## F\n",
		"E2\n| a |\n\n---\n\n## F\n":             "E2\n| a |\n\nNEW\n\n---\n\n## F\n",
		"E2\n\nOLD\n\nnotes\n":                   "E2\n\nOLD\nNEW\n\nnotes\n",
		"E2\n\nOLD":                              "E2\n\nOLD\nNEW\n",
		"E2\n\nE2\n":                             "E2\n\nNEW\n\nE2\n",
		"````\n```\nE2\n````\n":                  "````\n```\nE2\n````\n\nE2\n\nNEW\n",
		"<!--\nE2\n-->\n":                        "<!--\nE2\n-->\n\nE2\n\nNEW\n",
		"E2\n```sh\n# comment\n```\n## F\n":      "E2\n```sh\n# comment\n```\n\nNEW\n\n## F\n",
		"## §E.2 Sync-phase Signal\n":            "## §E.2 Sync-phase Signal\n\nE2\n\nNEW\n",
		"### §e.2 실행 증거\n## §E.21 x\n":           "### §e.2 실행 증거\n\nNEW\n\n## §E.21 x\n",
		"## §E.2 RUN-PHASE EVIDENCE (post-sync)": "## §E.2 RUN-PHASE EVIDENCE (post-sync)\n\nNEW\n",
	} {
		put := func(d *document) { d.putLine(foldLine("s1", passed("M2"))) }
		if got := edited(t, expand(before), put); got != expand(after) {
			t.Errorf("%q:\n got %q\nwant %q", before, got, expand(after))
		}
		wide, _ := utf16.String(expand(before))
		if want, _ := utf16.String(expand(after)); edited(t, wide, put) != want {
			t.Errorf("%q comes out differently in UTF-16", before)
		}
	}
}

func TestEditsOnlyAddAndNeverDouble(t *testing.T) {
	pieces := []string{
		"", "", "text", "\xff한글", "---", "a: b", "```", "~~~", "````md", "<!--", "-->", "# Title", "| a | b |", "Decision: mine",
		"## §E.2 Run-phase Evidence", "## §F Phase 4 Mode Selection", "### Part", FoldLine(passed("M1"), "s0"),
	}
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "lines")
		before := strings.Join(lines, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol"))
		write := func(source string) string {
			source = edited(t, source, func(d *document) { d.putMode(ModeSelection{Mode: "serial"}) })
			return edited(t, source, func(d *document) { d.putLine(foldLine("s1", passed("M1"))) })
		}
		after := write(before)
		rest := after
		for line := range strings.Lines(before) {
			var found bool
			if _, rest, found = strings.Cut(rest, line); !found {
				t.Fatalf("%q was lost from %q", line, after)
			}
		}
		if again := write(after); again != after {
			t.Fatalf("a second time, %q became %q", after, again)
		}
	})
}

func TestModeDecisionIsReplacedOnResume(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.write(progressMD, "## §F Phase 4 Mode Selection\r\n\r\n_pending_\r\n")
	f.must(f.rec.WriteMode(ModeSelection{"serial", true, config.Autopilot, 6, 12, 3, 2}))
	f.wantIn(progressMD, "Selection\r\n\r\nDecision: serial (manager-lead)\r\n", "6 milestones, 12 files, 3 domains")
	f.must(f.rec.WriteMode(ModeSelection{"serial", false, config.Loop, 2, 1, 1, 1}))
	want := "## §F Phase 4 Mode Selection\r\n\r\nDecision: serial\r\nCounted by the lead: 2 milestones, 1 file, 1 domain\r\nSettings: --mode loop, 1 writer at a time\r\n\r\n_pending_\r\n"
	if got := f.read(progressMD); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSignalComesBeforePlaceholdersAndReplacesItself(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.write(progressMD, "## §E.3 Run-phase Audit-Ready Signal\nrun_status: pending\n")
	f.must(f.rec.WriteSignal(Signal{Run, []Field{{"run_status", "blocked"}, {"ac_fail_count", "1"}}}))
	f.must(f.rec.WriteSignal(Signal{Run, []Field{{"run_status", "audit-ready\nstatus: done"}}}))
	if err := f.rec.WriteSignal(Signal{Run, []Field{{"status", "done"}}}); err == nil {
		t.Error("a bare status key was accepted")
	}
	want := "## §E.3 Run-phase Audit-Ready Signal\n\n```yaml\n# written by lead\nrun_status: audit-ready status: done\n```\n\nrun_status: pending\n"
	if got := f.read(progressMD); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStatusChangesOnlyItsTwoValues(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const name = ".moai/specs/SPEC-A-001/spec.md"
	for before, after := range map[string]string{
		"\uFEFF---\r\nstatus: draft # new\r\nupdated: \"2020-01-01\"\r\n---\r\nstatus: draft": "\uFEFF---\r\nstatus: completed # new\r\nupdated: \"TODAY\"\r\n---\r\nstatus: draft",
		"---\nsub:\n  status: x\nStatus:\n---\n":                                              "---\nsub:\n  status: x\nStatus: completed\n---\n",
		"---\nstatus: completed\nupdated: 2020-01-01\n---\n":                                  "---\nstatus: completed\nupdated: 2020-01-01\n---\n",
		"# No front matter\nstatus: draft\n":                                                  "# No front matter\nstatus: draft\n",
	} {
		f.write(name, before)
		day := time.Now().Format(time.DateOnly)
		f.must(f.rec.SetStatus(Completed))
		if got := strings.NewReplacer(day, "TODAY", time.Now().Format(time.DateOnly), "TODAY").Replace(f.read(name)); got != after {
			t.Errorf("got %q, want %q", got, after)
		}
	}
}
