package problem

import (
	"errors"
	"strings"
	"syscall"
)

var errFullDisk = errors.New("the disk is full")

// ExplainFullDisk adds the way forward to a failure for lack of space, which
// git, SQLite and Go each word in their own way. It leaves any other error, and nil, alone.
func ExplainFullDisk(err error) error {
	if err == nil || errors.Is(err, errFullDisk) || KindOf(err) != KindFailure {
		return err
	}
	message := strings.ToLower(err.Error())
	if !errors.Is(err, syscall.ENOSPC) && !strings.Contains(message, "no space left") && !strings.Contains(message, "disk is full") {
		return err
	}
	return Failure("%w: %w", errFullDisk, err).Fix("free some space (`lead clean` frees worktrees), then repeat this command; no work is lost")
}
