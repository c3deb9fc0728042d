package crew

import (
	"errors"
	"time"

	"lead/internal/problem"
)

// RateLimit is the error of an account that may not go on within max_wait.
type RateLimit struct {
	ResetAt time.Time
}

func (r RateLimit) Error() string {
	if r.ResetAt.IsZero() {
		return "the model service is refusing requests and does not say for how long; resume later"
	}
	return "the account is rate limited for longer than --max-wait; resume after " + r.ResetAt.Local().Format("2006-01-02 15:04 MST")
}

// AsProblem makes a limit that was reached a reason to block, for work that has no blocker report.
func AsProblem(err error) error {
	if _, limited := errors.AsType[RateLimit](err); limited {
		return problem.Blocked("%w", err)
	}
	if errors.Is(err, ErrOverBudget) {
		return problem.Blocked("%w", err).Fix("repeat the command with a higher --budget")
	}
	return err
}
