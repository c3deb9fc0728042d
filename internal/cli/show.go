package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/spec/view"
	"lead/internal/text"
)

func (a *app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show SPEC",
		Short: "Show what the lead understood of a SPEC",
		Long: `Show the goal, assumptions and open questions of a SPEC; its milestones and criteria,
with each command that will be run and what it must print; and what the lead did not
use. Nothing is run or written, and git is not needed.

SPEC is an id, or the path of a spec folder or plan file.`,
		Example: "  lead show SPEC-CART-001\n  lead show docs/plans/cart.md --json",
		Args:    usage(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cwd, err := workingDir(cmd)
			if err != nil {
				return err
			}
			s, err := load.Spec(cwd, args[0])
			if err != nil {
				return err
			}
			shown := view.Of(s)
			a.warnAll(shown.Warnings)
			return a.report(shown, func(w io.Writer) { printSpec(w, s, shown) })
		},
	}
	a.jsonFlag(cmd)
	return cmd
}

// showWidth is where titles and prose are cut. Commands are never cut.
const showWidth = 200

func printSpec(w io.Writer, s *spec.Spec, shown view.Spec) {
	mode := string(shown.Mode)
	if shown.Coordinator != nil {
		mode += ", with " + *shown.Coordinator
	}
	fmt.Fprintln(w, heading(s))
	fmt.Fprintf(w, "%s format, tier %s, mode %s (%s, %s, %s)\n", s.Format, s.Tier, mode,
		text.Count(len(s.Milestones), "milestone"), text.Count(shown.FileCount, "file"), text.Count(len(shown.Domains), "domain"))
	printIntent(w, s)
	owned, kinds := map[string][]view.Criterion{}, map[spec.Kind]int{}
	for _, c := range shown.Criteria {
		owned[c.Milestone] = append(owned[c.Milestone], c)
		kinds[c.Kind]++
	}
	for _, m := range s.Work() {
		printMilestone(w, s, m)
		for _, c := range owned[m.ID] {
			printCriterion(w, c)
		}
	}
	printList(w, "Not used, so nothing will check them", s.Unused)
	printBackground(w, s.Background)
	fmt.Fprintf(w, "\n%s: %d mechanical, %d judged, %d unbound\n",
		text.Count(len(s.Criteria), "criterion"), kinds[spec.Mechanical], kinds[spec.Judged], kinds[spec.Unbound])
	if kinds[spec.Unbound] > 0 {
		fmt.Fprintf(w, "To have checks proposed for the unbound ones: lead bind %s\n", run.Arg(s))
	}
}

// printBackground gives each file one paragraph, since most of a long plan may be background.
func printBackground(w io.Writer, parts []spec.Unused) {
	if len(parts) > 0 {
		fmt.Fprintln(w, "\nBackground, which nothing will check (by line):")
	}
	for len(parts) > 0 {
		file := parts[0].At.File
		var names, lines []string
		for ; len(parts) > 0 && parts[0].At.File == file; parts = parts[1:] {
			switch part := parts[0]; part.Kind {
			case spec.WholeFile:
				names = append(names, "not read")
			case spec.Section:
				names = append(names, fmt.Sprintf("%s (%d)", part.Text, part.At.Line))
			default:
				lines = append(lines, strconv.Itoa(part.At.Line))
			}
		}
		if len(lines) > 0 {
			names = append(names, "other text ("+strings.Join(lines, ", ")+")")
		}
		fmt.Fprintf(w, "  %s\n", text.Hang(text.Wrap(file+": "+strings.Join(names, "; "), 96), 4))
	}
}

func printMilestone(w io.Writer, s *spec.Spec, m spec.Milestone) {
	fmt.Fprintf(w, "\n%s — %s\n", m.ID, m.Title)
	if m.At.File != "" {
		fmt.Fprintf(w, "  %s; depends on %s\n", m.At, cmp.Or(strings.Join(m.DependsOn, ", "), "nothing"))
	} else if s.Body != "" {
		fmt.Fprintln(w, "  no milestones were read, so one author gets the whole plan")
	} else {
		fmt.Fprintln(w, "  no milestones were read, so the work is done as one")
	}
	if m.Model != "" {
		fmt.Fprintf(w, "  model: %s\n", m.Model)
	}
	if len(m.Files) > 0 {
		fmt.Fprintf(w, "  files: %s\n", text.Line(strings.Join(m.Files, ", "), 2*showWidth))
	}
	if m.SourceLines != "" {
		fmt.Fprintf(w, "  source: %s\n", m.SourceLines)
	}
	if m.Ticked() {
		fmt.Fprintln(w, "  ticked: it gets an author only if its criteria do not hold")
	}
	if m.Checkpoint {
		fmt.Fprintln(w, "  checkpoint: the run pauses after it, for your approval")
	}
}

func printCriterion(w io.Writer, c view.Criterion) {
	fmt.Fprintf(w, "\n  %s — %s\n    %s; %s\n", c.ID, c.Title, c.At, strings.Join(traits(c), "; "))
	for _, statement := range c.Checks {
		fmt.Fprintf(w, "    $ %s\n", text.Hang(statement.Command, 6))
		fmt.Fprintf(w, "      → %s (%s:%d)\n", text.Line(statement.Expect, showWidth), filepath.Base(statement.At.File), statement.At.Line)
		for _, concern := range statement.Concerns {
			fmt.Fprintf(w, "      ! %s\n", text.Line(concern, showWidth))
		}
	}
	for _, omitted := range c.Omitted {
		fmt.Fprintf(w, "    not run: %s\n      %s (%s:%d)\n", text.Line(omitted.Command, showWidth), omitted.Why, filepath.Base(omitted.At.File), omitted.At.Line)
	}
	if len(c.Checks) > 0 {
		for _, demand := range c.Unread {
			fmt.Fprintf(w, "    for the peer to judge: %s\n", text.Line(demand, showWidth))
		}
	}
}

func traits(c view.Criterion) []string {
	all := []string{string(c.Kind)}
	for _, trait := range []struct {
		holds bool
		words string
	}{
		{c.Origin == spec.Proposed.String(), "check proposed by a model"},
		{c.Origin == spec.FromUser.String(), "check from your checks file"},
		{c.Timing == spec.Once.String(), "holds only at this milestone"},
		{c.Timing == spec.Always.String(), "checked at every milestone"},
		{c.SourceLines != "", "source: " + c.SourceLines},
		{c.Manual, "needs your sign-off"},
		{c.Unassigned && c.Timing != spec.Always.String(), "named by no milestone, so checked at the last"},
	} {
		if trait.holds {
			all = append(all, trait.words)
		}
	}
	return all
}
