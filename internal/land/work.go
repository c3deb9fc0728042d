package land

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run/state"
	"lead/internal/spec"
)

// Range is the work between two commits.
type Range struct {
	Base    string       `json:"base"`
	Commit  string       `json:"commit"`
	Changes []git.Change `json:"changes"`
	// Parts is set when other work lies between the two commits as well. The
	// work is then the listed changes of each part, in order.
	Parts []Range `json:"parts,omitempty"`
}

// Work returns what a run has put on its branch. Given a milestone, it returns
// all that this one did: its folds, and its latest attempt if that has not folded.
func Work(ctx context.Context, p *project.Project, s *spec.Spec, milestone string) (Range, error) {
	st, err := startedRun(ctx, p, s)
	if err != nil {
		return Range{}, err
	}
	return WorkOf(ctx, p.Repo, st, milestone)
}

// WorkOf is Work for a caller that has the run's state.
func WorkOf(ctx context.Context, repo *git.Repo, st *state.Run, milestone string) (Range, error) {
	if milestone == "" {
		base, err := baseOfWork(ctx, repo, st)
		if err != nil {
			return Range{}, err
		}
		return between(ctx, repo, base, st.Tip)
	}
	i := slices.IndexFunc(st.Milestones, func(m *state.Milestone) bool { return strings.EqualFold(m.ID, milestone) })
	if i < 0 {
		return Range{}, problem.Input("%s has no milestone %s", st.Spec, milestone).Fix("lead show %s", st.Plan.Arg)
	}
	m := st.Milestones[i]
	switch spans := m.Spans(); {
	case len(spans) > 1:
		return scattered(ctx, repo, spans)
	case len(spans) == 1:
		return between(ctx, repo, spans[0].Base, spans[0].Commit)
	case m.Fold != nil || m.Work != nil:
		return between(ctx, repo, st.Tip, st.Tip)
	default:
		return Range{}, problem.Input("%s has no work yet", m.ID).Fix("lead status %s", st.Plan.Arg)
	}
}

func between(ctx context.Context, repo *git.Repo, base, commit string) (Range, error) {
	changes, err := repo.Diffs.Changes(ctx, base, commit)
	return Range{Base: base, Commit: commit, Changes: append([]git.Change{}, changes...)}, err
}

// scattered returns the work of spans that have other work between them. A file
// that nobody else touched gets one diff, and any other one for each span.
func scattered(ctx context.Context, repo *git.Repo, spans []state.Span) (Range, error) {
	whole, err := between(ctx, repo, spans[0].Base, spans[len(spans)-1].Commit)
	if err != nil {
		return Range{}, err
	}
	parts, shared := []Range{whole}, map[string]bool{}
	share := func(c git.Change) { shared[c.Path], shared[cmp.Or(c.OldPath, c.Path)] = true, true }
	isShared := func(c git.Change) bool { return shared[c.Path] || shared[c.OldPath] }
	for i, span := range spans {
		if i > 0 {
			others, err := repo.Diffs.Changes(ctx, spans[i-1].Commit, span.Base)
			if err != nil {
				return Range{}, err
			}
			for _, c := range others {
				share(c)
			}
		}
		part, err := between(ctx, repo, span.Base, span.Commit)
		if err != nil {
			return Range{}, err
		}
		parts = append(parts, part)
	}
	// A rename shares a file under its other name too.
	for known := 0; known < len(shared); {
		known = len(shared)
		for _, part := range parts {
			for _, c := range part.Changes {
				if isShared(c) {
					share(c)
				}
			}
		}
	}
	whole.Changes = []git.Change{}
	for i, part := range parts {
		part.Changes = slices.DeleteFunc(part.Changes, func(c git.Change) bool { return isShared(c) == (i == 0) })
		if len(part.Changes) > 0 {
			whole.Parts, whole.Changes = append(whole.Parts, part), append(whole.Changes, part.Changes...)
		}
	}
	return whole, nil
}

func (r Range) parts() []Range {
	if r.Parts == nil {
		return []Range{r}
	}
	return r.Parts
}

// Only returns the work on one file.
func (r Range) Only(path string) Range {
	only := Range{Base: r.Base, Commit: r.Commit}
	for _, part := range r.parts() {
		if i := slices.IndexFunc(part.Changes, func(c git.Change) bool { return c.Path == path }); i >= 0 {
			part.Changes = part.Changes[i : i+1]
			only.Parts, only.Changes = append(only.Parts, part), append(only.Changes, part.Changes...)
		}
	}
	return only
}

// Write writes the whole diff.
func (r Range) Write(ctx context.Context, repo *git.Repo, w io.Writer, format git.DiffFormat) error {
	if r.Parts == nil && len(r.Changes) > 0 {
		return repo.Diffs.WriteDiff(ctx, w, format, r.Base, r.Commit)
	}
	for _, part := range r.Parts {
		var paths []string
		for _, c := range part.Changes {
			paths = append(paths, c.Path, cmp.Or(c.OldPath, c.Path))
		}
		if err := repo.Diffs.WriteDiff(ctx, w, format, part.Base, part.Commit, slices.Compact(paths)...); err != nil {
			return err
		}
	}
	return nil
}

// baseOfWork returns the commit from which the run's own work starts, as landing sees it.
func baseOfWork(ctx context.Context, repo *git.Repo, st *state.Run) (string, error) {
	onto, err := repo.Refs.Branch(ctx)
	if err != nil {
		return "", err
	}
	up, err := upstreamOfRun(ctx, repo, st, onto)
	return up.base, err
}
