// Package prose turns expectations that a SPEC gives in English or Korean into
// the canonical ones of package check. No other package reads them from words.
//
// Its vocabulary is closed. Words that it does not know leave the check to a
// reader, and the cure for that is a "# expect:" line, not one more word here.
package prose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/shell"
	"lead/internal/text"
)

// ErrPlaceholder is why Parse refuses a command with a blank to fill in.
var ErrPlaceholder = errors.New("it holds a placeholder")

// Parse reads a fence or a code span: shell with its expectations in comments,
// canonical or not, or a transcript with "$ " prompts. The script keeps source as its Source.
func Parse(source string) (check.Script, error) {
	source, err := check.Normalize(source)
	if err != nil {
		return check.Script{}, err
	}
	code, shown := splitTranscript(source)
	d, err := draftOf(code)
	if err != nil {
		return check.Script{}, err
	}
	a := &attacher{d, source}
	a.attachComments()
	a.attachTranscript(shown)
	s := a.finish()
	s.Source = source
	return s, nil
}

// draftOf parses code, unless it is a template or a sentence.
func draftOf(code string) (*check.Draft, error) {
	code = commentResults(code)
	d, err := check.NewDraft(code)
	if err != nil {
		if hole := angled().FindString(code); hole != "" && errors.Is(err, check.ErrNotShell) {
			return nil, fmt.Errorf("%w: %s", ErrPlaceholder, hole)
		}
		return nil, err
	}
	if hole := cmp.Or(placeholder(code, d.File), quotedPlaceholder(code, d.Shapes)); hole != "" {
		return nil, fmt.Errorf("%w: %s", ErrPlaceholder, hole)
	}
	if word := firstProseWord(d.File); word != "" {
		return nil, fmt.Errorf("%w: %q is not a command", check.ErrNotShell, word)
	}
	return d, nil
}

// Expect adds what words outside the script expect of it. Words that are not
// understood make the script one for a reader to judge.
func Expect(s *check.Script, words string) {
	if len(s.Statements) > 0 && strings.TrimSpace(words) != "" {
		a := &attacher{s.Draft(), s.Source}
		a.attachShared(a.candidates(0, len(a.Statements)-1), words)
		*s = a.finish()
	}
}

// ExpectOutput adds a block of text that is shown as the script's output.
func ExpectOutput(s *check.Script, output string) {
	if len(s.Statements) > 0 {
		a := &attacher{s.Draft(), s.Source}
		a.attachOutsideOutput(output)
		*s = a.finish()
	}
}

// LeaveToReader adds words that only a reader can hold against the script's output.
func LeaveToReader(s *check.Script, words string) {
	a := &attacher{s.Draft(), s.Source}
	a.LeaveUnread(len(a.Statements)-1, words)
	*s = a.finish()
}

// finish returns the script, with what judging must know of the words that were left unread.
func (a *attacher) finish() check.Script {
	for i := range a.Statements {
		if !isMeantAsWritten(a.source) {
			a.doubtPlaceholder(i)
		}
		st := &a.Statements[i]
		if len(st.Expect) > 0 && slices.ContainsFunc(st.Prose, isOnlyBaseline) {
			st.Prose = slices.DeleteFunc(slices.Clone(st.Prose), isOnlyBaseline)
		}
		st.SilentOnFailure = len(st.Prose) > 0 && !speaksOfFailure(strings.Join(st.Prose, " "), a.Shapes[i])
	}
	return a.Script()
}

// speaksOfFailure reports whether words could ask for or excuse a failed test, or for the error of a missing file.
func speaksOfFailure(words string, sh shell.Shape) bool {
	if sh.CallsAny(func(c shell.Call) bool { return c.Role == shell.Runner }) {
		return text.Mentions(words, "fail|non-zero|nonzero|exit 1|error|issue|finding|baseline|pre-existing|실패|신규") || usesWord(words, "red "+conditions)
	}
	return text.Mentions(words, refusalWords) || sh.CallsAny(func(c shell.Call) bool { return c.Role == shell.Program }) && text.Mentions(words, "fail|실패")
}

const refusalWords = "error|invalid|usage|refus|reject|denied|cannot|unknown|not found|no such|not allowed|required|오류|거부"

// expect adds to statement i what was read from words. Words that quote a message
// seldom say how the program ends, so a failing status with it goes to a reader.
func (a *attacher) expect(i int, expect ...check.Expectation) {
	st := &a.Statements[i]
	for _, e := range expect {
		switch role := a.Shapes[i].Subject().Role; {
		case e.Text == "" || e.Kind == check.Lacks || role == shell.Runner:
		case text.Mentions(e.Text, refusalWords):
			st.Refusal = check.OnEitherStream
		case role == shell.Program:
			st.Refusal = cmp.Or(st.Refusal, check.OnStderr)
		}
		a.Add(i, e)
	}
}
