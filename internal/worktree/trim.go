package worktree

import (
	"context"
	"errors"
	"fmt"

	"lead/internal/disk"
)

// Trim removes idle worktrees until the pool takes at most limit bytes, the least
// recently used first. The latest of each named class stays whatever its size, so
// that the next command starts warm. So does one with anybody's work in it.
func (p *Pool) Trim(ctx context.Context, limit int64, classes ...string) error {
	slots, err := p.slots()
	if err != nil {
		return err
	}
	wanted := map[string]bool{}
	for _, class := range classes {
		wanted[class] = true
	}
	var kept, spare []*slot
	for _, s := range slots {
		if wanted[s.state.Class] && !s.retired {
			wanted[s.state.Class], kept = false, append(kept, s)
		} else {
			spare = append(spare, s)
		}
	}
	if len(spare) == 0 {
		return nil
	}
	// Trees that keep the same installs are much alike, and one walk of a large tree is enough.
	sizes, total := map[string]int64{}, int64(0)
	for i, s := range append(kept, spare...) {
		installs := fmt.Sprint(s.state.Kept)
		if sizes[installs] == 0 {
			sizes[installs] = disk.Measure(s.dir).Bytes
		}
		if total += sizes[installs]; i < len(kept) || total <= limit && !s.retired {
			continue
		}
		claimed, claimErr := s.claim(func(state slotState) bool { return !state.holdsWork() })
		if err = errors.Join(err, claimErr, ctx.Err()); claimed {
			err = errors.Join(err, s.wipe(), s.lock.Unlock())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holdsWork reports whether the tree may have something of an agent's or a person's that is nowhere else.
func (s slotState) holdsWork() bool { return s.Unsaved != nil || s.Reservation != "" || s.Visit != "" }
