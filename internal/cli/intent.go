package cli

import (
	"fmt"
	"io"

	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/text"
)

func heading(s *spec.Spec) string { return s.ID + " — " + text.Line(s.Title, showWidth) }

// printIntent prints what a user has to agree with before the work is worth doing.
func printIntent(w io.Writer, s *spec.Spec) {
	if s.Goal != "" {
		fmt.Fprintf(w, "\nGoal: %s\n", text.Hang(text.Wrap(s.Goal, 94), 6))
	}
	printList(w, "Assumptions", s.Assumptions)
	printList(w, "Open questions", s.Questions)
	printList(w, "Revisions", s.Revisions)
	if s.Source != nil {
		fmt.Fprintf(w, "\nWritten from %s.\n", s.Source.Name)
		if s.Source.Stranger {
			fmt.Fprintln(w, "Its author has no say in this project, so read every check before you run it.")
		}
		printList(w, "Left out of it", s.LeftOut)
		printList(w, "Not in it", s.Added)
	}
}

func printList[T any](w io.Writer, title string, items []T) {
	if len(items) > 0 {
		fmt.Fprintf(w, "\n%s:\n", title)
	}
	for _, item := range items {
		fmt.Fprintf(w, "  - %s\n", text.Line(fmt.Sprint(item), 3*showWidth))
	}
}

func (a *app) warnAll(warnings []string) {
	for _, warning := range warnings {
		a.warn("warning: %s", warning)
	}
}

// warnOfReading says, before a run, what of the plan it will not heed.
func (a *app) warnOfReading(s *spec.Spec) {
	const mostListed = 10
	for _, warning := range s.Warnings {
		a.warn("%s", warning)
	}
	for _, unused := range s.Unused[:min(len(s.Unused), mostListed)] {
		a.warn("not used: %s", unused)
	}
	if more := len(s.Unused) - mostListed; more > 0 {
		a.warn("not used: %d more, listed by: lead show %s", more, run.Arg(s))
	}
}
