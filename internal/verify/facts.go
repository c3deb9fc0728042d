package verify

import (
	"slices"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/spec"
)

// Facts are what the experiments showed of one criterion or gate. Package
// verdict says what follows from them.
type Facts struct {
	Criterion spec.Criterion
	// Evidence backs the facts, and has no verdict yet.
	Evidence record.Evidence

	// Outcome is how the commands went: Pass, Fail, Gap if they tested nothing,
	// or Pending if they were put off. Reason explains all but Pass.
	Outcome check.Verdict
	Reason  string
	// NeedsReading is set when the output has to be read against prose.
	NeedsReading bool
	// Flaky is set when the commands failed, and then passed on the same commit.
	Flaky bool
	// FailedTests are the ids of the tests behind a failure. With KnownFailures
	// they alone explain it, and each failed before the run began.
	FailedTests   []string
	KnownFailures bool

	// Claimed is the verdict that the author gave, and Misquoted a line that it
	// quoted and the output lacks.
	Claimed   check.Verdict
	Misquoted string

	// TurnedGreen is set when something that the commands check failed without
	// the work. It is looked for only until one criterion of the milestone shows it.
	TurnedGreen bool
	// ChangedJudges are the old tests, settings and scripts whose lines were altered.
	ChangedJudges []string
	// InQuestion is set, in provisional facts, when the changes to judges are of a sort that often needs a ruling.
	InQuestion bool
	Findings   []Finding
}

// FindingKind is a way in which a pass rests on more than the work.
type FindingKind string

// The kinds of finding.
const (
	// Changed tests pass in their new form, and not in their old.
	Changed FindingKind = "changed"
	// Removed tests ran on the base, and are gone or skipped.
	Removed FindingKind = "removed"
	// Leans means that the pass depends on changed or new settings, scripts or data.
	Leans FindingKind = "leans"
	// Meddles means that the code under test seems to interfere with its tests.
	Meddles FindingKind = "meddles"
	// Deletes means that many files are gone which the plan does not list.
	Deletes FindingKind = "deletes"
	// Protected is an unlisted change to a file that only "Files:" can hand over.
	Protected FindingKind = "protected"
)

// Finding is the result of an experiment that keeps a pass from counting by itself.
type Finding struct {
	Kind FindingKind
	// Tests are the ids of the tests concerned, or the commands where no test has a name.
	Tests []string
	// WasRed is set when they failed on the base, so that making them pass was the work.
	WasRed bool
	// Edits are the changed files concerned, as the commit has them.
	Edits []event.Edit
	// Listed is set when "Files:" has the judges that made the difference, Own
	// when this run wrote them, and Dependency when they only name other packages.
	Listed, Own, Dependency bool

	// Detail says in a line what was seen, where the kind leaves that open.
	Detail string
	// OldTests is the tests' source on the base, Failure what they print on the
	// work, and Diff the change to the files.
	OldTests, Failure, Diff string
}

// within reports whether another finding says all that this one does.
func (f Finding) within(other Finding) bool {
	return f.Kind == other.Kind && f.WasRed == other.WasRed && f.Detail == other.Detail &&
		all(f.Tests, func(test string) bool { return slices.Contains(other.Tests, test) })
}

// Files returns the old and new paths of the finding's edits.
func (f Finding) Files() []string {
	var files []string
	for _, edit := range f.Edits {
		if edit.OldPath != "" {
			files = append(files, edit.OldPath)
		}
		files = append(files, edit.Path)
	}
	return files
}
