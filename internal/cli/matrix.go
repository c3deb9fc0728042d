package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/text"
)

// printEvent tells of an event as it happens. How a run stopped is left to its report.
func (a *app) printEvent(e event.Event) {
	if e.Body.Kind() != event.KindStopped {
		printLine(a.progress(), e, "15:04:05")
	}
}

func printLine(w io.Writer, e event.Event, timeLayout string) {
	if line := e.Body.Line(); line != "" {
		fmt.Fprintf(w, "%s  %-4s %s\n", e.Time.Local().Format(timeLayout), e.Milestone, indent(line)[4:])
	}
}

// indent keeps further lines of what an agent wrote from passing for the lead's own.
func indent(s string) string {
	return "    " + strings.ReplaceAll(strings.TrimRight(s, "\n"), "\n", "\n    ")
}

func (a *app) reportState(state *run.State) error {
	report := state.Report()
	return a.report(report, func(w io.Writer) { printRun(w, state, report) })
}

// printRun ends with what the user should do next.
func printRun(w io.Writer, state *run.State, r run.Report) {
	fmt.Fprintln(w)
	printMatrix(w, r.Criteria)
	if r.Usage.Tokens() > 0 {
		printUsage(w, r.Milestones)
	}
	fmt.Fprintf(w, "\n%s is %s: %s", r.Spec, r.State, run.Tally(r.Criteria))
	if r.State == event.StatusNew {
		fmt.Fprintf(w, "\nStart it with: lead run %s\n", state.Plan.Arg)
		return
	}
	fmt.Fprintf(w, " on %s at %.7s\ntime %s, %s, %s\nevidence: %s/\n",
		r.Branch, r.Commit, text.Duration(state.Worked()), text.Count(len(state.Calls), "agent"), cost(r.Usage), record.SessionDir(r.Session))
	for _, call := range state.Calls {
		if call.Ended.IsZero() {
			fmt.Fprintf(w, "now: %s %s\n", strings.TrimSpace(call.Milestone+" "+string(call.Role)), doing(call))
		}
	}
	for _, b := range r.Blockers {
		printBlocker(w, b)
	}
	if r.Reason != "" && len(r.Blockers) == 0 {
		fmt.Fprintf(w, "\n%s\n", text.Line(r.Reason, 1000))
	}
	if r.Resume != "" {
		fmt.Fprintf(w, "\n%s\n", r.Resume)
	}
	if r.State == event.StatusDone {
		fmt.Fprintf(w, "\nRead it:  lead diff %[1]s\nMerge it: lead land %[1]s\n", state.Plan.Arg)
	}
}

func doing(call *run.Call) string {
	if !call.WaitUntil.IsZero() {
		return event.AgentWaiting{Until: call.WaitUntil}.Line()
	}
	return cmp.Or(call.Action, "is at work")
}

func cost(u event.Usage) string {
	switch {
	case u.Tokens() == 0:
		return "no tokens or cost reported"
	case u.USD == 0:
		return u.String() + ", no cost reported"
	default:
		return u.String()
	}
}

func printMatrix(w io.Writer, criteria []run.Criterion) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CRITERION\tMILESTONE\tVERDICT\tDECIDED BY\tTITLE")
	for _, c := range criteria {
		method := cmp.Or(string(c.Method), "-")
		if c.Peer != "" && (c.Method == event.ByCommand || c.Method == event.ByProposedCommand) {
			method += ", peer"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", c.ID, c.Milestone, c.Verdict, method, text.Line(c.Title, 60))
	}
	_ = table.Flush()
	for _, c := range criteria {
		if c.Verdict == check.Debt || c.Verdict == check.Pending && c.Reason != "" {
			fmt.Fprintf(w, "%s: %s\n", c.ID, text.Line(c.Reason, 300))
		}
		for _, note := range c.Notes {
			fmt.Fprintf(w, "%s: %s\n", c.ID, text.Line(note, 300))
		}
	}
}

func printUsage(w io.Writer, milestones []run.MilestoneReport) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nMILESTONE\tROLE\tUSED")
	for _, m := range milestones {
		for _, role := range slices.Sorted(maps.Keys(m.Usage)) {
			fmt.Fprintf(table, "%s\t%s\t%s\n", m.ID, role, m.Usage[role])
		}
	}
	_ = table.Flush()
}

func printBlocker(w io.Writer, b event.Blocked) {
	fmt.Fprintf(w, "\n%s is blocked: %s\n", cmp.Or(b.Milestone, "The run"), text.Line(b.Reason, 1000))
	printFailures(w, b.Results)
	fmt.Fprintln(w, "\nWays forward:")
	for _, way := range b.Ways {
		fmt.Fprintf(w, "  %s:\n%s\n", way.What, indent(way.Command))
	}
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
		fmt.Fprintf(w, "\n%s is %s:\n%s\n", r.Criterion, r.Verdict, indent(text.Clip(r.Reason, seenShown)))
		if r.Claimed != "" {
			fmt.Fprintf(w, "  claimed:\n%s\n", indent(text.Line(r.Claimed, 300)))
		}
		if r.Seen != "" {
			fmt.Fprintf(w, "  seen:\n%s\n", indent(text.Clip(r.Seen, seenShown)))
		}
		fmt.Fprintf(w, "  evidence: %s\n", r.Evidence)
	}
}
