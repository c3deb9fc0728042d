package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
	_, err := withSession(ctx, p, s, o, func(ses *session) (err error) {
		b := binder{ses}
		base := b.origin()
		if base == "" {
			if base, err = b.repo.Refs.Head(ctx); err != nil {
				return err
			}
		}
		if err := b.openTools(ctx); err != nil {
			return err
		}
		err = b.propose(ctx, base, slices.DeleteFunc(slices.Clone(s.Criteria), func(c spec.Criterion) bool { return !bind.Wants(c) }))
		s = b.written
		return err
	})
	return s, crew.AsProblem(err)
}

// binder has an agent propose checks for the criteria that have none.
type binder struct{ *session }

// unbound returns the criteria about which no binder has been asked.
func (b binder) unbound() []spec.Criterion {
	return slices.DeleteFunc(slices.Clone(b.written.Criteria), func(c spec.Criterion) bool {
		return !bind.Wants(c) || b.state.Bound[c.ID].Wording == c.Wording() || b.state.Milestone(c.Milestone).Settled()
	})
}

func (b binder) bind(ctx context.Context) error {
	if err := b.propose(ctx, b.origin(), b.unbound()); err != nil {
		return err
	}
	return b.pin(ctx)
}

func (b binder) propose(ctx context.Context, base string, criteria []spec.Criterion) error {
	proposer := bind.Binder{Spec: b.spec, Base: base, Repo: b.repo, Crew: b.crew, Verifier: b.verifier}
	bindings, err := proposer.Propose(ctx, criteria)
	if err != nil {
		return err
	}
	// Logged first, since a check that is pinned without its Guard would go unreviewed.
	for _, binding := range bindings {
		if err := b.emit(ctx, "", binding.Bound); err != nil {
			return err
		}
	}
	if proposals := bind.Accepted(bindings); len(proposals) > 0 {
		return b.writeChecks(proposals)
	}
	return nil
}

// writeBeside writes one of the lead's files for a SPEC. Those of a plan outside the project have no folder at first.
func writeBeside(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o644)
}

// writeChecks adds proposals to the checks file, and reads the SPEC again.
func (b binder) writeChecks(proposals []load.Proposal) error {
	s := b.written
	existing, err := os.ReadFile(s.ChecksPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := writeBeside(s.ChecksPath, load.AppendChecks(existing, s, proposals)); err != nil {
		return fmt.Errorf("write the proposed checks: %w", err)
	}
	if s, err = load.Again(s); err != nil {
		return err
	}
	b.setSpec(s)
	b.crew = b.newCrew()
	return nil
}
