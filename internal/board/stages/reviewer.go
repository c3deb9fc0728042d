package stages

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/store"
)

// reviewer is the lead's side of the stages. It calls no agent.
type reviewer struct {
	project *project.Project
	board   *board.Board
	// upstream is the ref or commit that new cards follow, as of when the lead started. It may be empty.
	upstream string
	// notify tells the operator something about a card.
	notify func(card, text string)

	// merging lets one card at a time change the integration branch.
	merging sync.Mutex
	// strangers holds each card and commenter without write access that the operator was told of.
	strangers sync.Map
}

// Prepare implements board.Reviewer.
func (rv *reviewer) Prepare(ctx context.Context, t board.Task) (_ board.Task, err error) {
	fresh := t.Base == ""
	switch {
	case byPullRequest(rv.project, t) && (fresh || t.Stage == board.Sync):
		// The sync resolves conflicts with the base as it now stands.
		t.Base, err = rv.remoteBase(ctx)
	case fresh:
		t.Base, err = rv.startingPoint(ctx, t)
	}
	if err != nil {
		return t, err
	}
	if t.Spec == "" {
		t.Spec, err = rv.unusedID(ctx, t.ID)
	} else if t.Source != "" {
		t.Spec, err = rv.idOf(t)
	}
	if err == nil && fresh {
		err = rv.provideNeeds(ctx, t)
	}
	return t, err
}

// idOf reads the id from the SPEC itself, which an imported card may spell otherwise.
func (rv *reviewer) idOf(t board.Task) (string, error) {
	s, err := loadSpec(rv.project, t)
	if err != nil {
		return "", err
	}
	return s.ID, nil
}

// unusedID steps around the SPECs of a card that started over, or of an earlier board.
func (rv *reviewer) unusedID(ctx context.Context, card string) (string, error) {
	for n := 1; ; n++ {
		id := fmt.Sprintf("SPEC-%s-%03d", strings.ToUpper(card), n)
		if _, err := os.Stat(filepath.Join(rv.project.Root, draftFolder(id))); err == nil {
			continue
		} else if !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		if refs, err := refsOf(ctx, rv.project.Repo, id); err != nil || len(refs) == 0 {
			return id, err
		}
	}
}

// Stamp implements board.Reviewer. It covers the SPEC's files, its branch and
// the operator's commands on its run.
func (rv *reviewer) Stamp(ctx context.Context, t board.Task) (string, error) {
	if t.Spec == "" {
		return "", nil
	}
	if byHand, err := runByHand(ctx, rv.project, t.Spec); err != nil || byHand {
		return "", err
	}
	tip, _, err := rv.project.Repo.Refs.Resolve(ctx, record.BranchRef(spec.SafeID(t.Spec)))
	if err != nil {
		return "", err
	}
	last, err := rv.project.Store.Events(ctx, store.Filter{Spec: t.Spec, Kinds: []event.Kind{event.KindResolved, event.KindStopped, event.KindAudited}, Last: 1})
	if err != nil {
		return "", err
	}
	parts := append(rv.wording(t), tip)
	for _, e := range last {
		parts = append(parts, fmt.Sprint(e.Seq))
	}
	return spec.Digest(parts...), nil
}

// wording returns the SPEC as the operator wrote it, or why it cannot be read.
func (rv *reviewer) wording(t board.Task) []string {
	s, err := loadSpec(rv.project, t)
	if err != nil {
		return []string{err.Error()}
	}
	files, err := filesOf(s)
	if err != nil {
		return []string{err.Error()}
	}
	delete(files, relative(s, s.ProgressPath))
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		parts = append(parts, spec.WithoutStatus(files[name]))
	}
	return parts
}
