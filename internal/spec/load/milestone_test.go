package load_test

import (
	"fmt"
	"strings"
	"testing"

	"lead/internal/spec"
)

func TestMilestoneForms(t *testing.T) {
	const both = "M1 Parser ; M2 Store"
	for name, c := range map[string]struct{ plan, want string }{
		"separators":      {"### M1 -- Parser\n### M2: Store\n### M3 · View\n### M4 (High) Docs", both + " ; M3 View ; M4 Docs (High)"},
		"lower case":      {"### m1 - Parser\n### m2 Store", both},
		"bold items":      {"- **M1 — Parser.** Reads it.\n- **M2 — Store.** Keeps it.", both},
		"plain items":     {"- M1 — Parser\n- M2: Store", both},
		"bold lines":      {"**M1 — Parser**\ntext\n**M2 — Store**\ntext", both},
		"rows":            {"| Id | Work |\n|--|--|\n| **M1** | Parser |\n| M2: Store | x |", both},
		"numbered rows":   {"## Milestones\n| Milestone | Work |\n|--|--|\n| 1 | Parser |\n| 2 | Store |", both},
		"phases":          {"### Phase 1: Parser\n### D.2 Phase 2 — Store", both},
		"lettered phases": {"### Phase A — Parser\n### Phase B — Store", both},
		"section numbers": {"## 3. M1 Parser\n## §F.2 M2 — Store\n## F.3 M3 — View", both + " ; M3 View"},
		"waves":           {"## 2. Wave 1 — Parser\n### Task 1: a\n### Task 2: b\n## 3. Wave 2 — Store", both},
		"steps":           {"### Step 1: Parser\n### Step 2: Store", both},
		"spelled out":     {"### Milestone 1: Parser\n### Milestone M2 — Store\n### M-3 — View", both + " ; M3 View"},
		"goals":           {"### Primary Goal: Parser\n### Final Goal: Store", both},
		"korean":          {"### 마일스톤 1: 파서\n### 마일스톤 2: 저장소", "M1 파서 ; M2 저장소"},
		"days":            {"### Day 1: Parser\n### Day 2: Store", both},
		"marked up":       {"### ´M1´ — Parser\n### [M2] Store", both},
		"closing tags":    {"### Parser (M1)\n### 2. Store (M2)", both},
		"odd ids":         {"### M0.1 — a\n### M2-1 — b\n### M3a — c", "M0.1 a ; M2-1 b ; M3a c"},
		"sub-steps":       {"### M1 — Parser\n#### M1.1 — a\n- M1.2: b\n### M2 — Store", both},
		"over phases":     {"## Phase 1: x\n## Phase 2: y\n## Phase 3: z\n## Milestones\n- M1 — Parser\n- M2 — Store", both},
		"decoys": {"## Pre-flight (before M1)\n- M7 must finish first\n´´´\n### M8 — no\n´´´\n<!--\n### M9 — no\n-->\n## M1-M2 overview\n" +
			"| M1 | a |\n| M2 | b |\n| M3 | c |\n### M1 — Parser\n### M2 — Store\n### MX tags", both},
		"none": {"## Approach\n- M1 must finish first\n- Step 1: think", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := moai(c.plan, "").read(t, specID)
			equal(t, each(s.Milestones, func(m spec.Milestone) string { return m.ID + " " + m.Title }), c.want)
			equal(t, s.Direct, c.want == "")
		})
	}
}

func TestDependencies(t *testing.T) {
	for name, c := range map[string]struct{ plan, want string }{
		"in turn":  {"### M1 a\n### M2 b\n### M3 c", "M1< ; M2<M1 ; M3<M2"},
		"declared": {"### M1 a\n### M2 b\nDepends on: none\n### M3 c\n- **Depends on**: M1, M2", "M1< ; M2< ; M3<M1,M2"},
		"range":    {"### M1 a\n### M2 b\n### M3 c\n### M4 d\n**의존**: M1-M3", "M1< ; M2<M1 ; M3<M2 ; M4<M1,M2,M3"},
		"forward":  {"### M1 a\nDepends on: M2\n### M2 b\nDepends on: none", "M2< ; M1<M2"},
		"prose":    {"### M1 a\n### M2 b\nDependencies: the yaml library\n### M3 c\nDepends on: the types of M1; M9 comes later", "M1< ; M2<M1 ; M3<M1"},
		"column":   {"| M | Work | Depends on |\n|-|-|-|\n| M1 | a | — |\n| M2 | b | — |\n| M3 | c | M1 |", "M1< ; M2< ; M3<M1"},
		"a step's": {"### M1 a\n### M2 b\n#### Task 4: c\nDepends on: none", "M1< ; M2<M1"},
		"a task":   {"### Phase 1 a\n### Phase 2 b\n### Phase 3 c\nDepends on: Task 1", "M1< ; M2<M1 ; M3<M2"},
		"of tasks": {"### Task 1 a\n### Task 2 b\n### Task 3 c\nDepends on: Task 1", "M1< ; M2<M1 ; M3<M1"},
		"and more": {"### Task 1 a\n### Task 2 b\n### Task 3 c\nDepends on: Tasks 1, 2", "M1< ; M2<M1 ; M3<M1,M2"},
		"quoted":   {"### M1 a\n### M2 b\n´´´\nDepends on: none\n´´´", "M1< ; M2<M1"},
	} {
		t.Run(name, func(t *testing.T) { equal(t, each(moai(c.plan, "").read(t, specID).Milestones, dependencies), c.want) })
	}
}

func TestCriteriaFindTheirMilestone(t *testing.T) {
	const four = "### AC-C-001 a\n### AC-C-002 b\n### AC-C-003 c\n### AC-C-004 d\n"
	const three = "### M1 a\n### M2 b\n### M3 c\n"
	first := func(text string) string { return "### M1 a\n" + text + "\n### M2 b\n### M3 c\n" }
	for name, c := range map[string]struct{ plan, acceptance, want string }{
		"none":         {three, four, "3333"},
		"line":         {first("Criteria: AC-C-001, AC-C-002\n\nAC-C-003 comes later."), four, "1133"},
		"list":         {first("**Criteria**:\n- AC-C-001\n- AC-C-003"), four, "1313"},
		"line wins":    {"### M1 a\nCriteria: AC-C-001\n### M2 b\nKeep AC-C-001 true.\n### M3 c", four, "1333"},
		"dots":         {first("Exit: AC-C-001..003"), four, "1113"},
		"braces":       {first("AC-C-{001,003}"), four, "1313"},
		"korean range": {first("AC-C-001부터 AC-C-003까지"), four, "1113"},
		"tilde":        {first("AC-C-002 ~ AC-C-004"), four, "3111"},
		"slash":        {first("AC-C-001/002/004"), four, "1131"},
		"comma":        {first("AC-C-001, 003 and 2 more"), four, "1313"},
		"short":        {first("AC-2, but not AC-OTHER-003"), four, "3133"},
		"last naming":  {"### M1 a\nAC-C-001\n### M2 b\nAC-C-001\n### M3 c", four, "2333"},
		"by order":     {"### M1 a\nDepends on: M2\nAC-C-001\n### M2 b\nDepends on: none\nAC-C-001\n### M3 c", four, "1333"},
		"red step":     {"### M1 RED: tests\nAC-C-001\n### M2 b\n### M3 c", four, "3333"},
		"row":          {three, four + "## Traceability\n| AC | REQ | When |\n|-|-|-|\n| AC-C-001 | REQ-1 | M2 |", "2333"},
		"plan row":     {three + "## Map\n| M | AC |\n|-|-|\n| M1 | AC-C-002, AC-C-003 |", four, "3113"},
		"tags":         {three, "### AC-1 (M2) a\n### AC-2 b\nMilestone: M1\n### AC-3 the M1 chip", "213"},
		"tagged items": {three, "- **AC-1** [M1]: a\n- **AC-2 (REQ-1, M2)**: b", "12"},
		"group":        {three, "## §D.1 M1 — a\n### AC-1 a\n## §D.2 M2 — b\n- AC-2: b", "12"},
		"requirement":  {first("Covers REQ-C-001."), "### AC-1 a (REQ-C-001)\n### AC-2 b (REQ-C-001, REQ-C-002)", "13"},
		"children":     {first("AC-1"), "### AC-1a a\n### AC-1b b\n### AC-2 c", "113"},
	} {
		t.Run(name, func(t *testing.T) {
			got := each(moai(c.plan, c.acceptance).read(t, specID).Criteria, func(c spec.Criterion) string { return c.Milestone[1:] })
			equal(t, strings.ReplaceAll(got, " ; ", ""), c.want)
		})
	}
}

func TestFiles(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"line":      {"Files: ´a/b.go´, ´Procfile´, ´docs/´\nAlso read ´c/d.go´.", "a/b.go Procfile docs/"},
		"bare":      {"Files: a/b.go, ./c.py\nCriteria: none", "a/b.go c.py"},
		"wrapped":   {"Files: new ´a/b.go´ (adds ´Cap()´), new\n´a/c.go´.", "a/b.go a/c.go"},
		"list":      {"**Files:**\n- Modify: ´a/b.go´\n- ´a/c.go´ — calls ´Cap´\n\n- [ ] see ´x/y.go´", "a/b.go a/c.go"},
		"odd":       {"Files: ´pkg/__init__.py´, ´_config.yml´, ´app/[id]/page.tsx´, ´문서/안내.md´", "pkg/__init__.py _config.yml app/[id]/page.tsx 문서/안내.md"},
		"prose":     {"Edit ´cart/limit.go:12´ and web/app.ts; ´limit.go´ calls ´fmt.Println´ under Node.js, see ´spec.md´.", "cart/limit.go web/app.ts"},
		"spared":    {"- Edit ´a/b.go´\n- Do not modify ´a/b_test.go´", "a/b.go"},
		"outsiders": {"Files: ´../x.go´, ´/etc/y.conf´, ´a/b.go´", "a/b.go"},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, strings.Join(moai("### M1 — a\n"+c.text, "").read(t, specID).Milestones[0].Files, " "), c.want)
		})
	}
}

func TestManagerLeadNeedsAllThreeCounts(t *testing.T) {
	for _, c := range []struct {
		milestones, files, domains int
		want                       bool
	}{{3, 10, 3, true}, {2, 10, 3, false}, {3, 9, 3, false}, {3, 10, 2, false}} {
		plan := "### M1 a\nFiles: "
		for i := range c.files {
			plan += fmt.Sprintf("´internal/d%d/f%d.go´, ", i%c.domains, i)
		}
		for i := 2; i <= c.milestones; i++ {
			plan += fmt.Sprintf("\n\n### M%d b\nFiles: ´internal/d0/f0.go´", i)
		}
		shape := moai(plan, "").read(t, specID).Shape()
		equal(t, fmt.Sprint(shape.Milestones, shape.Files, len(shape.Domains), shape.ManagerLead()), fmt.Sprint(c.milestones, c.files, c.domains, c.want))
	}
}

func TestDomain(t *testing.T) {
	for file, want := range map[string]string{
		"go.mod": ".", "./main.go": ".", "cart/a/b.go": "cart", "internal/cart/a/b.go": "internal/cart", "src/main.rs": "src", "packages/ui/a.ts": "packages/ui",
	} {
		equal(t, spec.Domain(file), want)
	}
}

func TestOnlyARequestForApprovalIsACheckpoint(t *testing.T) {
	for text, want := range map[string]bool{
		"Checkpoint: yes": true,
		"**Checkpoint**: stop and ask the maintainer.":        true,
		"Stop here for the user's approval.":                  true,
		"- API sign-off required before M2.":                  true,
		"### CHECKPOINT (after M1)\nDecide whether to go on.": true,
		"**Checkpoint**: Users can now approve requests.":     false,
		"Checkpoint: no":                                         false,
		"Orders wait for approval by a manager.":                 false,
		"### Checkpoint format\nThe file holds the last offset.": false,
	} {
		if s := moai("### M1 a\n"+text+"\n### M2 b", "").read(t, specID); s.Milestones[0].Checkpoint != want || s.Milestones[1].Checkpoint {
			t.Errorf("%q: checkpoint is not %v", text, want)
		}
	}
}
