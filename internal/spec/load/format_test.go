package load_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/spec"
)

func TestSpecKit(t *testing.T) {
	s := files{
		"specs/001-cart/spec.md": `# Feature Specification: Cart
### User Story 1 - Add (Priority: P1)
**Independent Test**: by hand
**Acceptance Scenarios**:

1. **Given** a cart, **When** an item is added, **Then** it is listed
2. **Given** ten items, **When** one is added, **Then** it is refused
### User Story 2 - Total
**Acceptance Scenarios**:
1. **Given** two items, **Then** the total is their sum
### Edge Cases
- What if it is empty?
### Functional Requirements
- **FR-001**: The cart MUST persist
### Measurable Outcomes
- **SC-001**: Sales rise`,
		"specs/001-cart/tasks.md": `# Tasks
## Phase 1: Setup
- [X] T001 Create src/cart.ts
**Checkpoint**: Ready for the stories.
## Phase 2: User Story 1 - Add
- [ ] T002 [P] [US1] Add in src/add.ts (FR-001)
## Phase 3: Totals
- [ ] T003 [P] [US2] Sum in src/sum.ts (depends on T001)
## Phase 4: Polish
- [ ] T004 Tidy
## Dependencies
### Phase Dependencies`,
	}.read(t, "001-cart")
	equal(t, s.Format, spec.SpecKit)
	equal(t, s.Title, "Cart")
	equal(t, each(s.Milestones, dependencies), "M1< ; M2<M1 ; M3<M2,M1 ; M4<M3")
	equal(t, each(s.Criteria, owner), "US1-1@M2 ; US1-2@M2 ; US2-1@M3 ; FR-001@M2")
	equal(t, s.Milestones[0].Checkpoint, false)
	equal(t, strings.Join(s.Milestones[2].Files, " "), "src/sum.ts")
}

func TestSpecKitKeepsItsDependencySection(t *testing.T) {
	const phases = "## Phase 1: Setup\n## Phase 2: Foundational (blocking)\n## Phase 3: User Story 1 - Add\n## Phase 4: User Story 2 - Sum\n" +
		"## Phase 5: Tax\n- [ ] T009 [US3] Tax\n## Phase 6: Polish\n## Dependencies & Execution Order\n"
	const stories = "- **User Stories (Phase 3+)**: All depend on Foundational phase completion\n"
	for section, want := range map[string]string{
		"Models before services.": "M3<M2 ; M4<M3 ; M5<M4 ; M6<M5",
		stories:                   "M3<M2 ; M4<M2 ; M5<M2 ; M6<M3,M4,M5",
		stories + "- **Polish (Final Phase)**: Depends on all user stories\n- US3 depends on US1 + US2":                "M3<M2 ; M4<M2 ; M5<M2,M3,M4 ; M6<M3,M4,M5",
		"- **User Story 2 (P2)**: Can start after Foundational (Phase 2) - May integrate with US1 but is tested alone": "M3<M2 ; M4<M2 ; M5<M3,M4 ; M6<M5",
		"- Phases 4-5 require Phase 2; US2 does not depend on US1":                                                     "M3<M2 ; M4<M2 ; M5<M2 ; M6<M3,M4,M5",
		"Setup → Foundational → User stories. US1 must land before US3.":                                               "M3<M2 ; M4<M2 ; M5<M2,M3 ; M6<M4,M5",
		"| Story | Can start after |\n|-|-|\n| US2 | Phase 2 |\n| US3 | US1 |":                                         "M3<M2 ; M4<M2 ; M5<M3 ; M6<M4,M5",
		stories + "- US1 depends on US3":                                                                               "M5<M2 ; M3<M2,M5 ; M4<M2 ; M6<M3,M4,M5",
		"- US1 depends on US3":                                                                                         "M3<M2 ; M4<M3 ; M5<M4 ; M6<M5",
	} {
		s := files{"specs/001-cart/spec.md": "- **FR-001**: a", "specs/001-cart/tasks.md": phases + section}.read(t, "001-cart")
		if got := each(s.Milestones, dependencies); got != "M1< ; M2<M1 ; "+want {
			t.Errorf("%q: got %s, want %s", section, got, want)
		}
	}
}

const kiroTasks = `# Plan
- [ ] 1. Model
- [ ] 1.1 Types
  - _Requirements: 1.1_
- [ ] 2. Store
  - [ ]* 2.1 Tests
    - _Requirements: 1.2-1.3_
- [ ] 3. View
  - _Requirements: 2_
  - _Depends: 1.1_
- [ ] 4. Checkpoint - Ensure all tests pass, ask the user if questions arise.
`

func kiro(tasks string) files {
	return files{".kiro/specs/cart/tasks.md": tasks, ".kiro/specs/cart/requirements.md": `### Requirement 1: Add
#### Acceptance Criteria
1. WHEN a THEN b
2. WHEN c THEN d
3. WHEN e THEN f
### Requirement 2
#### Acceptance Criteria
1. THE cart SHALL g
## Notes
1. Not a criterion`}
}

func TestKiro(t *testing.T) {
	s := kiro(kiroTasks).read(t, "cart")
	equal(t, s.Format, spec.Kiro)
	equal(t, each(s.Milestones, dependencies), "M1< ; M2<M1 ; M3<M2,M1 ; M4<M3")
	equal(t, each(s.Criteria, owner), "REQ-1.1@M1 ; REQ-1.2@M2 ; REQ-1.3@M2 ; REQ-2.1@M3")
	equal(t, s.Milestones[3].Checkpoint, false)
}

func TestKiroWavesOrderTheTasks(t *testing.T) {
	graph := "## Task Dependency Graph\n´´´json\n" + `{"waves":[{"id":0,"tasks":["1.1"]},{"wave":1,"tasks":["2.1",3]}]}` + "\n´´´"
	equal(t, each(kiro(kiroTasks+graph).read(t, "cart").Milestones, dependencies), "M1< ; M2<M1 ; M3<M1 ; M4<M2,M3")
}

func TestKiroBugfixLeavesOutTheDefect(t *testing.T) {
	s := files{".kiro/specs/fix/bugfix.md": "### Current Behavior (Defect)\n1.1 WHEN a THEN it crashes\n### Expected Behavior\n2.1 WHEN a THEN\nit works\n2.2 WHEN b THEN c"}.read(t, "fix")
	equal(t, each(s.Criteria, idOf), "REQ-2.1 ; REQ-2.2")
	equal(t, s.Criteria[0].Text, "2.1 WHEN a THEN\nit works")
}

func TestOpenSpec(t *testing.T) {
	const change = "openspec/changes/add-cap/"
	project := files{
		change + "proposal.md": "## Why\nCarts grow.",
		change + "tasks.md":    "## 1. Model\n- [ ] 1.1 a\n## 2. View\n- [ ] 2.1 b",
		change + "specs/cart/spec.md": "## ADDED Requirements\n### Requirement: Cap\nIt SHALL cap.\n#### Scenario: Ten\n- **WHEN** ten\n#### Scenario: Eleven\n- **WHEN** eleven\n" +
			"## REMOVED Requirements\n### Requirement: Bulk\n**Reason**: unused",
	}
	s := mustLoad(t, filepath.Join(project.write(t, t.TempDir()), change, "specs/cart"), "add-cap")
	equal(t, s.Format, spec.OpenSpec)
	equal(t, s.Summary, "Carts grow.")
	equal(t, each(s.Criteria, func(c spec.Criterion) string { return owner(c) + " " + c.Title }), "cart-1.1@M2 Cap: Ten ; cart-1.2@M2 Cap: Eleven ; cart-2@M2 Removed: Bulk")
	equal(t, strings.Contains(s.Criteria[1].Text, "It SHALL cap."), true)
}

func TestPlanFile(t *testing.T) {
	const validation = "# Plan: Cap\n## Validation Commands\n- ´go test ./...´\n- ´cartlint´\n"
	s := files{"docs/plans/cap.md": validation + "### Task 1: Model\n- [ ] add ´cart/a.go´\n- [ ] run tests: ´go vet ./cart´\n### Iteration 2.5: View\n" + bash("rm -rf old")}.read(t, "cap")
	equal(t, each(s.Milestones, dependencies), "M1< ; M2.5<M1")
	equal(t, each(s.Criteria, checks), "TASK-1 judged: go vet ./cart, go test ./..., cartlint ; TASK-2.5 judged: go test ./..., cartlint")
	equal(t, filepath.Base(s.ProgressPath)+" "+filepath.Base(s.ChecksPath), "cap.progress.md cap.checks.md")

	s = files{"plan.md": validation + "### Task 1: a\nCriteria: AC-1\n### Task 2: b\n### AC-1 — x\n" + bash("test -f a")}.read(t, "plan.md")
	equal(t, each(s.Criteria, func(c spec.Criterion) string { return owner(c) + " " + c.Timing.String() }), "AC-1@M1 lasting ; VALIDATION@M2 always")
}

func TestATaskWithItsOwnCheckIsMechanical(t *testing.T) {
	for task, want := range map[string]string{
		"- [ ] add it\n- [ ] Verify: ´grep -c Cap f´ → 2":     "mechanical: grep -c Cap f ⇒ prints 2, make test",
		"**Validation:**\n- ´test -f a´\n- [ ] ´rm -r old´":   "mechanical: test -f a, make test",
		"#### Verification\n" + bash("test -f a"):             "mechanical: test -f a, make test",
		bash("rm -r old") + bash("cat a\n# expect: empty"):    "mechanical: cat a ⇒ prints nothing, make test",
		"Verify: ´make test´":                                 "judged: make test",
		"Run: ´go test ./a´\n\nExpected: FAIL, as Cap is new": "judged: make test",
	} {
		s := files{"plan.md": "## Validation Commands\n- ´make test´\n### Task 1: a\n" + task}.read(t, "plan.md")
		equal(t, each(s.Criteria, checks), "TASK-1 "+want)
	}
}

func TestSpecKitWarnsWhereItsOrderMayBeMisread(t *testing.T) {
	const phases = "## Phase 1: Setup\n## Phase 2: User Story 1\n## Phase 3: User Story 2\n## Dependencies\n"
	const free, diagram = "- US1 and US2 depend on Setup\n", "´´´\nUS1 ──► US2\n´´´\n"
	for section, want := range map[string]string{
		free:                            "",
		diagram:                         "",
		free + diagram:                  "7: this diagram is not read",
		free + "- US1 depends on US2\n": "2: M2 was read as depending",
	} {
		s := files{"specs/001-cart/spec.md": "- **FR-001**: a", "specs/001-cart/tasks.md": phases + section}.read(t, "001-cart")
		equal(t, each(s.Warnings, func(d spec.Doubt) string { return fmt.Sprintf("%d: %.24s", d.At.Line, d.Text) }), want)
	}
}
