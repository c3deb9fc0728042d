package verify

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"lead/internal/check"
	"lead/internal/text"
)

// Claim is what an author says of a criterion. It can lower a verdict, never raise one.
type Claim struct {
	Criterion string
	Verdict   check.Verdict
	// Observed quotes the check's output.
	Observed string
}

func (q *inquiry) weighClaim(f *finding) {
	for _, claim := range q.Claims {
		if !strings.EqualFold(claim.Criterion, f.Criterion) {
			continue
		}
		f.Claimed = text.WithDetail(string(claim.Verdict), text.Line(claim.Observed, 300))
		if f.Verdict != check.Pass {
			continue
		}
		if claim.Verdict == check.Fail || claim.Verdict == check.Partial {
			f.lower(check.Partial, fmt.Sprintf("the check passes, but its author says %s", claim.Verdict))
		}
		if f.head == nil {
			continue
		}
		if quote := f.head.misquoted(string(q.sites.Redact([]byte(claim.Observed)))); quote != "" {
			f.lower(check.Partial, fmt.Sprintf("the author quoted %q, which the real output does not contain", text.Line(quote, 200)))
		}
	}
}

// digest is equal for outputs that differ only incidentally. Long ones are not
// worth the search, and are taken as they are.
func digest(output []byte) string {
	if len(output) <= 64<<10 {
		output = []byte(steady(string(output)))
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(output))
}
