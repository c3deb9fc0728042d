package web

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"lead/internal/board"
	"lead/internal/board/stages"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/spec/view"
)

// planView is a SPEC as the user approves it.
type planView struct {
	view.Spec
	Summary string
	Steps   []planStep
	// Path is the plan's address, and RunPath that of its run if it has one.
	Path, RunPath string
	// Card is the card that carries it, if any.
	Card *cardView
	// Busy is set while a process works on the SPEC. Farewell is the error with which the last one ended.
	Busy     bool
	Farewell string
}

type planStep struct {
	spec.Milestone
	Checks []planCriterion
}

type planCriterion struct {
	view.Criterion
	// Words are shown where commands alone do not decide it.
	Words string
}

func (s *server) newPlanView(written *spec.Spec, card *board.Card) *planView {
	v := &planView{Spec: view.Of(written), Summary: written.Summary, Path: s.planPath(written.ID), Busy: run.Busy(s.project, written.ID)}
	var since time.Time
	if card != nil {
		v.Card, since = &cardView{Card: *card, Base: s.access.base()}, card.Since
	}
	v.Farewell = run.Farewell(s.project, written.ID, since)
	owned := map[string][]planCriterion{}
	for i, c := range v.Criteria {
		shown := planCriterion{Criterion: c}
		if c.Kind != spec.Mechanical {
			shown.Words = written.Criteria[i].Text
		}
		owned[c.Milestone] = append(owned[c.Milestone], shown)
	}
	for _, m := range written.Work() {
		v.Steps = append(v.Steps, planStep{m, owned[m.ID]})
	}
	return v
}

func (s *server) planPath(id string) string { return s.access.base() + "/plans/" + url.PathEscape(id) }

// plan is a SPEC with its card and its run, either of which may be nil.
type plan struct {
	*spec.Spec
	card *board.Card
	run  *loadedRun
}

// planOf takes only an id, so that a request can name no file.
func (s *server) planOf(ctx context.Context, id string) (p plan, err error) {
	if p.card, err = s.cardOf(ctx, id); err != nil {
		return p, err
	}
	if st, err := s.history.loadedRun(ctx, id); err == nil {
		p.run = &st
	}
	switch {
	case p.run != nil:
		p.Spec, err = run.SpecOf(s.project, p.run.Plan)
	case p.card != nil:
		p.Spec, err = stages.PlanOf(ctx, s.project, s.board, p.card.ID)
	case spec.SafeID(id) == id:
		p.Spec, err = run.Find(ctx, s.project.Root, id)
	}
	if err == nil && p.Spec == nil {
		err = problem.Input("%s has no plan yet", id)
	}
	return p, err
}

func (s *server) planPage(r *http.Request) (page, error) {
	p, err := s.planOf(r.Context(), r.PathValue("spec"))
	if err != nil {
		return page{}, err
	}
	v := s.newPlanView(p.Spec, p.card)
	if p.run != nil {
		v.RunPath = s.runPath(p.ID)
	}
	return page{template: "plan-page", Title: p.ID + " · plan", Content: v}, nil
}

func (s *server) runPlan(ctx context.Context, r *http.Request) (string, error) {
	p, err := s.planOf(ctx, r.PathValue("spec"))
	if err != nil {
		return "", err
	}
	return s.start(ctx, p.Spec, "")
}

// amend does what lead plan --amend does, in the background.
func (s *server) amend(ctx context.Context, r *http.Request) (string, error) {
	change := strings.TrimSpace(typed(r, "change"))
	if change == "" {
		return "", problem.Input("say what should change in the plan")
	}
	p, err := s.planOf(ctx, r.PathValue("spec"))
	if err != nil {
		return "", err
	}
	flags := s.flags
	if p.run != nil {
		if flags, err = s.flagsFor(p.run.Launch.Flags); err != nil {
			return "", err
		}
	}
	planner := run.Background{
		Spec: p.ID, Args: slices.Concat([]string{"plan", "--json", "--amend", p.Path}, flags, []string{"--", change}),
		UnderWay: func(e event.Event) bool { return e.Body.Kind() == event.KindAgentStarted },
	}
	return "A planner is amending " + p.ID + ".", planner.Start(ctx, s.project)
}
