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

	"golang.org/x/sync/errgroup"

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
	// From is a document to convert. With it, Goal is an optional remark.
	From *Document
	// Issue is the URL of the issue that the work closes, if any.
	Issue string
	// Quick sends no scouts, and asks for one milestone if the change is small.
	Quick bool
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
	// fixed are the files of the draft that the lead writes, and amends is nil for a new SPEC.
	fixed  draft
	amends *amended
}

func newPlanning(ctx context.Context, p *project.Project, o PlanOptions) (pl *planning, err error) {
	pl = &planning{PlanOptions: o, project: p, emit: p.Logger(o.ID, o.Card, o.Watch)}
	pl.crew = crew.New(p, crew.Options{SpecID: o.ID, Emit: pl.emit})
	pl.verifier, err = p.Verifier(ctx)
	return pl, err
}

// Plan writes a SPEC for a goal into the user's checkout, once it is fit to run.
func Plan(ctx context.Context, p *project.Project, o PlanOptions) (s *spec.Spec, err error) {
	if o.Goal = strings.TrimSpace(o.Goal); o.Goal == "" && o.From == nil {
		return nil, problem.Input("the goal is empty").Fix(`lead plan "Cap the cart at ten items"`)
	}
	if err := o.From.validate(); err != nil {
		return nil, err
	}
	if o.Base == "" {
		if o.Base, err = p.Repo.Refs.Head(ctx); err != nil {
			return nil, err
		}
	}
	if o.ID, err = ClaimID(ctx, p, o.ID, o.Subject()); err != nil {
		return nil, err
	}
	pl, err := newPlanning(ctx, p, o)
	if err != nil {
		return nil, err
	}
	ctx, stopLogging := pl.emit.LogWaits(ctx)
	defer stopLogging()
	if o.From != nil || o.Quick {
		if pl.fixed, err = o.sourceFiles(p.Root); err != nil {
			return nil, err
		}
	}
	write := pl.withPlanner
	if o.Brief != Full && o.From == nil {
		write = pl.withoutPlanner
	}
	d, err := write(ctx)
	if err != nil {
		return nil, crew.AsProblem(err)
	}
	pl.label(d)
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
	if err := pl.verifier.Ready(ctx, pl.Base); err != nil {
		return nil, err
	}
	brief, err := pl.brief(ctx)
	if err != nil {
		return nil, err
	}
	place, err := pl.crew.Open(ctx, site.Write, pl.Base)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, place.Close()) }()

	if pl.amends != nil {
		if err := pl.amends.handOver(place.Dir, brief.Folder); err != nil {
			return nil, err
		}
	}
	for attempt := 1; ; attempt++ {
		answer, err := crew.Ask[role.AuthorReply](ctx, pl.crew, crew.Call{Brief: brief, Site: place, Attempt: attempt}, nil)
		previous := d
		if d = pl.collect(place.Dir, brief.Folder); err != nil {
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

func (pl *planning) brief(ctx context.Context) (brief role.PlannerBrief, err error) {
	const mostFailing = 40
	suiteWait := time.Minute
	if pl.Quick {
		suiteWait = 15 * time.Second
	}
	brief = role.PlannerBrief{
		Goal: pl.Goal, ID: pl.ID, Folder: path.Join(spec.Home, pl.ID), Today: time.Now().Format(time.DateOnly),
		Quick: pl.Quick && pl.From == nil, Document: pl.From.brief(),
	}
	if pl.amends != nil {
		brief.Amends = slices.Sorted(maps.Keys(pl.amends.before))
	}
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() (err error) {
		brief.Recon, err = pl.scout(ctx)
		return err
	})
	both.Go(func() error {
		// A planner can do without the failing tests, so a slow or broken suite does not hold it up.
		found, _ := pl.verifier.Standing(ctx, &spec.Spec{ID: pl.ID, Root: pl.project.Root}, pl.Base, suiteWait)
		brief.Gates, brief.Failing = found.Gates, found.Failing[:min(len(found.Failing), mostFailing)]
		return nil
	})
	err = both.Wait()
	return brief, err
}

func (pl *planning) scout(ctx context.Context) (string, error) {
	// A document has done the scouts' work of saying what to change.
	if !pl.project.Config.Recon || pl.Quick || pl.From != nil {
		return "", nil
	}
	scouts, err := recon.Scouts(ctx, pl.project.Repo, pl.Base)
	if err != nil {
		return "", err
	}
	findings, err := recon.Run(ctx, pl.crew, pl.Base, "What should a planner know about this goal?\n"+pl.Goal, recon.Among(recon.GeneralLenses(), scouts))
	if err != nil {
		return "", err
	}
	if err := findings.SavePlanned(pl.project.Root, pl.ID); err != nil {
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
func (pl *planning) collect(worktree, folder string) draft {
	const largest = 1 << 20
	d := draft{}
	root, err := os.OpenRoot(worktree)
	if err != nil {
		return d
	}
	defer root.Close()
	names := []string{"spec.md", "plan.md", "acceptance.md", "design.md", "research.md"}
	if pl.amends != nil {
		if pl.amends.spec.Format != spec.MoAI {
			names = nil
		}
		// A file that the planner deletes stays as it was.
		maps.Copy(d, pl.amends.before)
		names = slices.AppendSeq(names, maps.Keys(d))
	}
	for _, name := range names {
		file := filepath.Join(folder, name)
		if info, err := root.Lstat(file); err == nil && info.Mode().IsRegular() && info.Size() <= largest {
			if data, err := fs.ReadFile(root.FS(), file); err == nil {
				d[name] = string(data)
			}
		}
	}
	if len(d) > 0 {
		maps.Copy(d, pl.fixed)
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
	if pl.amends != nil {
		return fmt.Errorf("%w\n  the SPEC is as it was, and the planner's draft is in %s", cause, path.Join(".moai/reports/drafts", pl.ID))
	}
	return fmt.Errorf("%w\n  the draft is in %s; mend it and move it to %s/, or plan again with more detail", cause, kept, spec.Home)
}

func (pl *planning) tell(ctx context.Context, format string, args ...any) error {
	return pl.emit(ctx, "", event.Notice{Text: fmt.Sprintf(format, args...)})
}
