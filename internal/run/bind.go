package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/google/renameio/v2"

	"lead/internal/bind"
	"lead/internal/crew"
	"lead/internal/project"
	"lead/internal/spec"
	"lead/internal/spec/load"
)

// Bind has a binder propose checks for every criterion that commands do not
// decide, writes those that are sound to the checks file, and returns the SPEC with them.
func Bind(ctx context.Context, p *project.Project, s *spec.Spec, o Options) (*spec.Spec, error) {
	if err := needCriteria(s); err != nil {
		return nil, err
	}
	_, err := hold(ctx, p, s, o, func(e *engine) (err error) {
		base := e.origin()
		if base == "" {
			if base, err = e.repo.Head(ctx); err != nil {
				return err
			}
		}
		if err := e.equip(ctx); err != nil {
			return err
		}
		err = e.propose(ctx, base, slices.DeleteFunc(slices.Clone(s.Criteria), func(c spec.Criterion) bool { return !bind.Wants(c) }))
		s = e.written
		return err
	})
	return s, crew.AsProblem(err)
}

// unbound returns the criteria about which no binder has been asked.
func (e *engine) unbound() []spec.Criterion {
	return slices.DeleteFunc(slices.Clone(e.written.Criteria), func(c spec.Criterion) bool {
		return !bind.Wants(c) || e.state.bound[c.ID].Wording == c.Wording() || e.state.milestone(c.Milestone).settled()
	})
}

func (e *engine) bind(ctx context.Context) error {
	if err := e.propose(ctx, e.origin(), e.unbound()); err != nil {
		return err
	}
	return e.pin(ctx)
}

func (e *engine) propose(ctx context.Context, base string, criteria []spec.Criterion) error {
	binder := bind.Binder{Spec: e.spec, Base: base, Repo: e.repo, Crew: e.crew, Verifier: e.verifier}
	bindings, err := binder.Propose(ctx, criteria)
	if err != nil {
		return err
	}
	// Logged first, since a check that is pinned without its Guard would go unreviewed.
	for _, b := range bindings {
		if err := e.emit(ctx, "", b.Bound); err != nil {
			return err
		}
	}
	if proposals := bind.Accepted(bindings); len(proposals) > 0 {
		return e.writeChecks(proposals)
	}
	return nil
}

// writeChecks adds proposals to the checks file, and reads the SPEC again.
func (e *engine) writeChecks(proposals []load.Proposal) error {
	s := e.written
	existing, err := os.ReadFile(s.ChecksPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := renameio.WriteFile(s.ChecksPath, load.AppendChecks(existing, s, proposals), 0o644); err != nil {
		return fmt.Errorf("write the proposed checks: %w", err)
	}
	if s, err = load.Spec(s.Root, s.Path); err != nil {
		return err
	}
	e.use(s)
	e.crew = e.newCrew()
	return nil
}
