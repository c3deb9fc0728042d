package check

import (
	"fmt"
	"slices"
)

// Conduct is equal for scripts that do the same when they run, whatever each
// expects. One can then be judged on the other's observations, unless those are Clipped.
func (s Script) Conduct() string {
	// Under "set -e", what a statement expects decides whether its failure ends the script.
	mayExitOnError := slices.ContainsFunc(s.Statements, func(st Statement) bool {
		return slices.ContainsFunc(st.Calls(), func(words []string) bool {
			return len(words) > 0 && oneOf(words[0], "set shopt source . eval")
		})
	})
	if mayExitOnError {
		return s.program("")
	}
	p := s.plan()
	return fmt.Sprintf("%q %v", p.code, p.needs)
}
