package testkit

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
)

// EndBackground has the test end what the lead has started in the background for a
// checkout. Such a process still writes there after it has reported its result.
func EndBackground(t testing.TB, checkout string) {
	t.Cleanup(func() {
		// Each keeps its output locked for as long as it lives.
		outputs, _ := filepath.Glob(filepath.Join(checkout, ".git", "lead", "runs", "*.stdout"))
		for _, output := range outputs {
			alive := flock.New(output)
			if ended, _ := alive.TryRLock(); !ended {
				written, _ := os.ReadFile(strings.TrimSuffix(output, ".stdout") + ".pid")
				if pid, err := strconv.Atoi(string(written)); err == nil {
					_ = syscall.Kill(pid, syscall.SIGTERM) // It may have ended since.
				}
			}
			if err := alive.RLock(); err != nil {
				t.Error(err)
			}
			_ = alive.Close()
		}
	})
}
