package event

import (
	"fmt"
	"slices"

	"lead/internal/text"
)

// KindExamined is the kind of Examined.
const KindExamined Kind = "run.examined"

// Examined pins the tests of one call of the examiner. Until the run is done
// they exist only here: no agent or check can read the log, and every lane can.
type Examined struct {
	// Covers has the criteria that it was asked about, each with a digest of the
	// words that its tests were written from.
	Covers map[string]string `json:"covers"`
	Tests  []HeldOutTest     `json:"tests,omitempty"`
	// Files are those that it left in its worktree, and that some test needs.
	Files []TestFile `json:"files,omitempty"`
	// Dropped says why each test that is not among Tests was refused.
	Dropped []string `json:"dropped,omitempty"`
	// Fault completes the sentence "the examiner …" when it gave no reply.
	Fault string `json:"fault,omitempty"`
	// Retry is set when no examiner could work, so that the next process asks again.
	Retry bool `json:"retry,omitempty"`
}

// HeldOutTest is one test of the examiner's.
type HeldOutTest struct {
	// ID is a hash of its script and files.
	ID        string `json:"id"`
	Criterion string `json:"criterion"`
	Script    string `json:"script,omitempty"`
	// Files are the paths of those of the exam's files that it runs with.
	Files []string `json:"files,omitempty"`
	// Final marks a test that needs the work of every milestone.
	Final bool `json:"final,omitempty"`
}

// TestFile is a file of the examiner's. Its path is from the project's root.
type TestFile struct {
	Path       string `json:"path"`
	Data       []byte `json:"data"`
	Executable bool   `json:"executable,omitempty"`
}

func (Examined) Kind() Kind { return KindExamined }
func (e Examined) Line() string {
	line := "pinned " + text.Count(len(e.Tests), "held-out test")
	switch {
	case e.Fault != "":
		return "no held-out tests: the examiner " + e.Fault
	case len(e.Tests)+len(e.Dropped) == 0:
		return "no held-out tests: the examiner offered none"
	case len(e.Dropped) > 0:
		return fmt.Sprintf("%s, and dropped %d: %s", line, len(e.Dropped), text.Abridge(e.Dropped))
	default:
		return line
	}
}

func (e Examined) withoutText() Examined {
	e.Files, e.Tests = nil, slices.Clone(e.Tests)
	for i := range e.Tests {
		e.Tests[i].Script, e.Tests[i].Files = "", nil
	}
	return e
}

// HeldOutOutcome is how a held-out test went.
type HeldOutOutcome string

// The outcomes of a held-out test.
const (
	TestPassed HeldOutOutcome = "passed"
	TestFailed HeldOutOutcome = "failed"
	// TestSetAside failed, and a ruling found that it asks for more than the user did.
	TestSetAside HeldOutOutcome = "set-aside"
)

// HeldOutResult is all that the record holds of a test that has not failed.
type HeldOutResult struct {
	ID      string         `json:"id"`
	Outcome HeldOutOutcome `json:"outcome"`
}
