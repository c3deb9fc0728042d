package problem

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestAFullDiskIsExplainedOnce(t *testing.T) {
	for _, c := range []struct {
		err   error
		times int
	}{
		{&os.PathError{Op: "write", Path: "f", Err: syscall.ENOSPC}, 1},
		{errors.New("database or disk is full (13)"), 1},
		{Blocked("AC-001 is FAIL: No space left on device"), 0},
		{errors.New("permission denied"), 0},
	} {
		got := ExplainFullDisk(fmt.Errorf("run: %w", ExplainFullDisk(c.err)))
		if strings.Count(got.Error(), "lead clean") != c.times || !errors.Is(got, c.err) {
			t.Errorf("%q became %q", c.err, got)
		}
	}
}
