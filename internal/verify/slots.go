package verify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"lead/internal/wait"
)

// slotCount is how many checks the machine runs at once. A suite uses several
// cores, but checks also wait, so even a small machine overlaps three.
func slotCount() int { return max(3, runtime.NumCPU()/2) }

// takeSlot waits for one of the slots that all of the user's runs share. A slot
// is a file lock, so a process that is killed gives its slot back.
func takeSlot(ctx context.Context) (release func(), err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	dir := filepath.Join(cache, "lead", "check-slots")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	for {
		for i := range slotCount() {
			slot := flock.New(filepath.Join(dir, strconv.Itoa(i)))
			taken, err := slot.TryLock()
			if err != nil {
				return nil, fmt.Errorf("waiting for a turn to run a check: %w", err)
			}
			if taken {
				return func() { _ = slot.Unlock() }, nil
			}
		}
		if !wait.For(ctx, 10*time.Millisecond) {
			return nil, ctx.Err()
		}
	}
}
