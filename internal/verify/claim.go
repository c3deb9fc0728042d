package verify

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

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
		f.Claimed = strings.TrimSuffix(string(claim.Verdict)+": "+text.Line(claim.Observed, 300), ": ")
		if f.Verdict != check.Pass {
			continue
		}
		if claim.Verdict == check.Fail || claim.Verdict == check.Partial {
			f.lower(check.Partial, fmt.Sprintf("the check passes, but its author says %s", claim.Verdict))
		}
		if f.head == nil {
			continue
		}
		if quote := misquoted(string(q.sites.Redact([]byte(claim.Observed))), string(f.head.output), f.scripts); quote != "" {
			f.lower(check.Partial, fmt.Sprintf("the author quoted %q, which the real output does not contain", text.Line(quote, 200)))
		}
	}
}

var (
	// incidental matches what differs between two runs of one command.
	incidental = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d\S*|\b\d\d?:\d\d:\d\d(\.\d+)?|\(cached\)|duration_ms:? [\d.]+|\b0x[0-9a-f]{6,}` +
			`|\b(\d+m ?)?\d+(\.\d+)? ?(ns|[µu]s|ms|s|secs?|seconds)\b|(?:/private)?/(tmp|var/folders|[^\s:'"]*(?:\.cache|Caches)/lead|[^\s:'"]*/w)/[^\s:'")]*`)
	})
	// remark matches a line that describes a run and does not quote it.
	remark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?i)^(\\$ .*|```.*|[(\\[<]?((no|empty|without) (output|match(es)?)|empty|none|exit(ed)?( with)?( code| status)?[ :=]*\\d+|[ ,;.()])+[)\\]>]?)$")
	})
)

// steady returns output without its timings, temporary paths and white space.
func steady(output string) string {
	return squeeze(incidental().ReplaceAllString(text.Plain(output), "~"))
}

// squeeze drops white space, and brackets each number so that "2 passed" is not found in "12 passed".
func squeeze(s string) string {
	var squeezed strings.Builder
	inNumber := false
	for _, r := range s + " " {
		if unicode.IsDigit(r) != inNumber {
			inNumber = !inNumber
			squeezed.WriteByte(0)
		}
		if !unicode.IsSpace(r) {
			squeezed.WriteRune(r)
		}
	}
	return squeezed.String()
}

// misquoted returns the first part of a quotation that the output lacks. A
// quotation may leave lines out, and mark a gap with an ellipsis.
func misquoted(quotation, output string, scripts []check.Script) string {
	if strings.TrimSpace(quotation) == "" {
		return ""
	}
	steadied := sync.OnceValue(func() string { return steady(output) })
	verbatim := squeeze(text.Plain(output))
	for line := range strings.Lines(quotation) {
		line = strings.TrimSpace(line)
		isCommand := slices.ContainsFunc(commandsOf(scripts), func(c command) bool { return c.Text == line })
		if isCommand || remark().MatchString(line) {
			continue
		}
		for part := range strings.SplitSeq(strings.ReplaceAll(line, "…", "..."), "...") {
			if !strings.Contains(verbatim, squeeze(part)) && !strings.Contains(steadied(), steady(part)) {
				return line
			}
		}
	}
	return ""
}

// digest is equal for outputs that differ only incidentally. Long ones are not
// worth the search, and are taken as they are.
func digest(output []byte) string {
	if len(output) <= 64<<10 {
		output = []byte(steady(string(output)))
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(output))
}
