package land

import (
	"fmt"
	"strings"

	"lead/internal/check"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/text"
)

// tableLimit keeps both tables within GitHub's 65,536 characters.
const tableLimit = 28_000

// pullRequestBody puts the debt first, since a reviewer must not miss it.
func pullRequestBody(state *state.Run) string {
	var matrix, debt []string
	for _, c := range state.Criteria() {
		matrix = append(matrix, inert(text.Row(c.ID, c.Title, c.Milestone, string(c.Verdict), strings.ReplaceAll(string(c.Method), "-", " "), strings.Join(c.Notes, "; "))))
		if c.Verdict == check.Debt {
			debt = append(debt, inert(text.Row(c.ID, c.Title, c.Reason)))
		}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %d of %s shown to hold at %s.\n", inert(text.Cell(state.Spec)), len(matrix)-len(debt), text.Count(len(matrix), "criterion"), state.Tip)
	if len(debt) > 0 {
		b.WriteString("\n## Accepted as debt\n\n" + table(debt, "Criterion", "Title", "Why"))
	}
	b.WriteString("\n## Criteria\n\n" + table(matrix, "Criterion", "Title", "Milestone", "Verdict", "Decided by", "Notes"))
	ref := record.EvidenceRef(state.Spec)
	again := fmt.Sprintf("git fetch origin %s\nlead audit %s --rerun", text.ShellWord(ref+":"+ref), text.ShellWord(state.Spec))
	b.WriteString("\n## Check it yourself\n\n" + text.Fence("sh", again) + "\n")
	return b.String()
}

func table(rows []string, columns ...string) string {
	var b strings.Builder
	b.WriteString(text.TableHead(columns...))
	for i, line := range rows {
		if b.Len()+len(line) > tableLimit {
			fmt.Fprintf(&b, "\n… and %d more.\n", len(rows)-i)
			break
		}
		b.WriteString(line)
	}
	return b.String()
}

// inert keeps GitHub from acting on a text: a word joiner stops "@name" from
// calling someone and "fixes #1" from closing an issue.
func inert(s string) string {
	return strings.NewReplacer("@", "@\u2060", "#", "#\u2060", "://", ":\u2060//", "GH-", "GH\u2060-", "&", "&amp;").Replace(s)
}
