package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"lead/internal/land"
	"lead/internal/problem"
	"lead/internal/record"
	"lead/internal/text"
)

type landOptions struct {
	land.Options
	pullRequest, resolve, integration, heldOut bool
}

func (a *app) landCommand() *cobra.Command {
	var o landOptions
	cmd := &cobra.Command{
		Use:   "land SPEC",
		Short: "Merge a finished run into your branch, or open a pull request",
		Long: `Merge the branch lead/<id> into the branch that you have checked out. Your
uncommitted and staged changes stay as they are. If your branch has moved since
the run began, the merged tree has to pass the checks first. Landing ticks the
plan's boxes for the tasks that were done.

Only the work that lead diff shows is landed: commits on which the run was built
and which your branch lacks are left behind.

A run is refused if it is unfinished, if its audit failed, or if its SPEC, branch
or evidence has changed since it was checked. Nothing is pushed without --pr.`,
		Example: `  lead land SPEC-CART-001
  lead land SPEC-CART-001 --squash -m "Cap the cart at ten items"
  lead land SPEC-CART-001 --resolve
  lead land SPEC-CART-001 --pr
  lead land --integration`,
		Args: usage(0, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 2 && o.Squash && o.Message == "" {
				args, o.Message = args[:1], args[1]
			}
			if err := o.validate(args); err != nil {
				return err
			}
			return a.reportLanding(cmd, args, o)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.Squash, "squash", false, "land the work as one commit")
	flags.StringVarP(&o.Message, "message", "m", "", "the message of the squash or merge commit")
	flags.BoolVar(&o.pullRequest, "pr", false, "push the branch and its evidence, and open a pull request with gh")
	flags.BoolVar(&o.integration, "integration", false, "land the board's finished cards, from "+record.IntegrationBranch)
	flags.BoolVar(&o.heldOut, "held-out-tests", false, "also commit the examiner's tests to the project")
	flags.BoolVar(&o.resolve, "resolve", false, "have an author mend a conflict with your branch, check the merge, and land")
	addAgentFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func (o landOptions) validate(args []string) error {
	switch {
	case o.integration && (len(args) > 0 || o.pullRequest):
		return problem.Input("--integration takes neither a SPEC nor --pr").Fix("lead land --integration")
	case o.resolve && (o.integration || o.pullRequest || o.heldOut):
		return problem.Input("--resolve mends the merge of one SPEC with your branch").Fix("lead land SPEC --resolve")
	case !o.integration && len(args) != 1:
		return problem.Input("name one SPEC to land").Fix("lead land SPEC, or lead land --integration")
	case o.heldOut && (o.pullRequest || o.integration):
		return problem.Input("--held-out-tests commits one SPEC's tests to your own branch").Fix("lead land SPEC --held-out-tests, once the work is merged")
	case o.pullRequest && (o.Squash || o.Message != ""):
		return problem.Input("--pr pushes the commits that were checked, and makes no new one").Fix("lead land %s --pr, and squash when you merge it", text.ShellWord(args[0]))
	}
	return nil
}

func (a *app) reportLanding(cmd *cobra.Command, args []string, o landOptions) error {
	o.Progress = func(line string) { fmt.Fprintln(a.progress(), line) }
	result, err := a.land(cmd, args, o)
	if err != nil {
		return err
	}
	return a.reportOutcome(result, result.Blocked(), func(w io.Writer) { printLanding(w, result) })
}

func (a *app) land(cmd *cobra.Command, args []string, o landOptions) (land.Result, error) {
	if o.integration {
		p, err := a.openProject(cmd)
		if err != nil {
			return land.Result{}, err
		}
		return land.Integration(cmd.Context(), p, o.Options)
	}
	p, s, err := a.openSpec(cmd, args[0])
	if err != nil {
		return land.Result{}, err
	}
	if o.pullRequest {
		return land.PullRequest(cmd.Context(), p, s)
	}
	if o.resolve {
		return land.Resolving(cmd.Context(), p, s, o.Options, a.runOptions(cmd))
	}
	if o.heldOut {
		return land.WithHeldOutTests(cmd.Context(), p, s, o.Options)
	}
	return land.Spec(cmd.Context(), p, s, o.Options)
}

func printAddedTests(w io.Writer, added land.AddedTests) {
	if added.Count == 0 {
		fmt.Fprintln(w, "No held-out test was added.")
	} else {
		fmt.Fprintf(w, "The project has %s; run them with: lead verify %s\n", text.Count(added.Count, "held-out test"), text.ShellWord(added.Checks))
	}
	if added.LeftOut > 0 {
		fmt.Fprintf(w, "Left out %s that would replace a file of the project; the evidence has them.\n", text.Count(added.LeftOut, "test"))
	}
}

func printLanding(w io.Writer, r land.Result) {
	if r.HeldOut != nil {
		defer printAddedTests(w, *r.HeldOut)
	}
	switch r.Outcome {
	case land.Landed:
		fmt.Fprintf(w, "Landed %s on %s at %.7s.\n", r.Branch, r.Onto, r.Commit)
		if len(r.Resolved) > 0 {
			fmt.Fprintf(w, "An author mended the conflicts in\n%s\n", text.List(r.Resolved))
		}
	case land.AlreadyLanded:
		fmt.Fprintf(w, "%s already has the work of %s; nothing to do.\n", r.Onto, r.Branch)
		return
	case land.Published:
		fmt.Fprintf(w, "Pushed %s and its evidence.\n%s\n", r.Branch, r.URL)
	case land.Conflicted:
		fmt.Fprintf(w, "Nothing was landed: %s conflicts with %s in\n%s\n", r.Branch, r.Onto, text.List(r.Conflicts))
	case land.Failed:
		fmt.Fprintf(w, "Nothing was landed: %s does not pass once it is merged with %s.\n", r.Branch, r.Onto)
		for _, f := range r.Failures {
			fmt.Fprintf(w, "\n%s %s is %s: %s\n", f.Spec, f.Criterion, f.Verdict, text.Line(f.Reason, 300))
			if f.Seen != "" {
				fmt.Fprintln(w, text.Indent(text.Clip(f.Seen, 1500), 4))
			}
		}
	}
	if r.LeftBehind > 0 {
		fmt.Fprintf(w, "%s was built on %s that %s lacks; only its own work can land.\n", r.Branch, text.Count(r.LeftBehind, "commit"), r.Onto)
	}
	printNotices(w, r.Notices)
	if r.Blocked() {
		if r.Spec != "" && r.LeftBehind == 0 {
			fmt.Fprintf(w, "\nTo have an author mend it: lead land %s --resolve\n", r.Spec)
		}
		fmt.Fprintf(w, "\nBring %s into %s and mend it there, then land again:\n  %s\n", r.Onto, r.Branch, strings.Join(r.Fix, "\n  "))
	}
}
