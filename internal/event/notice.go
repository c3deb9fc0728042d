package event

// NoticeKind sorts the things that count against a merge.
type NoticeKind string

// The kinds of notice that come from judging work.
const (
	// NoticeRuling is a change that the peer allowed on the strength of the user's words.
	NoticeRuling NoticeKind = "ruling"
	// NoticeTests is a change to old tests, or to something else that judges the work.
	NoticeTests NoticeKind = "tests"
	// NoticeDeletion is the deletion of files that the plan does not name.
	NoticeDeletion NoticeKind = "deletion"
	// NoticeUnchanged is a milestone that passed although its author changed nothing.
	NoticeUnchanged NoticeKind = "unchanged"
	// NoticeReview is a defect that the peer found, and did not think grave.
	NoticeReview NoticeKind = "review"
	// NoticeGate is a gate that was accepted as debt, or that could not be applied in full.
	NoticeGate NoticeKind = "gate"
)

// MergeNotice is something that the user should know before merging.
type MergeNotice struct {
	Kind NoticeKind `json:"kind"`
	Text string     `json:"text"`
}
