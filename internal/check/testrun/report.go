// Package testrun knows which tests a command ran and how each ended, and
// whether that is enough for the command's success to count. It has no side
// effects.
package testrun

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"lead/internal/text"
)

// Runner is a program that runs tests.
type Runner string

// The runners whose reports are understood.
const (
	Go       Runner = "go test"
	Pytest   Runner = "pytest"
	Unittest Runner = "unittest"
	Node     Runner = "node --test"
	Jest     Runner = "Jest"
	Vitest   Runner = "Vitest"
	Cargo    Runner = "cargo test"
	Mocha    Runner = "Mocha"
	Bun      Runner = "bun test"
	Nextest  Runner = "cargo nextest"
	Maven    Runner = "Maven"
	Gradle   Runner = "Gradle"
	JUnit    Runner = "JUnit XML"
)

// Outcome is how a test ended. A test that is expected to fail, or is marked
// as still to do, counts as skipped.
type Outcome string

// The ways in which a test can end.
const (
	Passed  Outcome = "passed"
	Skipped Outcome = "skipped"
	Failed  Outcome = "failed"
)

// Test is one test that a runner reported.
type Test struct {
	// Suite is the file, package folder or module, from the project's root.
	Suite string `json:"suite"`
	// Name is as the runner selects it: TestCart/empty, Cart::test_empty[0].
	Name string `json:"name"`
	// Parent names the test of which this is a subtest or one set of parameters.
	Parent  string  `json:"parent"`
	Outcome Outcome `json:"outcome"`
}

// ID names the test within a project.
func (t Test) ID() string {
	if t.Suite == "" || t.Suite == "." || t.Suite == t.Name {
		return t.Name
	}
	return t.Suite + ": " + t.Name
}

// Counts is a number of tests for each outcome.
type Counts struct{ Passed, Skipped, Failed int }

func (c *Counts) add(outcome Outcome, n int) {
	switch outcome {
	case Passed:
		c.Passed += n
	case Skipped:
		c.Skipped += n
	case Failed:
		c.Failed += n
	}
}

func (c Counts) String() string {
	return fmt.Sprintf("%d passed, %d failed, %d skipped", c.Passed, c.Failed, c.Skipped)
}

// Report is what the runners behind one command did. The zero Report means
// that no runner was seen.
type Report struct {
	Runners []Runner
	Tests   []Test
	// Unnamed counts the tests that a runner summed up without naming them.
	Unnamed Counts
	// Cut names the suites whose process ended before the runner had finished.
	Cut []string
	// Disarmed names the assertions that the project replaced while its tests ran.
	Disarmed []string
	// Broken is set when some tests could not be built or loaded.
	Broken bool
	// Cached is set when a runner replayed an earlier result.
	Cached bool
	// Patterns are the -run patterns that Go's test programs were given.
	Patterns []string
	// Seconds is roughly how long the tests themselves took, without the build and the runner's start.
	Seconds float64
}

// Seen reports whether any runner took part.
func (r Report) Seen() bool { return len(r.Runners) > 0 }

// Counts sums up the named and the unnamed tests.
func (r Report) Counts() Counts {
	counts := r.Unnamed
	for _, test := range r.Tests {
		counts.add(test.Outcome, 1)
	}
	return counts
}

// With returns the tests that ended in this way.
func (r Report) With(outcome Outcome) []Test {
	return slices.DeleteFunc(slices.Clone(r.Tests), func(t Test) bool { return t.Outcome != outcome })
}

// Add takes in what another runner, or another run of the same one, did.
func (r *Report) Add(other Report) {
	r.Runners = union(r.Runners, other.Runners)
	r.Tests = append(r.Tests, other.Tests...)
	r.Unnamed.Passed += other.Unnamed.Passed
	r.Unnamed.Skipped += other.Unnamed.Skipped
	r.Unnamed.Failed += other.Unnamed.Failed
	r.Cut = append(r.Cut, other.Cut...)
	r.Disarmed = union(r.Disarmed, other.Disarmed)
	r.Broken = r.Broken || other.Broken
	r.Cached = r.Cached || other.Cached
	r.Patterns = union(r.Patterns, other.Patterns)
	r.Seconds += other.Seconds
}

// seconds reads a runner's figure of time. What is not one counts as none.
func seconds(figure string) float64 {
	s, _ := strconv.ParseFloat(figure, 64)
	if s > 0 && s < math.MaxInt32 {
		return s
	}
	return 0
}

func union[T comparable](set, more []T) []T {
	for _, item := range more {
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}

// List names the first few tests, and counts the rest.
func List(tests []Test) string {
	ids := make([]string, len(tests))
	for i, test := range tests {
		ids[i] = test.ID()
	}
	return text.Abridge(ids)
}
