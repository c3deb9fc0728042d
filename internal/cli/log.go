package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/store"
	"lead/internal/text"
	"lead/internal/wait"
)

func (a *app) logCommand() *cobra.Command {
	var (
		filter store.Filter
		follow bool
	)
	cmd := &cobra.Command{
		Use:     "log [SPEC]",
		Short:   "Show what happened, oldest first",
		Example: "  lead log\n  lead log SPEC-CART-001 --follow",
		Args:    usage(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if follow && a.json {
				return problem.Input("--follow never ends, so it cannot give one JSON document").Fix("lead log --json")
			}
			p, id, err := a.openOptionalSpec(cmd, args)
			if err != nil {
				return err
			}
			filter.Spec = id
			return a.printLog(cmd, p.Store, filter, follow)
		},
	}
	a.jsonFlag(cmd)
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing events as they happen")
	cmd.Flags().IntVarP(&filter.Last, "last", "n", 0, "only the newest `N` events")
	cmd.Flags().StringVar(&filter.Card, "card", "", "only the events of this `card`")
	return cmd
}

func (a *app) printLog(cmd *cobra.Command, log *store.Store, filter store.Filter, follow bool) error {
	events, err := log.Events(cmd.Context(), filter)
	if err != nil {
		return err
	}
	show := func(w io.Writer, e event.Event) {
		if filter.Spec == "" {
			e.Milestone = e.Subject()
		}
		printLine(w, e, time.DateTime)
	}
	err = a.report(append([]event.Event{}, events...), func(w io.Writer) {
		for _, e := range events {
			show(w, e)
		}
	})
	if err != nil || !follow {
		return err
	}
	if filter.Last = 0; len(events) > 0 {
		filter.After = events[len(events)-1].Seq
	}
	for e, err := range log.Follow(cmd.Context(), filter) {
		if err != nil {
			return err
		}
		show(a.progress(), e)
	}
	return nil
}

// printEvent tells of an event as it happens. How a run stopped is left to its report.
func (a *app) printEvent(e event.Event) {
	if e.Body.Kind() != event.KindStopped {
		printLine(a.progress(), e, time.TimeOnly)
	}
}

// printWait tells of a wait that is not logged. Some commands keep stdout for their result.
func (a *app) printWait(status wait.Status) {
	printLine(plainWriter{a.stderr}, event.Event{Time: time.Now(), Body: event.Waited(status)}, time.TimeOnly)
}

func printLine(w io.Writer, e event.Event, timeLayout string) {
	if line := e.Body.Line(); line != "" {
		fmt.Fprintf(w, "%s  %-4s %s\n", e.Time.Local().Format(timeLayout), e.Milestone, text.Hang(line, 4))
	}
}

func (a *app) printCardEvent(e event.Event) {
	e.Milestone = strings.TrimSpace(e.Card + " " + e.Milestone)
	a.printEvent(e)
}
