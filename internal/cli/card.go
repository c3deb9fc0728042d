package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"lead/internal/board"
	"lead/internal/board/stages"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run"
)

func (a *app) cardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "card",
		Short: "Add, pick and look at cards",
		Long: `A card is a piece of work on the board. It waits in the backlog until you pick it;
from there "lead kanban" or "lead factory" moves it, on evidence alone.`,
		Example: `  lead card add "Cap the cart at ten items"
  lead card pick t1 --approve
  lead factory 2 --spawn --until-idle`,
	}
	cmd.AddCommand(
		a.cardAddCommand(), a.cardListCommand(), a.cardShowCommand(), a.cardEditCommand(), a.cardMoveCommand(),
		a.cardPickCommand(), a.cardDropCommand(), a.cardImportCommand(),
		a.eachCardCommand("unpick", "Put cards back in the backlog; their SPECs and branches stay", (*board.Board).Unpick),
		a.eachCardCommand("approve", "Give the kickoff approval that a planned card waits for", (*board.Board).Approve),
		a.cardRetryCommand(),
		a.eachCardCommand("undrop", "Put dropped cards back in the queue", (*board.Board).Undrop),
	)
	for _, sub := range cmd.Commands() {
		a.jsonFlag(sub)
	}
	return cmd
}

// projectBoard is a board with the project that it belongs to.
type projectBoard struct {
	*board.Board
	project *project.Project
}

// withBoard opens the board for a command.
func (a *app) withBoard(run func(ctx context.Context, d projectBoard, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		p, err := a.openProject(cmd)
		if err != nil {
			return err
		}
		return run(cmd.Context(), projectBoard{board.New(p.Store, p.Repo.StateDir), p}, args)
	}
}

type draftFlags struct {
	class, spec, check string
	needs              []string
}

func (f *draftFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.class, "class", "", "A (trivial change), B (defect) or C (design change, the default for a new card)")
	cmd.Flags().StringVar(&f.spec, "spec", "", "the `SPEC` that the card comes with; it is validated, never rewritten")
	cmd.Flags().StringVar(&f.check, "check", "", "the `command` that decides a card of class A or B; for B it must fail before the fix")
	cmd.Flags().StringArrayVar(&f.needs, "needs", nil, "the `cards` whose work it starts from, such as t3,t5, or none")
}

func (f draftFlags) draft(ctx context.Context, root string, words []string) (board.Draft, error) {
	d := board.Draft{Text: strings.Join(words, " "), Class: board.Class(f.class), Check: f.check, Needs: f.needs}
	if f.spec == "" {
		return d, nil
	}
	cwd, err := filepath.Abs(".")
	if err != nil {
		return d, err
	}
	s, err := run.Find(ctx, cwd, f.spec)
	if err != nil {
		return d, err
	}
	path, err := filepath.Rel(root, s.Path)
	if err != nil || !filepath.IsLocal(path) {
		return d, problem.Input("%s lies outside the project %s", s.Path, root).Fix("move the SPEC into the project")
	}
	d.Spec = board.SpecRef{ID: s.ID, Path: path}
	return d, nil
}

func (a *app) cardAddCommand() *cobra.Command {
	var flags draftFlags
	cmd := &cobra.Command{
		Use:   "add TEXT",
		Short: "Add a card to the backlog, and print its id",
		Example: `  lead card add "Cap the cart at ten items"
  lead card add "Carry out the cart SPEC" --spec SPEC-CART-001
  lead card add "The total ignores coupons" --class B --check "go test ./cart -run TestCoupon"
  lead card add "Show the cap on the cart page" --needs t3`,
		Args: usage(1, math.MaxInt),
		RunE: a.withBoard(func(ctx context.Context, d projectBoard, args []string) error {
			draft, err := flags.draft(ctx, d.project.Root, args)
			if err != nil {
				return err
			}
			card, err := d.Add(ctx, draft)
			if err != nil {
				return err
			}
			return a.report(card, func(w io.Writer) { fmt.Fprintln(w, card.ID) })
		}),
	}
	flags.add(cmd)
	return cmd
}

func (a *app) cardEditCommand() *cobra.Command {
	var flags draftFlags
	cmd := &cobra.Command{
		Use:   "edit ID [TEXT]",
		Short: "Change a card's text, class, SPEC, check or needs",
		Long: `Change a card's text, class, SPEC, check or needs. A new class, SPEC or check makes the
card start over, and so does a new text before its plan has been accepted.`,
		Example: `  lead card edit t7 "Cap the cart at twelve items"
  lead card edit t7 --class A
  lead card edit t7 --needs none`,
		Args: usage(1, math.MaxInt),
		RunE: a.withBoard(func(ctx context.Context, d projectBoard, args []string) error {
			draft, err := flags.draft(ctx, d.project.Root, args[1:])
			if err != nil {
				return err
			}
			if draft.Empty() {
				return problem.Input("nothing to change").Fix("give a text, --class, --spec, --check or --needs")
			}
			return a.reportCard(d.Edit(ctx, args[0], draft))
		}),
	}
	flags.add(cmd)
	return cmd
}

func (a *app) cardMoveCommand() *cobra.Command {
	var to board.Place
	cmd := &cobra.Command{
		Use:   "move ID --top|--bottom|--before ID|--after ID",
		Short: "Change the order in which cards are taken",
		Example: `  lead card move t7 --top
  lead card move t7 --after t3`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 2 {
				return problem.Input("only the lead changes a card's column, on evidence; move changes the order").Fix("lead card move %s --top", args[0])
			}
			return usage(1, 1)(cmd, args)
		},
		RunE: a.withBoard(func(ctx context.Context, d projectBoard, args []string) error {
			return a.reportCard(d.Move(ctx, args[0], to))
		}),
	}
	cmd.Flags().BoolVar(&to.Top, "top", false, "make it the first")
	cmd.Flags().BoolVar(&to.Bottom, "bottom", false, "make it the last")
	cmd.Flags().StringVar(&to.Before, "before", "", "put it just before the card with this `ID`")
	cmd.Flags().StringVar(&to.After, "after", "", "put it just after the card with this `ID`")
	return cmd
}

func (a *app) cardPickCommand() *cobra.Command {
	var o board.PickOptions
	cmd := a.eachCardCommand("pick", "Ask for cards to be carried out", func(b *board.Board, ctx context.Context, id string) (board.Card, error) {
		return b.Pick(ctx, id, o)
	})
	cmd.Example += "\n  lead card pick t7 --approve --lane lane-2"
	cmd.Flags().BoolVar(&o.Approve, "approve", false, "give the kickoff approval in advance")
	cmd.Flags().StringVar(&o.Lane, "lane", "", "the `name` of the factory lane that is to take it")
	return cmd
}

func (a *app) cardDropCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "drop ID [REASON]",
		Short:   "Mark a card as not wanted",
		Example: `  lead card drop t7 "Covered by t3"`,
		Args:    usage(1, math.MaxInt),
		RunE: a.withBoard(func(ctx context.Context, d projectBoard, args []string) error {
			return a.reportCard(d.Drop(ctx, args[0], strings.Join(args[1:], " ")))
		}),
	}
}

// eachCardCommand makes a command that does one thing to each card named, or to none.
func (a *app) eachCardCommand(verb, short string, do board.Action) *cobra.Command {
	return &cobra.Command{
		Use:     verb + " ID...",
		Short:   short,
		Example: fmt.Sprintf("  lead card %s t7 t8", verb),
		Args:    usage(1, math.MaxInt),
		RunE: a.withBoard(func(ctx context.Context, d projectBoard, ids []string) error {
			return a.reportCards(d.Each(ctx, ids, do))
		}),
	}
}

func (a *app) cardRetryCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "retry ID...",
		Short:   "Let held cards flow again; a blocked or halted run gets new attempts",
		Example: "  lead card retry t7 t8",
		Args:    usage(1, math.MaxInt),
		RunE: a.withBoard(func(ctx context.Context, d projectBoard, ids []string) error {
			return a.reportCards(stages.Retry(ctx, d.project, d.Board, ids...))
		}),
	}
}

func (a *app) reportCards(cards board.Cards, err error) error {
	if err != nil {
		return err
	}
	if len(cards) == 1 {
		return a.reportCard(cards[0], nil)
	}
	return a.report(cards, func(w io.Writer) { printCards(w, cards) })
}

func (a *app) reportCard(card board.Card, err error) error {
	if err != nil {
		return err
	}
	return a.report(card, func(w io.Writer) { printCards(w, board.Cards{card}) })
}
