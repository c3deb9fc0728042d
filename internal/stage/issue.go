package stage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/github"
	"lead/internal/spec/naming"
)

// FromIssue makes the issue with this number or URL the document to plan from.
func (o *PlanOptions) FromIssue(ctx context.Context, gh github.Client, name string) error {
	tracker, err := gh.Tracker(ctx)
	if err != nil {
		return err
	}
	issue, err := tracker.Issue(ctx, name)
	if err == nil {
		o.Issue, o.From = issue.URL, IssueDocument(issue.URL, issue.Text, !issue.Trusted)
	}
	return err
}

// IssueDocument returns an issue's text, whose first line is its title, as a document.
func IssueDocument(url, text string, stranger bool) *Document {
	return &Document{Name: url, Text: "# " + text + "\n", Stranger: stranger}
}

// label writes what the request says of the work's names into the draft's front matter.
// Only the request can name an issue, since the pull request closes it.
func (pl *planning) label(d draft) {
	var fields []string
	replaced := []string{"issue", "issue_number"}
	set := func(key, value string) {
		fields, replaced = append(fields, fmt.Sprintf("%s: %q", key, value)), append(replaced, key)
	}
	if pl.Issue != "" {
		set("issue", pl.Issue)
	}
	if ticket, _ := naming.CutTicket(pl.Subject()); ticket != "" {
		set("ticket", ticket)
	}
	if pl.Brief == Defect {
		set("type", "fix")
	}
	lines := strings.Split(d["spec.md"], "\n")
	isRule := func(line string) bool { return strings.TrimSpace(line) == "---" }
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "# ") })
	size := slices.IndexFunc(lines[start+1:], isRule)
	if start < 0 || !isRule(lines[start]) || size < 0 {
		if len(fields) > 0 {
			d["spec.md"] = "---\n" + strings.Join(fields, "\n") + "\n---\n\n" + d["spec.md"]
		}
		return
	}
	end := start + 1 + size
	front := slices.DeleteFunc(slices.Clone(lines[:end]), func(line string) bool {
		key, _, _ := strings.Cut(line, ":")
		return slices.Contains(replaced, strings.ToLower(strings.Trim(key, `"'`)))
	})
	d["spec.md"] = strings.Join(slices.Concat(front, fields, lines[end:]), "\n")
}
