package spec

import (
	"slices"
	"testing"
)

func TestOnlyWhatAMilestoneSaysChangesItsWording(t *testing.T) {
	was := Milestone{Title: "Cap the cart", Text: "Refuse item a[x].\n\n- [ ] 1.1 Count the items\n"}
	for text, same := range map[string]bool{
		"Refuse\r\n  item a[x].\r\n* [x] 1.1 Count the\r\n  items ✅\r\n":                       true,
		"**Status:** in progress\nRefuse item a[x].\n- [X] 1.1 Count the items":                true,
		"상태: 완료\nUpdated: 2026-01-02\nRefuse item a[x].\n- [-] 1.1 Count the items":            true,
		"Refuse item a[x].\nCriteria: AC-001\nDepends on: none\n- [ ] 1.1 Count the items":     true,
		"Refuse item a[ ].\n- [ ] 1.1 Count the items":                                         false,
		"Refuse item a[x].\nStatus: 409\n- [ ] 1.1 Count the items":                            false,
		"Refuse item a[x].\nStatus: must be shown beside the total\n- [ ] 1.1 Count the items": false,
	} {
		if got := (Milestone{Title: was.Title, Text: text}).Wording() == was.Wording(); got != same {
			t.Errorf("%q reads the same: %t, want %t", text, got, same)
		}
	}
	fenced := func(line string) string { return Milestone{Text: "```yaml\n" + line + "\n```"}.Wording() }
	if fenced("status: open") == fenced("status: closed") {
		t.Error("a line of code was taken for a status line")
	}
}

func TestTasksAreTheCheckboxesOrElseTheItems(t *testing.T) {
	for text, want := range map[string][]string{
		"- [x] One\n  - a detail\n- [ ] Two":       {"One", "Two"},
		"1. One\n2. Two\n- Files: `a.go`":          {"One", "Two"},
		"Prose alone.\n```yaml\n- not a task\n```": nil,
	} {
		if got := (Milestone{Text: text}).Tasks(); !slices.Equal(got, want) {
			t.Errorf("%q has the tasks %q, want %q", text, got, want)
		}
	}
}
