package stage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/recon"
	"lead/internal/record"
	"lead/internal/role"
	"lead/internal/site"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verify"
)

// Brief says how much planning a goal needs.
type Brief int

const (
	// Full has a planner draft milestones and criteria.
	Full Brief = iota
	// Trivial makes the goal itself the one criterion.
	Trivial
	// Defect is Trivial with a check that must fail before the fix.
	Defect
)

// PlanOptions say what to plan.
type PlanOptions struct {
	Goal string
	// ID is the new SPEC's. Empty means one made from the goal.
	ID string
	// Base is the commit to plan on. Empty means HEAD.
	Base  string
	Card  string
	Brief Brief
	// Check is the script of a Trivial or Defect goal. Without one, a binder proposes it.
	Check string
	Watch func(event.Event)
}

// planning is one goal on its way to a SPEC.
type planning struct {
	PlanOptions
	project  *project.Project
	verifier *verify.Verifier
	crew     *crew.Crew
	emit     project.Emit
}

// Plan writes a SPEC for a goal into the user's checkout, once it is fit to run.
func Plan(ctx context.Context, p *project.Project, o PlanOptions) (s *spec.Spec, err error) {
	if o.Goal = strings.TrimSpace(o.Goal); o.Goal == "" {
		return nil, problem.Input("the goal is empty").Fix(`lead plan "Cap the cart at ten items"`)
	}
	if o.Base == "" {
		if o.Base, err = p.Repo.Refs.Head(ctx); err != nil {
			return nil, err
		}
	}
	if o.ID, err = ClaimID(ctx, p, o.ID, o.Goal); err != nil {
		return nil, err
	}
	pl := &planning{PlanOptions: o, project: p, emit: p.Logger(o.ID, o.Card, o.Watch)}
	ctx, stopLogging := pl.emit.LogWaits(ctx)
	defer stopLogging()
	if pl.verifier, err = p.Verifier(ctx); err != nil {
		return nil, err
	}
	pl.crew = crew.New(p, crew.Options{SpecID: o.ID, Emit: pl.emit})

	write := pl.withPlanner
	if o.Brief != Full {
		write = pl.withoutPlanner
	}
	d, err := write(ctx)
	if err != nil {
		return nil, crew.AsProblem(err)
	}
	if s, err = d.publish(p, o.ID); err != nil {
		return nil, err
	}
	return s, signalPlanned(p, s)
}

func signalPlanned(p *project.Project, s *spec.Spec) error {
	return record.New(p.Repo, s).WriteSignal(record.Signal{Stage: record.Plan, Fields: []record.Field{
		{Key: "plan_status", Value: "audit-ready"},
		{Key: "plan_complete_at", Value: time.Now().UTC().Format(time.RFC3339)},
	}})
}

// withPlanner has a planner draft the SPEC, and sends the draft back while it has defects.
func (pl *planning) withPlanner(ctx context.Context) (d draft, err error) {
	agents, err := pl.crew.Ready(ctx, event.Planner)
	if err != nil {
		return nil, err
	}
	if err := pl.tell(ctx, "planning %s; %s", pl.ID, agents); err != nil {
		return nil, err
	}
	brief := role.PlannerBrief{Goal: pl.Goal, ID: pl.ID, Folder: path.Join(spec.Home, pl.ID), Today: time.Now().Format(time.DateOnly)}
	if brief.Recon, err = pl.scout(ctx); err != nil {
		return nil, err
	}
	place, err := pl.crew.Open(ctx, site.Write, pl.Base)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, place.Close()) }()

	for attempt := 1; ; attempt++ {
		answer, err := crew.Ask[role.AuthorReply](ctx, pl.crew, crew.Call{Brief: brief, Site: place, Attempt: attempt}, nil)
		previous := d
		if d = collect(place.Dir, brief.Folder); err != nil {
			return nil, pl.giveUp(d, err)
		}
		if answer.Reply.Status == role.Blocked {
			return nil, pl.giveUp(d, problem.Blocked("the planner says that it cannot be planned: %s", text.Line(answer.Reply.Summary, 1000)))
		}
		found, err := pl.inspect(ctx, d, answer.Fault)
		if err != nil {
			return nil, pl.giveUp(d, err)
		}
		brief.Defects = slices.Concat(found.faults, found.weaknesses)
		last := attempt >= pl.project.Config.Attempts || attempt > 1 && maps.Equal(d, previous)
		switch {
		case len(brief.Defects) == 0:
			return d, nil
		case last && len(found.faults) == 0:
			return d, pl.tell(ctx, "the plan can run, but has weaknesses:\n%s", strings.Join(found.weaknesses, "\n"))
		case last:
			return nil, pl.giveUp(d, problem.Blocked("after %s the plan still has defects:\n    %s", text.Count(attempt, "attempt"), strings.Join(found.faults, "\n    ")))
		}
		if err := pl.tell(ctx, "the draft goes back to the planner:\n%s", strings.Join(brief.Defects, "\n")); err != nil {
			return nil, err
		}
	}
}

func (pl *planning) scout(ctx context.Context) (string, error) {
	if !pl.project.Config.Recon {
		return "", nil
	}
	findings, err := recon.Run(ctx, pl.crew, pl.Base, "What should a planner know about this goal?\n"+pl.Goal, recon.GeneralLenses())
	if err != nil {
		return "", err
	}
	report, err := findings.Save(pl.project.Root, pl.ID+"-plan")
	if err != nil {
		return "", err
	}
	return findings.For(nil), pl.emit(ctx, "", findings.Notice(report))
}

// collect takes the Markdown files of the SPEC's folder from a planner's
// worktree. Whatever else it wrote is dropped with the worktree.
func collect(worktree, folder string) draft {
	const largest = 1 << 20
	d := draft{}
	root, err := os.OpenRoot(worktree)
	if err != nil {
		return d
	}
	defer root.Close()
	for _, name := range []string{"spec.md", "plan.md", "acceptance.md", "design.md", "research.md"} {
		file := filepath.Join(folder, name)
		if info, err := root.Lstat(file); err == nil && info.Mode().IsRegular() && info.Size() <= largest {
			if data, err := fs.ReadFile(root.FS(), file); err == nil {
				d[name] = string(data)
			}
		}
	}
	return d
}

// giveUp keeps a draft that did not become a SPEC where the user can mend it.
func (pl *planning) giveUp(d draft, cause error) error {
	var kept string
	for name, content := range d {
		file, err := record.WriteReport(pl.project.Root, path.Join("drafts", pl.ID, name), content)
		if err != nil {
			return errors.Join(cause, err)
		}
		kept = path.Dir(file)
	}
	if kept == "" {
		return cause
	}
	return fmt.Errorf("%w\n  the draft is in %s; mend it and move it to %s/, or plan again with more detail", cause, kept, spec.Home)
}

func (pl *planning) tell(ctx context.Context, format string, args ...any) error {
	return pl.emit(ctx, "", event.Notice{Text: fmt.Sprintf(format, args...)})
}
