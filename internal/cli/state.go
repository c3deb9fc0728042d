package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/text"
)

// reportRun prints where a run stands, and exits by whether it got as far as was asked.
func (a *app) reportRun(st *state.Run, reached bool) error {
	switch err := a.reportState(st); {
	case err != nil || reached:
		return err
	case st.Status == event.StatusInterrupted:
		return exitError(exitInterrupted)
	default:
		return exitError(exitBlocked)
	}
}

func (a *app) reportState(st *state.Run) error {
	report := st.Report()
	return a.report(report, func(w io.Writer) { printRun(w, st, report) })
}

// printRun ends with what the user should do next.
func printRun(w io.Writer, st *state.Run, r state.Report) {
	fmt.Fprintln(w)
	printMatrix(w, slices.Concat(r.Criteria, r.Gates))
	if r.Usage.Tokens() > 0 {
		printUsage(w, r.Milestones)
	}
	printModels(w, r.Models)
	fmt.Fprintf(w, "\n%s is %s: %s", r.Spec, r.State, state.Tally(r.Criteria))
	if r.State == event.StatusNew {
		fmt.Fprintf(w, "\nStart it with: lead run %s\n", st.Plan.Arg)
		return
	}
	fmt.Fprintf(w, " on %s at %.7s\ntime %s, %s, %s\nof that: %s\nevidence: %s/\n",
		r.Branch, r.Commit, text.Duration(st.Worked()), text.Count(len(st.Calls), "agent"), cost(r.Usage), r.Time, record.SessionDir(r.Session))
	for _, call := range st.AtWork() {
		fmt.Fprintf(w, "now: %s %s\n", strings.TrimSpace(call.Milestone+" "+string(call.Role)), doing(call))
	}
	for _, waiting := range r.Waits {
		fmt.Fprintf(w, "now: %s\n", waiting.Line(time.Now()))
	}
	printNotices(w, r.Notices)
	if st.AwaitsSignoff() {
		for _, id := range st.Blocker.Criteria {
			c := st.WordsOf(id)
			fmt.Fprintf(w, "\nFor your sign-off: %s %s\n%s\n", id, text.Line(c.Title, 200), text.Indent(c.Text, 4))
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
		printReadiness(w, r.Readiness)
	}
}

func doing(call *state.Call) string {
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

func printUsage(w io.Writer, milestones []state.MilestoneReport) {
	printTable(w, "\nMILESTONE\tROLE\tUSED", func(table io.Writer) {
		for _, m := range milestones {
			for _, role := range slices.Sorted(maps.Keys(m.Usage)) {
				fmt.Fprintf(table, "%s\t%s\t%s\n", m.ID, role, m.Usage[role])
			}
		}
	})
}
