// Package problem holds the errors that users read: what is wrong, and the
// command that fixes it.
package problem

import (
	"errors"
	"fmt"
)

// Kind says whose move it is, and so decides the exit status.
type Kind int

const (
	// KindFailure means that the lead could not do its job.
	KindFailure Kind = iota
	// KindInput means bad usage or input. Nothing was changed.
	KindInput
	// KindBlocked means that a verdict, a limit or a decision stands in the way.
	KindBlocked
)

// Error is a fault with a way forward.
type Error struct {
	Kind  Kind
	cause error
	fix   string
}

// Failure reports that the lead could not do its job. The format takes %w.
func Failure(format string, args ...any) *Error {
	return &Error{Kind: KindFailure, cause: fmt.Errorf(format, args...)}
}

// Input reports bad usage or input. The format takes %w.
func Input(format string, args ...any) *Error {
	return &Error{Kind: KindInput, cause: fmt.Errorf(format, args...)}
}

// Blocked reports that the user has to decide or mend something first.
func Blocked(format string, args ...any) *Error {
	return &Error{Kind: KindBlocked, cause: fmt.Errorf(format, args...)}
}

// Fix adds the way forward, best given as a command to paste.
func (e *Error) Fix(format string, args ...any) *Error {
	e.fix = fmt.Sprintf(format, args...)
	return e
}

// Error gives the fault, then the fix on a line of its own.
func (e *Error) Error() string {
	if e.fix == "" {
		return e.cause.Error()
	}
	return e.cause.Error() + "\n  " + e.fix
}

func (e *Error) Unwrap() error { return e.cause }

// KindOf returns the kind of the outermost Error in err's chain, or KindFailure.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return KindFailure
}
