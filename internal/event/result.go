package event

import (
	"slices"

	"lead/internal/check"
)

// Method is the way in which a criterion was decided.
type Method string

const (
	// ByCommand is a command from the SPEC or the user's checks file.
	ByCommand Method = "command"
	// ByProposedCommand is a command that a model proposed.
	ByProposedCommand Method = "proposed-command"
	// ByPeerReading is the peer reading a command's output against prose.
	ByPeerReading Method = "peer-reading"
	// ByPeerInspection is the peer citing lines that the lead confirmed.
	ByPeerInspection Method = "peer-inspection"
	// ByDiff is the lead's own look at which files changed.
	ByDiff Method = "diff"
	// ByUser is a sign-off or an accepted debt.
	ByUser Method = "user"
)

// Result is the verdict on one criterion at one commit.
type Result struct {
	Criterion string        `json:"criterion"`
	Milestone string        `json:"milestone"`
	Verdict   check.Verdict `json:"verdict"`
	Reason    string        `json:"reason,omitempty"`
	Method    Method        `json:"method,omitempty"`
	// Fingerprint identifies the criterion as it read when it was judged.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Gate marks a command from lead.yaml, which is no criterion of the SPEC.
	Gate bool `json:"gate,omitempty"`
	// Claimed is what the author said of it.
	Claimed string `json:"claimed,omitempty"`
	// Seen is a few KB of the real output, kept when the verdict is not PASS.
	Seen string `json:"seen,omitempty"`
	// OutputDigest is the same for outputs that differ only in timings,
	// temporary paths and white space.
	OutputDigest string `json:"output_digest,omitempty"`
	// Peer is the peer's verdict, and empty when none was asked for.
	Peer  check.Verdict `json:"peer,omitempty"`
	Cites []string      `json:"cites,omitempty"`
	// FailedBefore is set when every test that failed also failed before the run.
	FailedBefore bool `json:"failed_before,omitempty"`
	// Notes are what a reviewer should know although it lowers no verdict.
	Notes []string `json:"notes,omitempty"`
	// Suspects are the changed files that judge, on which a pass depends.
	Suspects []string `json:"suspects,omitempty"`
	// Rulings are the peer's answers to the questions that the work raised.
	Rulings []Ruling `json:"rulings,omitempty"`
	// HeldOut says how each of the examiner's tests of the criterion went.
	HeldOut []HeldOutResult `json:"held_out,omitempty"`
	// Allowed are the changed judges that the plan's list or a ruling let stand.
	Allowed []Edit `json:"allowed,omitempty"`
	// Notices count against a merge although the verdict stands.
	Notices []MergeNotice `json:"notices,omitempty"`
	// Accepted is set on a debt that the user accepted.
	Accepted *Acceptance `json:"accepted,omitempty"`
	// Evidence is the path of the .log file, from the project's root.
	Evidence string `json:"evidence,omitempty"`
	// Archived is set for a failed attempt: the copy of Evidence that later
	// attempts do not overwrite.
	Archived string `json:"archived,omitempty"`
}

// Ruling is the peer's answer to a question about what the user meant.
type Ruling struct {
	Question string `json:"question"`
	Allowed  bool   `json:"allowed"`
	// Quote is the sentence of the user's on which it rests, as the lead confirmed it.
	Quote  string `json:"quote,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Acceptance is the user's reason for a debt, and the verdict that it overruled.
type Acceptance struct {
	Note   string        `json:"note"`
	Was    check.Verdict `json:"was"`
	Reason string        `json:"reason,omitempty"`
}

// Blocking returns the results whose verdicts stop a run.
func Blocking(results []Result) []Result {
	return slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return !r.Verdict.Blocks() })
}
