package cli

import (
	"cmp"
	"fmt"
	"io"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/run/state"
	"lead/internal/text"
)

func printMatrix(w io.Writer, criteria []state.Criterion) {
	printTable(w, "CRITERION\tMILESTONE\tVERDICT\tDECIDED BY\tTITLE", func(table io.Writer) {
		for _, c := range criteria {
			method := cmp.Or(string(c.Method), "-")
			if c.Peer != "" && (c.Method == event.ByCommand || c.Method == event.ByProposedCommand) {
				method += ", peer"
			}
			if c.Upheld() > 0 {
				method += ", examiner"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", c.ID, cmp.Or(c.Milestone, "-"), c.Verdict, method, text.Line(c.Title, 60))
		}
	})
	for _, c := range criteria {
		if c.Verdict == check.Pending && c.Reason != "" {
			fmt.Fprintf(w, "%s: %s\n", c.ID, text.Line(c.Reason, 300))
		}
		for _, note := range c.Notes {
			fmt.Fprintf(w, "%s: %s\n", c.ID, text.Line(note, 300))
		}
	}
}

func printNotices(w io.Writer, notices []event.MergeNotice) {
	if len(notices) > 0 {
		fmt.Fprintln(w, "\nNotices:")
	}
	for _, n := range notices {
		fmt.Fprintf(w, "  - %s: %s\n", n.Kind, n.Text)
	}
}

// printReadiness answers whether a finished run can land, and says what to do next.
func printReadiness(w io.Writer, r state.Readiness) {
	fmt.Fprintf(w, "\n%s\n", r.Line())
	if r.Merge != state.Ready {
		printWays(w, r.Ways)
		return
	}
	for _, way := range r.Ways {
		fmt.Fprintf(w, "%-9s %s\n", way.What+":", way.Command)
	}
}

func printBlocker(w io.Writer, b event.Blocked) {
	fmt.Fprintf(w, "\n%s is blocked: %s\n", cmp.Or(b.Milestone, "The run"), text.Line(b.Reason, 1000))
	printFailures(w, b.Results)
	fmt.Fprintln(w, "\nWays forward:")
	printWays(w, b.Ways)
	fmt.Fprintf(w, "Report: %s\n", b.Report)
}

// printFailures sets what was claimed beside what was seen.
func printFailures(w io.Writer, results []event.Result) {
	const mostShown, seenShown = 5, 1200
	shown := 0
	for _, r := range results {
		if !r.Verdict.Blocks() {
			continue
		}
		if shown++; shown > mostShown {
			fmt.Fprintf(w, "%s is %s: %s\n", r.Criterion, r.Verdict, text.Line(r.Reason, 120))
			continue
		}
		fmt.Fprintf(w, "\n%s is %s:\n%s\n", r.Criterion, r.Verdict, text.Indent(text.Clip(r.Reason, seenShown), 4))
		if r.Claimed != "" {
			fmt.Fprintf(w, "  claimed:\n%s\n", text.Indent(text.Line(r.Claimed, 300), 4))
		}
		if r.Seen != "" {
			fmt.Fprintf(w, "  seen:\n%s\n", text.Indent(text.Clip(r.Seen, seenShown), 4))
		}
		fmt.Fprintf(w, "  evidence: %s\n", r.Evidence)
	}
}

func printWays(w io.Writer, ways []event.Way) {
	for _, way := range ways {
		fmt.Fprintf(w, "  %s:\n%s\n", way.What, text.Indent(way.Command, 4))
	}
}
