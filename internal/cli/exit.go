package cli

import (
	"context"
	"errors"

	"lead/internal/problem"
)

const (
	exitDone        = 0
	exitFailure     = 1
	exitInput       = 2
	exitBlocked     = 3
	exitInterrupted = 130
)

// exitError ends a command that has already said all there is to say.
type exitError int

func (exitError) Error() string { return "already reported" }

// exitStatus prints err and turns it into the exit status.
func (a *app) exitStatus(ctx context.Context, err error) int {
	if err == nil {
		return exitDone
	}
	if status, ok := errors.AsType[exitError](err); ok {
		return int(status)
	}
	status := exitFailure
	switch kind := problem.KindOf(err); {
	case ctx.Err() != nil:
		err, status = errors.New("interrupted"), exitInterrupted
	case kind == problem.KindInput:
		status = exitInput
	case kind == problem.KindBlocked:
		status = exitBlocked
	case !a.parsed:
		err, status = problem.Input("%w", err).Fix("lead --help"), exitInput
	}
	a.warn("%v", err)
	if a.json && !a.reported {
		// The status tells of the error even when stdout is closed.
		_ = a.report(struct {
			Error string `json:"error"`
		}{err.Error()}, nil)
	}
	return status
}
