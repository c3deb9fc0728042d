package verify

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"lead/internal/check/testrun"
	"lead/internal/text"
)

var (
	// incidental matches what differs between two runs of one command.
	incidental = text.Pattern(`\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d\S*|\b\d\d?:\d\d:\d\d(\.\d+)?|\(cached\)|duration_ms:? [\d.]+|\b0x[0-9a-f]{6,}` +
		`|\b(\d+m ?)?\d+(\.\d+)? ?(ns|[µu]s|ms|s|secs?|seconds)\b|(?:/private)?/(tmp|var/folders|[^\s:'"]*(?:\.cache|Caches)/lead|[^\s:'"]*/w)/[^\s:'")]*`)
	// aside matches a line that holds no result: a prompt, a fence or a runner's heading.
	aside = text.Pattern("^(\\$ |```|=+ test session starts|(platform \\w+ --|(rootdir|cachedir|configfile|plugins|testpaths):) |collecting |TAP version|(Compiling|Finished|Running|Doc-tests) )")
	// seam is where an author cuts output short, or joins pieces of it.
	seam = text.Pattern(`\.\.\.|…|[,;] | [|/—] |->|=>|→|[()\x60]|\[ *\d+%\]`)
	// trimming is what rules and bullets add around a piece.
	trimming  = text.Pattern(`^[\s=#ℹ>*:~-]+|(\s+in\s+~)?[\s=.:~-]*$`)
	exitClaim = text.Pattern(`(?i)^(exit(ed|s)?( with)?( code| status)?|rc|status)[ :=]*(\d+)$`)
	silence   = text.Pattern(`(?i)^((no|empty|without) (output|match(es)?)|empty|none)$`)
	tally     = text.Pattern(`(?i)^(?:all |ran |running |collected |tests:? +)?(\d+)(?:/(\d+))?(?: tests?| items?)?(?: (pass|fail|skip|total)\w*)?$|^(tests|pass|fail|skip)\w*:? +(\d+)$`)
	// verboseWord is what a verbose runner puts beside the name of a test.
	verboseWord = text.Pattern(`(?i)^([^\pL\pN]*|run|cont|pause|name|test|subtest:|ok|pass(ed)?:?|skip(ped)?:?|\d+)$`)
)

// steady returns output without its timings, temporary paths and white space.
func steady(output string) string { return squeeze(withoutIncidentals(output)) }

func withoutIncidentals(output string) string {
	return incidental().ReplaceAllString(text.Plain(output), "~")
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

// misquoted returns the first line of a quotation that the run does not bear
// out. Each piece of a line must be in the output, or be a true statement of
// what ran, as the lines of a more verbose run are.
func (r *run) misquoted(quotation string) string {
	verbatim := sync.OnceValue(func() string { return squeeze(text.Plain(string(r.output))) })
	steadied := sync.OnceValue(func() string { return steady(string(r.output)) })
	report := r.tests()
	for line := range strings.Lines(quotation) {
		line = strings.TrimSpace(line)
		if aside().MatchString(line) || strings.Contains(verbatim(), squeeze(line)) {
			continue
		}
		rest := line
		for _, s := range r.steps {
			rest = strings.Replace(rest, s.Text, "…", 1)
		}
		if rest = withoutIncidentals(rest); strings.Contains(steadied(), squeeze(rest)) || namesResult(rest, report) {
			continue
		}
		for _, piece := range seam().Split(rest, -1) {
			piece = trimming().ReplaceAllString(piece, "")
			if !strings.Contains(steadied(), squeeze(piece)) && !r.bearsOut(piece, report) {
				return line
			}
		}
	}
	return ""
}

// bearsOut reports whether a piece truly gives an exit status, a count of tests or a test's result.
func (r *run) bearsOut(piece string, report testrun.Report) bool {
	if claim := exitClaim().FindStringSubmatch(piece); claim != nil {
		return slices.ContainsFunc(r.steps, func(s step) bool { return strconv.Itoa(s.exit) == claim[5] })
	}
	if silence().MatchString(piece) {
		return true
	}
	if !report.Seen() {
		return false
	}
	if claim := tally().FindStringSubmatch(piece); claim != nil && (claim[2] == "" || claim[2] == claim[1]) {
		return slices.ContainsFunc(r.steps, func(s step) bool { return counts(s.tests, claim[1]+claim[5], claim[3]+claim[4]) }) ||
			counts(report, claim[1]+claim[5], claim[3]+claim[4])
	}
	return (piece == "PASS" || piece == "ok") && report.Counts().Failed == 0 || namesResult(piece, report)
}

// counts reports whether so many tests ended in this way, with or without subtests.
func counts(report testrun.Report, number, outcome string) bool {
	top := testrun.Report{Unnamed: report.Unnamed, Tests: only(report.Tests, func(t testrun.Test) bool { return t.Parent == "" })}
	return slices.ContainsFunc([]testrun.Counts{report.Counts(), top.Counts()}, func(c testrun.Counts) bool {
		n, known := map[string]int{"pass": c.Passed, "fail": c.Failed, "skip": c.Skipped}[strings.ToLower(outcome)]
		if !known {
			n = c.Passed + c.Failed + c.Skipped
		}
		return report.Seen() && strconv.Itoa(n) == number
	})
}

// namesResult reports whether a line is a verbose runner's on a test that ran, and ended as it says.
func namesResult(line string, report testrun.Report) bool {
	line = strings.Join(strings.Fields(line), " ")
	return slices.ContainsFunc(report.Tests, func(t testrun.Test) bool {
		if t.Outcome == testrun.Failed || !strings.Contains(line, t.Leaf()) {
			return false
		}
		rest := line
		for _, name := range []string{t.Suite + "::" + t.Name, t.Name, t.Leaf()} {
			if before, after, found := strings.Cut(line, name); found {
				rest = before + " " + after
				break
			}
		}
		if t.Outcome == testrun.Skipped && !strings.Contains(rest, "RUN") && !strings.Contains(strings.ToLower(rest), "skip") {
			return false
		}
		rest = qualifiedName().ReplaceAllString(rest, " ")
		return !slices.ContainsFunc(strings.Fields(rest), func(word string) bool { return word != t.Suite && !verboseWord().MatchString(word) })
	})
}

// qualifiedName matches unittest's second naming of a test, and pytest's progress.
var qualifiedName = text.Pattern(`\(\w+(\.\w+)+\)|\[ *\d+%\]`)
