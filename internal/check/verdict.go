package check

// Verdict is what the evidence says of one criterion.
type Verdict string

const (
	// Pass means that the lead reproduced it.
	Pass Verdict = "PASS"
	// Partial means that its success cannot be trusted: it comes and goes, the
	// author reported something else, or it rests on an edit to the judge.
	Partial Verdict = "PARTIAL"
	// Fail means that it does not run, or contradicts the expectation.
	Fail Verdict = "FAIL"
	// Gap means that there is no evidence either way.
	Gap Verdict = "GAP"
	// Debt means that the user accepted it, with a reason.
	Debt Verdict = "DEBT"
	// Pending means that it has not been reached yet.
	Pending Verdict = "PENDING"
)

// Verdicts lists the verdicts in the order in which they are tallied.
func Verdicts() []Verdict { return []Verdict{Pass, Debt, Partial, Fail, Gap, Pending} }

// Settled reports whether v lets a run finish.
func (v Verdict) Settled() bool { return v == Pass || v == Debt }

// Blocks reports whether v keeps a milestone from folding.
func (v Verdict) Blocks() bool { return !v.Settled() && v != Pending }
