package record

import (
	"time"

	"lead/internal/check"
	"lead/internal/event"
)

// Evidence is a result with everything that backs it. Its texts are already
// redacted and capped.
type Evidence struct {
	event.Result
	Commit  string
	Sandbox string
	Started time.Time
	Took    time.Duration
	// Steps are the statements that the lead ran, in order.
	Steps []Step
	// Output is what they printed, and becomes the .out file.
	Output []byte
	// Detail is further text for the .log file: the tests that ran, what the
	// base showed, the lines that the peer cited.
	Detail string
	// JudgeDiff is the diff of the changed files that judge this criterion.
	JudgeDiff string
	Artifacts []Artifact
}

// Step is one statement of a check and how it went.
type Step struct {
	Command  string
	Expected string
	Exit     int
	Verdict  check.Verdict
}

// Artifact is a file that a check left in $LEAD_ARTIFACTS.
type Artifact struct {
	// Name is a clean relative path with forward slashes.
	Name string
	Data []byte
}
