package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lead/internal/board"
	"lead/internal/board/stages"
	"lead/internal/problem"
	"lead/internal/text"
)

func (a *app) kanbanCommand() *cobra.Command {
	return a.leadCommand(&cobra.Command{
		Use:   "kanban",
		Short: "Lead a board on which each card passes from session to session",
		Long: `Hand each picked card to the sessions plan, run and sync in turn, and check the
evidence before every move. Finished cards are merged into lead/integration.`,
		Example: `  lead kanban --spawn --until-idle
  lead kanban    # and, in other terminals: lead lane plan, lead lane run, lead lane sync`,
		Args: usage(0, 0),
	}, func([]string) (board.Layout, error) { return board.Kanban, nil })
}

func (a *app) factoryCommand() *cobra.Command {
	return a.leadCommand(&cobra.Command{
		Use:   "factory [N]",
		Short: "Lead a board on which each of N lanes takes a card whole",
		Long: `Hand each picked card to a free lane, which plans, runs and syncs it, and check the
evidence before every move. Finished cards are merged into lead/integration.`,
		Example: `  lead factory 3 --spawn --until-idle
  lead factory 2    # and, here or on other machines: lead lane lane-1, lead lane lane-2`,
		Args: usage(0, 1),
	}, func(args []string) (board.Layout, error) { return board.ParseFactory(append(args, "1")[0]) })
}

// leadCommand completes a command that is the lead session of a layout.
func (a *app) leadCommand(cmd *cobra.Command, layoutOf func(args []string) (board.Layout, error)) *cobra.Command {
	var (
		lead  board.Lead
		spawn bool
	)
	cmd.RunE = a.withBoard(func(ctx context.Context, d projectBoard, args []string) (err error) {
		if lead.Layout, err = layoutOf(args); err != nil {
			return err
		}
		if lead.Lease < time.Second {
			return problem.Input("--lease cannot be %s", lead.Lease).Fix("use 1s or more")
		}
		if err := stages.Equip(ctx, d.project, d.Board, &lead); err != nil {
			return err
		}
		lead.Watch = a.printCardEvent
		lead.Sessions = func(context.Context) error {
			a.printLaneCommands(lead.Layout, settingsLine(cmd), d.project.Config.Store != "")
			return nil
		}
		if spawn {
			if lead.Sessions, err = a.spawner(cmd, d, lead.Layout); err != nil {
				return err
			}
		}
		if err := d.Direct(ctx, lead); err != nil {
			return err
		}
		return a.reportIdle(ctx, d, lead.Layout)
	})
	addAgentFlags(cmd)
	a.jsonFlag(cmd)
	cmd.Flags().BoolVar(&spawn, "spawn", false, "start the sessions too, with these flags")
	cmd.Flags().BoolVar(&lead.UntilIdle, "until-idle", false, "exit when nothing can move: with 0 if every picked card is done, else 3")
	cmd.Flags().DurationVar(&lead.Lease, "lease", board.DefaultLease, "how long a lane may be silent before its card is taken over")
	return cmd
}

func (a *app) printLaneCommands(layout board.Layout, flags string, postgres bool) {
	lines := fmt.Sprintf("Leading %s. Start its sessions in any order, each with the agent flags that it should use:\n", layout)
	for _, name := range layout.Sessions() {
		lines += strings.TrimRight("  lead lane "+name+" "+flags, " ") + "\n"
	}
	if postgres && !strings.Contains(flags, "--store") {
		lines += "Each needs the same store, best named by LEAD_STORE.\n"
	}
	fmt.Fprint(a.progress(), lines)
}

func (a *app) spawner(cmd *cobra.Command, d projectBoard, layout board.Layout) (func(context.Context) error, error) {
	if _, err := stages.Ready(cmd.Context(), d.project, layout.Sessions()...); err != nil {
		return nil, err
	}
	s := board.Spawn{Layout: layout, Store: d.project.Config.Store}
	for _, flag := range givenSettings(cmd) {
		if flag[0] != "--store" {
			s.Flags = append(s.Flags, flag...)
		}
	}
	return func(ctx context.Context) error { return d.Spawn(ctx, s) }, nil
}

// reportIdle prints the cards that could not be finished, and exits by whether there are any.
func (a *app) reportIdle(ctx context.Context, d projectBoard, layout board.Layout) error {
	cards, err := d.Cards(ctx)
	if err != nil {
		return err
	}
	left := slices.DeleteFunc(slices.Clone(cards), func(c board.Card) bool { return !c.Picked() })
	return a.reportOutcome(cards, len(left) > 0, func(w io.Writer) {
		switch {
		case len(left) > 0:
			fmt.Fprintf(w, "\n%s cannot move:\n", text.Count(len(left), "card"))
			printCards(w, left)
			if slices.ContainsFunc(left, func(c board.Card) bool { return c.State == board.Ready }) {
				fmt.Fprintf(w, "A session is missing. Start it, or: lead %s --spawn\n", layout)
			}
		case slices.ContainsFunc(cards, func(c board.Card) bool { return c.Column == board.Done && c.PullRequest == "" }):
			fmt.Fprintln(w, "\nEvery picked card is done. Bring them to your branch with: lead land --integration")
		case slices.ContainsFunc(cards, func(c board.Card) bool { return c.Column == board.Done }):
			fmt.Fprintln(w, "\nEvery picked card is done, and its pull request is merged.")
		default:
			fmt.Fprintln(w, "\nNo card is picked. Pick one with: lead card pick ID")
		}
	})
}

func (a *app) laneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lane NAME",
		Short: "Be a session of the board: plan, run, sync, or lane-1 … lane-N",
		Long: `Do the stages that the lead sends to NAME, with this command's agent flags, until
it is interrupted. It may start before or after the lead, and with --store in a
clone on another machine.`,
		Example: `  lead lane run --agent codex
  LEAD_STORE=postgres://lead@db.example.com/shop lead lane lane-2`,
		Args:      usage(1, 1),
		ValidArgs: append(board.Kanban.Sessions(), "lane-1"),
		RunE: a.withBoard(func(ctx context.Context, d projectBoard, args []string) error {
			lane, setup, err := stages.Lane(ctx, d.project, d.Board, args[0])
			if err != nil {
				return err
			}
			fmt.Fprintln(a.progress(), setup)
			lane.Watch = a.printCardEvent
			return d.Serve(ctx, lane)
		}),
	}
	addAgentFlags(cmd)
	return cmd
}
