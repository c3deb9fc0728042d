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

// pullRequestBody puts the notices first, since a reviewer must not miss them.
// source is where the evidence is pushed, and issue is empty or the one to close.
func pullRequestBody(st *state.Run, source, issue string) string {
	passed, criteria, readiness := 0, st.Criteria(), st.Readiness()
	for _, c := range criteria {
		if c.Verdict == check.Pass {
			passed++
		}
	}
	var matrix, notices []string
	for _, c := range append(criteria, st.Gates()...) {
		matrix = append(matrix, inert(text.Row(c.ID, c.Title, c.Milestone, string(c.Verdict), strings.ReplaceAll(string(c.Method), "-", " "), strings.Join(c.Notes, "; "))))
	}
	for _, n := range readiness.Notices {
		notices = append(notices, inert(text.Row(string(n.Kind), n.Text)))
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %d of %s shown to hold at %s. %s.\n", inert(text.Cell(st.Spec)), passed, text.Count(len(criteria), "criterion"), st.Tip, readiness.Line())
	if issue != "" {
		b.WriteString("\nCloses " + issue + "\n")
	}
	if len(notices) > 0 {
		b.WriteString("\n## Before you merge\n\n" + table(notices, "Kind", "Notice"))
	}
	b.WriteString("\n## Criteria\n\n" + table(matrix, "Criterion", "Title", "Milestone", "Verdict", "Decided by", "Notes"))
	ref := record.EvidenceRef(st.Spec)
	again := fmt.Sprintf("git fetch %s %s\nlead audit %s --rerun", source, text.ShellWord(ref+":"+ref), text.ShellWord(st.Spec))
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
