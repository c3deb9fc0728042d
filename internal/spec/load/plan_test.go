package load_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/spec/view"
)

// readPlan reads a single plan, in which ~ stands for a backtick.
func readPlan(t *testing.T, markdown string) *spec.Spec {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "p.md"), []byte(strings.ReplaceAll(markdown, "~", "`")), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := load.Spec(root, "p.md")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// digestOfPlan gives each criterion with its milestone and commands, and then what was not used.
func digestOfPlan(s *spec.Spec) string {
	var parts []string
	for _, c := range s.Criteria {
		part := c.Milestone + "/" + c.ID
		for _, script := range c.Scripts {
			part += "[" + strings.TrimSpace(script.Source) + "]"
		}
		parts = append(parts, part)
	}
	for _, u := range s.Unused {
		parts = append(parts, fmt.Sprintf("%s@%d", u.Kind, u.At.Line))
	}
	if len(s.Unclear) > 0 {
		parts = append(parts, "doubtful")
	}
	return strings.Join(parts, " ")
}

func TestAPlanIsReadOrItsPartsAreAccountedFor(t *testing.T) {
	for name, c := range map[string]struct{ plan, want string }{
		"a bare checklist":             {"- [ ] Pack\n  - [ ] Fold\n  Verify: ~test -f box~\n- [x] Ship\n", "M1/TASK-1[test -f box] M2/TASK-2"},
		"a checklist in groups":        {"# T\n## Box\n- [ ] Pack\n- [ ] Seal\n## Post\n- [ ] Ship\n", "M1/TASK-1 M2/TASK-2"},
		"a checklist that is an aside": {"# T\n## Design\nThe parcel service gets a queue and two workers.\n## Later\n- [ ] Ship\n", "M1/TASK-1 doubtful"},
		"tasks under a summary": {
			"# T\n## Milestones\n| Id | What |\n|-|-|\n| M1 | Most |\n| M2 | Rest |\n## Work\n### Task 1: A\n### Task 2: B\n### Task 3: C\n",
			"M1/TASK-1 M2/TASK-2 M3/TASK-3",
		},
		"a review that cites criteria":    {"# Review\n## Correctness\n- AC1: met\n## Quality\nFair.\n## Verdict\nApproved.\n", "M1/AC1 doubtful"},
		"a chapter on validation":         {"### Task 1: A\nPack.\n## Input validation\n- Sizes are whole numbers\n## Done\n- AC-1: It ships\n", "M1/AC-1 section@3"},
		"a note about a listed criterion": {"# T\n## Acceptance Criteria\n1. Packs\n2. Ships\n## Notes\n- AC2: the old van will do\n", "M1/AC-1 M1/AC-2"},
		"stacked labels":                  {"### Task 1: A\nPack.\n**Verify:** ~test -f box~\n**Note:** not ~git status~\n", "M1/TASK-1[test -f box]"},
		"a task's check beside AC ids":    {"### Task 1: A\nVerify: ~test -f box~\n\n## Done\n- AC-1: It ships\n", "M1/AC-1 M1/TASK-1[test -f box]"},
		"verification, last": {
			"### Step 1: A\n### Step 2: B\n## Verification\n1. Run ~go test ./box~\n2. Run ~npm run dev~\n3. Run ~curl localhost:80/box~\n",
			"M1/TASK-1 M2/TASK-2 M2/VERIFICATION[go test ./box]",
		},
		"verification with a number":    {"# T\n## 1. Edit ~a.go~\n## 2. Verification\n~~~sh\nsh probe.sh\n~~~\n", "M1/TASK-1 M1/VERIFICATION[sh probe.sh]"},
		"a phase's own verification":    {"## Phase 1: A\n#### Automated Verification:\n- [ ] It builds: ~go vet ./...~\n", "M1/TASK-1[go vet ./...]"},
		"a feature called verification": {"### Task 1: A\n## Email verification\n~~~sh\nsh mail.sh\n~~~\n", "M1/TASK-1 shell fence@4"},
		"a step that takes things down": {"# T\n### AC-1 Clean\nWhen ~docker compose down --volumes~ runs, Then it exits 0\n", "M1/AC-1"},
		"a setting":                     {"# T\n### AC-1 Order\nWhen ~sort = [{ by = \"size\" }]~ applies, Then the list is new\n", "M1/AC-1"},
		"a note about validation":       {"### Task 1: A\n## How input validation works\n- ~go run ./x --all~\n", "M1/TASK-1 section@2 command@3"},
		"a stray checkbox":              {"### Task 1: A\n## Release\n- [ ] Tag it\n", "M1/TASK-1 checkbox@3"},
		"numbered chapters":             {"# T\n## 1. Goal\nShip ~a.go~.\n## 2. Do not\nTouch ~b.go~.\n", "M1/TASK-1 M2/TASK-2 doubtful"},
		"steps numbered twice":          {"# T\n## Box\n### Step 1: Pack\n## Post\n### Step 1: Ship\n", "M1/TASK-1 doubtful"},
		"a task with the number 0":      {"### Task 0: A\n## Release\n- [ ] Tag it\n", "M0/TASK-0 checkbox@3"},
		"a check outside the tasks":     {"### Task 1: A\nRun ~go vet ./...~\n## Gate\nBoth ~go vet ./...~ and ~make test~, after ~git add -A~.\n", "M1/TASK-1[go vet ./...] command@4"},
		"criteria of another family":    {"### Task 1: A\n## 边界\n- **EC-1**: It is empty\n- **Given** a van, **Then** it fits\n", "M1/TASK-1 numbered item@3 scenario@4"},
		"a section among the tasks":     {"# T\n## Step 1: A\n## Database\nAdd a table.\n## Step 2: B\n## Risks\nFew.\n", "M1/TASK-1 M2/TASK-2 section@3"},
		"a series that goes on":         {"# T\n## Primary goal: A\n## Secondary goal: B\n## Tenth goal: C\nShip.\n", "M1/TASK-1 M2/TASK-2 doubtful"},
		"a chapter without tasks":       {"# T\n## Thema 1: Box\n### Step 1: A\n### Step 2: B\n## Thema 2: Post\n1. Ship\n", "M1/TASK-1 M2/TASK-2 section@5 doubtful"},
		"a closing word on a phase":     {"# T\n## Task 7.1: A\n## Task 7.2: B\n## Phase 7 is done when\nIt ships.\n", "M7.1/TASK-7.1 M7.2/TASK-7.2 task@4"},
		"the criteria of a later ticket": {
			"# T\n## Fix\n" + strings.Repeat("Pack the box. ", 9) + "\n## Later\n### Name\n### Why\n### Acceptance criteria\n- Ships\n### Cost\n", "M1/AC-1 doubtful",
		},
		"a check after a formatter":       {"### Task 1: A\nVerify: ~make fmt~ and ~make lint~\n", "M1/TASK-1[make lint]"},
		"a task's check that is not run":  {"### Task 1: A\nBuild it:\n~~~sh\nmkdir out\nnpm run build\n~~~\n", "M1/TASK-1 command@4"},
		"a file in a list of rules":       {"# T\n## Validation rules\n1. A name is in ~box.toml~\n", "M1/VALIDATION doubtful"},
		"output inside a fence":           {"### AC-1 Files\n~~~sh\nls out\n├── a.js\n~~~\n", "M1/AC-1"},
		"chapters that end in checkboxes": {"# T\n## 1. 目标\n" + strings.Repeat("Ship it. ", 9) + "\n- [ ] Agreed\n", "M1/TASK-1 doubtful"},
		"a check by any program":          {"### Task 1: A\n**验证**: ~bun run build~, then ~bun install~\n", "M1/TASK-1 command@2"},
		"numbered notes after a story":    {"# T\n## Acceptance Criteria\n1. Packs\n## Tasks\n- [ ] Pack\n## Review\n### 1. Slow\nYes.\n### 2. Old\nYes.\n", "M1/AC-1"},
		"a blank in the verification":     {"### Task 1: A\n## Verification\n~~~sh\nexport URL='ws://…'\nsh probe.sh\n~~~\n", "M1/TASK-1 M1/VERIFICATION"},
		"tasks that are a footnote":       {"# T\n## Log\n" + strings.Repeat("It shipped. ", 50) + "\n## Task 1: A\n- [ ] Pack\n", "M1/TASK-1 doubtful"},
		"a long introduction":             {"# T\n## Log\n" + strings.Repeat("It shipped. ", 99) + "\n## Task 1: A\nVerify: ~test -f a~\n", "M1/TASK-1[test -f a]"},
		"quoted output":                   {"### Task 1: A\n- [ ] Run ~cargo test box~ and see ~test result: ok. 2 passed~\n", "M1/TASK-1[cargo test box]"},
		"a step that cleans up":           {"### Task 1: A\nRun: ~rm -rf build/~\n", "M1/TASK-1"},
		"a deployment in the verification": {
			"### Task 1: A\n## Verification\n- ~npx vercel~\n- ~npm run sync:env~\n- ~npm run sync:check~\n- ~node probe.js~\n",
			"M1/TASK-1 M1/VERIFICATION[npm run sync:check][node probe.js]",
		},
		"a template's title":             {"<task>Pack</task>\n\n# Phase 3 Summary\nWhat was done.\n", "M3/TASK-3 doubtful"},
		"an address without quotes":      {"### Task 1: A\n## Verification\n- ~curl http://shop/find?q=a&as=json~ returns JSON\n", "M1/TASK-1 M1/VERIFICATION"},
		"a series that introduces tasks": {"# T\n## Проблема 1: Box\nOpen.\n## Step 1: A\n## Step 2: B\n## Проблема 2: Post\nLate.\n", "M1/TASK-1 M2/TASK-2 doubtful"},
		"a reviewer's command":           {"# T\n## Acceptance Criteria\n1. Opens\n## Review\n- AC1: ~python main.py~ shows the window\n", "M1/AC-1 command@5"},
		"an item that opens like a step": {"# T\n## 마일스톤\n1. **폼**\n2. **3단계 폼**\n## AC-1 Opens\n", "M1/AC-1"},
		"a lone later phase":             {"# T\n## Gaps\nThe box is open, and the van is late.\n## Phase 3: A\nPack.\n", "M3/TASK-3 doubtful"},
		"a scenario in Chinese":          {"### Task 1: A\n## 故事\n1. **假設** 有箱，**當** 寄出，**那麼** 送達\n", "M1/TASK-1 scenario@3"},
		"formatters": {
			"### Task 1: A\n## Verification\n- ~cargo fmt && cargo clippy~\n- ~pnpm lint:fix~\n- ~cargo fmt --check~\n- ~make fmt && git diff --exit-code~\n- ~go test -run format .~\n",
			"M1/TASK-1 M1/VERIFICATION[cargo fmt --check][make fmt && git diff --exit-code][go test -run format .]",
		},
		"a step that is no test":      {"### Task 1: A\nRun: ~dotnet add tests/Box package Tape~\n", "M1/TASK-1 command@2"},
		"a test of work half done":    {"### Task 1: A\nRun: ~go vet ./tests~\n\nExpected: errors in the callers\n", "M1/TASK-1 command@2"},
		"a test that may be skipped":  {"### Task 1: A\n- Run ~go test ./box~ (if there is none, run ~go test ./van~)\n", "M1/TASK-1 command@2 command@2"},
		"one command or another":      {"### Task 1: A\nVerify: ~go test ./box~ or ~go test ./van~\n", "M1/TASK-1[go test ./box] command@2"},
		"a path on a Windows machine": {"### Task 1: A\nVerify: ~cd C:\\Users\\ada\\shop && pytest~\n", "M1/TASK-1"},
		"another machine":             {"### Task 1: A\nVerify: ~ssh shop test -f box~\n", "M1/TASK-1"},
		"a request to no server":      {"### Task 1: A\nVerify: ~curl -f localhost:80/box~\n", "M1/TASK-1"},
		"a milestone in the title":    {"# M2 — Boxes\n## Task 1: A\nPack.\n## Task 2: B\nShip.\n", "M1/TASK-1 M2/TASK-2"},
		"a lone heading in a report":  {"# T\n## Verdict\n" + strings.Repeat("It is sound. ", 9) + "\n## Wave 1 readiness\nIt may begin.\n", "M1/TASK-1 doubtful"},
		"suites after the tasks":      {"### Task 1: A\n### Task 2: B\n## Validation\n- ~make test~\n", "M1/TASK-1[make test] M2/TASK-2[make test]"},
		"the last task's test after the tasks": {
			"### Task 1: A\n### Task 2: B\n## Validation\n- ~make test~\n- ~go test -run TestB .~\n", "M1/TASK-1 M2/TASK-2 M2/VERIFICATION[make test][go test -run TestB .]",
		},
		"a fence within a fence": {
			"### Task 1: A\n~~~markdown\n## Task 9: Sample\n~~~sh\nls\n~~~\n~~~\n### Task 2: B\n~~~go\nship()\n~~~\n", "M1/TASK-1 M2/TASK-2",
		},
		"a fence that is left open":             {"### Task 1: A\n~~~go\npack()\n~~~go\nseal()\n~~~\n### Task 2: B\n", "M1/TASK-1 M2/TASK-2"},
		"fences that do not pair up":            {"### Task 1: A\n~~~text\n~~~\nSample\n~~~\n### Task 2: B\n~~~\n### Task 3: C\n", "M1/TASK-1 M3/TASK-3 task@6"},
		"a command in a bare fence":             {"### Task 1: A\nTry it:\n~~~\npytest -q box\n~~~\n", "M1/TASK-1 command@4"},
		"numbered notes before a story's tasks": {"# T\n## Acceptance Criteria\n1. Packs\n## Changes\n### 1. Box\nYes.\n### 2. Van\nYes.\n## Tasks\n- [ ] Pack\n", "M1/AC-1"},
		"a tool for a person to watch":          {"### Task 1: A\n## Verification\n- ~npx inspector box.js~ → the tools appear\n", "M1/TASK-1 M1/VERIFICATION"},
		"a blank in a setting":                  {"### Task 1: A\nVerify: ~DB_URL=... cargo test~\n", "M1/TASK-1"},
		"the product, started by hand":          {"### Task 1: A\n## Verification\n- ~python main.py~ opens the window\n- ~python main.py --count~\n", "M1/TASK-1 M1/VERIFICATION[python main.py --count]"},
		"a fence for the writer's shell":        {"### Task 1: A\n## Verification\n~~~sh\nsource venv/bin/activate\npytest\n~~~\n", "M1/TASK-1 M1/VERIFICATION"},
		"a task's look at the commits":          {"### Task 1: A\nVerify: ~git log --oneline -3~ shows three commits\n", "M1/TASK-1"},
		"tasks in the frontmatter":              {"---\ntodos:\n  - id: a\n  - id: b\n---\n## Step 1: A\n", "M1/TASK-1 task@3 task@4 doubtful"},
	} {
		if got := digestOfPlan(readPlan(t, c.plan)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOfACommandThatIsRunTwiceTheLaterResultCounts(t *testing.T) {
	s := readPlan(t, "### Task 1: A\nRun: ~go test ./box~\nExpected: Build error\n\nWrite it.\n\nRun: ~go test ./box~\nExpected: PASS\n")
	equal(t, each(s.Criteria[0].Scripts, func(script check.Script) string { return fmt.Sprint(script.Line) }), "7")
}

func TestAFencedStepCountsIfItIsATestThatIsToPass(t *testing.T) {
	step := func(command, expected string) string {
		return "Run:\n\n~~~bash\n" + command + "\n~~~\n\nExpected: " + expected + "\n\n"
	}
	s := readPlan(t, "### Task 1: A\n"+step("pytest box", "FAIL")+step("pytest box -q", "PASS.")+step("pytest crate", "~ImportError~")+
		step("./deploy", "PASS")+step("pytest net", "PASS where a broker runs, and skipped elsewhere"))
	equal(t, each(s.Criteria[0].Scripts, func(script check.Script) string { return fmt.Sprint(script.Line, " ", script.Source) }), "13 pytest box -q")
}

func TestChecklistsOfOneTitleAreNamedByTheHeadingsAboveThem(t *testing.T) {
	s := readPlan(t, "# T\n## 箱\n### 作業\n- [ ] Pack the box\n### 基準\nFull.\n## 郵便\n### 作業\n- [ ] Ship the box\n")
	equal(t, each(s.Milestones, func(m spec.Milestone) string { return fmt.Sprint(m.Title, strings.Contains(m.Text, "Full.")) }), "箱true ; 郵便false")
}

func TestWhatIsStruckOutOrOnlyRetoldIsListed(t *testing.T) {
	equal(t, digestOfPlan(files{"p.md": "- [ ] ~~Pack~~\n- [ ] Ship the box to the depot\n"}.read(t, "p.md")), "M1/TASK-1 checkbox@1")
	retold := moai("### M1 — Pack\n", "# Cart\n## Scenario 1: It packs\nThe box is full.\n")
	retold[specFolder+"spec.md"] = "# Cart\n- AC-1: It ships\n"
	equal(t, digestOfPlan(retold.read(t, specID)), "M1/AC-1 section@2")
}

func TestWhatBindsAllTasksIsKeptWhateverItsHeading(t *testing.T) {
	s := readPlan(t, "# T\n**Goal:** ship parcels.\n\n## Background\n"+strings.Repeat("The firm is old.\n\n", 900)+
		"## 注意\nNo tape.\n## Assumptions\n- Vans exist\n## Open questions\n1. Which van?\n### Task 1: A\nPack.\n")
	if got := fmt.Sprint(s.Goal, s.Assumptions, s.Questions); got != "ship parcels.[Vans exist] [Which van?]" {
		t.Errorf("the user is asked to approve %q", got)
	}
	if !strings.Contains(s.Constraints, "No tape.") || strings.Contains(s.Constraints, "Pack.") {
		t.Errorf("the constraints are %.200q", s.Constraints)
	}
}

func TestAScenariosActionIsNotRunAndCriteriaInProseAreListed(t *testing.T) {
	s := files{
		"openspec/changes/o/tasks.md":        "## 1. Box\n- [ ] 1.1 Pack\n## Success Criteria\nIt is light.\n",
		"openspec/changes/o/specs/c/spec.md": "### Requirement: Box\n#### Scenario: Sizes\n- **WHEN** it runs ´bash -c 'source sizes.sh && sizes list'´\n- **THEN** a table is made\n",
	}.read(t, "o")
	equal(t, digestOfPlan(s), "M1/c-1.1 section@3")
	equal(t, len(s.Criteria[0].Omitted), 1)
}

func TestAStepInAFenceRunsButIsNamed(t *testing.T) {
	s := moai("### M1 — Pack\n", "### AC-1 — It recovers\n```bash\ndocker stop db\ngo test ./box\n```\n").read(t, specID)
	equal(t, len(s.Criteria[0].Scripts[0].Statements), 2)
	equal(t, each(s.Warnings, func(d spec.Doubt) string { return fmt.Sprint(d.At.Line, " ", d.Text[:16]) }), "3 `docker stop db`")
}

func TestVerificationThatNeedsTheWritersMachineIsLeftToTheBinder(t *testing.T) {
	for _, command := range []string{"pnpm prisma studio", "docker logs shop-1", "git log --oneline", "git diff -- box", "/home/ada/venv/bin/python -m pytest"} {
		s := readPlan(t, "### Task 1: A\nPack.\n## Verification\n1. Verify with ~"+command+"~ that it prints ~Box~.\n")
		if last := s.Criteria[len(s.Criteria)-1]; len(last.Scripts) > 0 {
			t.Errorf("%s is run", command)
		}
	}
}

func TestALaterMentionOfASubPhaseIsNoMilestone(t *testing.T) {
	s := readPlan(t, "# T\n## Phase 1: Box\nPack.\n## Phase 1.5: Tape\nSeal.\n## Phase 2: Post\nShip.\n## Phase 1.2: In parallel\nFold.\n")
	equal(t, each(s.Milestones, func(m spec.Milestone) string { return m.ID }), "M1 ; M1.5 ; M2")
	equal(t, len(s.Warnings), 1)
}

func TestChecksForWindowsAndADefinitionOfDoneAreListed(t *testing.T) {
	s := readPlan(t, "# T\n### Task 1: A\n```powershell\nInvoke-Pester\n```\n## Definition of Done\n1. It ships\n")
	equal(t, each(s.Unused, func(u spec.Unused) string { return u.Text }), "Invoke-Pester ; Definition of Done")
}

func TestATableOfCriteriaThatWasNotReadIsListed(t *testing.T) {
	s := readPlan(t, "# T\n## Acceptance criteria\n| What | Limit |\n|-|-|\n| Weight | 2 kg |\n\n- It ships\n")
	equal(t, digestOfPlan(s), "M1/AC-1 criterion@5")
}

func TestACountOfTestsIsNotTakenForARunnersOutput(t *testing.T) {
	for _, command := range []string{"pnpm vitest run box.test.ts", "yarn test:unit", "bun run test"} {
		s := readPlan(t, "### Task 1: A\nRun: ~"+command+"~\nExpected: PASS (3 tests).\n")
		if expected := s.Criteria[0].Scripts[0].Statements[0].Expect; slices.ContainsFunc(expected, check.Expectation.AboutOutput) {
			t.Errorf("%s is to show %v", command, expected)
		}
	}
}

func TestWordsThatMayNotBeAboutAProgramsOutputAreLeftToThePeer(t *testing.T) {
	for words, want := range map[string]string{
		"~make build~. Verify ~out/box.js~ exists":    "judged []",
		"~./box pack~ produces ~box.zip~":             "judged []",
		"~./run-all.sh~ → PASS (12)":                  "judged [succeeds]",
		"~./run-all.sh~ → 12 tests":                   "judged []",
		"~./box list~ → 3 rows":                       "judged []",
		"~./box list~ contains ~a~, in the log file":  "judged []",
		"~./box list~ prints 3 lines":                 "mechanical [prints 3 lines]",
		"~./box count~ → 12":                          "mechanical [prints 12]",
		"~grep -c box list.txt~ → 2, both at the top": "judged [prints 2]",
	} {
		c := readPlan(t, "### Task 1: A\nVerify: "+words+"\n").Criteria[0]
		if got := fmt.Sprint(c.Kind(), " ", c.Scripts[0].Statements[0].Expect); got != want {
			t.Errorf("%s: got %q, want %q", words, got, want)
		}
	}
}

func TestHeadingsThatAreOnlyGuessedToBeTasksAreNamed(t *testing.T) {
	const groups = "## Box\n- [ ] Pack the box\n## Post\n- [ ] Ship the box\n"
	equal(t, len(readPlan(t, "# T\n"+groups).Warnings), 0)
	equal(t, each(readPlan(t, "# T\n"+groups+"## If it is lost\nAsk.\n- [ ] Call\n").Warnings, func(d spec.Doubt) string { return d.Text }),
		"the plan calls nothing a task, so each of its 3 headings with checkboxes was read as a milestone")
}

func TestAConcernAboutACheckIsShownBesideIt(t *testing.T) {
	shown := view.Of(moai("", "### AC-1 — It packs\n"+bash("curl -f localhost/box\ncat /home/ada/box.log\ngo test ./box")).read(t, specID))
	equal(t, each(shown.Criteria[0].Checks, func(c view.Check) string { return strings.Join(c.Concerns, "") }),
		"the check needs a server that it does not start ; `cat /home/ada/box.log` names a path on one person's machine ; ")
}

func TestAWhenWithoutAThenHoldsItsOwnOutcome(t *testing.T) {
	for clauses, want := range map[string]string{
		"- **WHEN** ´grep -n old box.txt´ is run **THE** output **SHALL** be empty.":                     "mechanical [prints nothing]",
		"- **WHEN** all is done, each service **SHALL** be up in the output of ´docker ps´":              "judged []",
		"- **WHEN** ´go test ./box´ is run\n- **WHEN** a van is late **THE** clerk **SHALL** be warned.": "judged []",
		"- **WHEN** ´go test ./box´ is run":                                                              "mechanical []",
		"- **WHEN** ´grep -n old box.txt´ is run\n- **THEN** the output is empty":                        "mechanical [prints nothing]",
	} {
		c := moai("", "### AC-1 — Tidy\n"+clauses).read(t, specID).Criteria[0]
		equal(t, fmt.Sprint(c.Kind(), " ", c.Scripts[0].Statements[0].Expect), want)
	}
}

func TestATableWithinOneOfSeveralGoalsIsNotTheMilestones(t *testing.T) {
	s := moai("## Milestones\n### Primary Goal: Box\n| Step | What |\n|-|-|\n| Phase 1 | Fold |\n| Phase 2 | Tape |\n### Secondary Goal: Van\n- Load\n", "").read(t, specID)
	equal(t, each(s.Milestones, func(m spec.Milestone) string { return m.Title }), "Box ; Van")
}

func TestAMilestoneThatMayBeNoneIsNamed(t *testing.T) {
	for plan, want := range map[string]string{
		"# T\n## 1. 箱\n- [ ] Pack the box\n## 2. 郵便\n- [ ] Ship the box\n## 3. 付録\nSizes.\n": `6: only its number says that "付録" is a task`,
		"# M3 — Post\n## Part A\nPack.\n## Part B\nSeal.\n## Part C\nShip.\n":                "1: the title was read as the only milestone, so its chapters are done as one",
	} {
		equal(t, each(readPlan(t, plan).Warnings, func(d spec.Doubt) string { return fmt.Sprint(d.At.Line, ": ", d.Text) }), want)
	}
}

func TestATasksCheckThatIsNoKnownTestRunsButIsNamed(t *testing.T) {
	for script, warnings := range map[string]int{"boxtool open": 1, "boxtool count\n# expect: == 3": 0, "sh probe.sh": 0, "cd box\nmake test": 0} {
		s := readPlan(t, "### Task 1: A\nVerify:\n~~~sh\n"+script+"\n~~~\n")
		if len(s.Criteria[0].Scripts) != 1 || len(s.Warnings) != warnings {
			t.Errorf("%q has %d scripts and the warnings %v", script, len(s.Criteria[0].Scripts), s.Warnings)
		}
	}
}

func TestATasksTestThatIsToFailHoldsOnlyThere(t *testing.T) {
	s := readPlan(t, "### Task 1: A\nVerify: ~go test ./box~ fails\n### Task 2: B\nVerify: ~go test ./box~ passes\n")
	equal(t, each(s.Criteria, func(c spec.Criterion) string { return c.Timing.String() }), "once ; lasting")
}

func TestATasksOwnCriteriaAreJudgedBesideItsCheck(t *testing.T) {
	const task = "### Task 1: A\nVerify: ~go test ./box~\n"
	equal(t, readPlan(t, task).Criteria[0].Kind(), spec.Mechanical)
	equal(t, readPlan(t, task+"\n**Acceptance criteria:**\n- The label is in French\n").Criteria[0].Kind(), spec.Judged)
}
