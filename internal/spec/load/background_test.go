package load_test

import (
	"fmt"
	"path"
	"testing"

	"lead/internal/spec"
)

func place(u spec.Unused) string {
	return fmt.Sprintf("%s@%s:%d", u.Kind, path.Base(u.At.File), u.At.Line)
}

func TestWhatNoCriterionOrMilestoneHoldsIsUnusedOrBackground(t *testing.T) {
	const story = "### Requirement 1\n**User Story:** As a clerk, I pack.\n1. It SHALL close\n"
	for name, c := range map[string]struct {
		project                 files
		arg, unused, background string
	}{
		"chapters around the tasks": {
			files{"p.md": "# T\n## Why\nIt is late.\n## 背景\n- We are few\n## Work\nTake care.\n### Task 1: A\n#### Notes\nPack.\n## 验收\n- It is light\n## 后续\nShip.\n"},
			"p.md", "section@p.md:11", "section@p.md:4 ; text@p.md:7 ; section@p.md:13",
		},
		"an order in words": {
			files{"p.md": "# T\nShip.\n## Order of work\nThe second comes first.\n## Task 1: A\nPack the box.\n## Task 2: B\nSeal the box.\n"}, "p.md", "section@p.md:3", "",
		},
		"a plan that is done as one": {
			files{"p.md": "# T\nShip.\n## Acceptance criteria\n- It ships\n## Proef\n- It is light\n"}, "p.md", "", "section@p.md:5",
		},
		"a table among the criteria": {
			files{".kiro/specs/k/requirements.md": "## Introduction\nShip.\n" + story + "\n| Size | Limit |\n|-|-|\n| S | 2 kg |\n", ".kiro/specs/k/tasks.md": "- [ ] 1. Pack\n"},
			"k", "text@requirements.md:9", "text@requirements.md:4",
		},
		"tasks by an unknown name, and a file that is not opened": {
			files{
				specFolder + "spec.md": "# Cart\nShip.\n## Limits\n- Two kilos\n", specFolder + "acceptance.md": "### AC-1 It ships\n",
				specFolder + "plan.md": "# Plan\n## Fase 1\n- Pack\n## Fase 2\n- Ship\n", specFolder + "tasks.md": "- [ ] Pack\n", specFolder + "progress.md": "Begun.\n",
			},
			specID, "section@plan.md:2 ; section@plan.md:4", "section@spec.md:3 ; file@tasks.md:0",
		},
		"a canonical SPEC": {canonical(), specID, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.project.read(t, c.arg)
			equal(t, each(s.Unused, place), c.unused)
			equal(t, each(s.Background, place), c.background)
		})
	}
}
