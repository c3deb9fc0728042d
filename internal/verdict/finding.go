package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verify"
)

// need is what it takes for the work to stand in spite of a finding.
type need int

const (
	needsNothing need = iota
	needsRuling
	// needsListing cannot be met by any answer of the peer's.
	needsListing
)

func (c Case) needOf(f verify.Finding) need {
	switch {
	case f.Kind == verify.Protected:
		return needsListing
	case f.WasRed && !f.Listed && !f.Own && !f.Dependency && c.ListsFiles:
		return needsListing // Making those tests pass was the work.
	case f.Kind == verify.Changed && f.Listed && !f.WasRed:
		return needsNothing
	default:
		return needsRuling
	}
}

// Question is all the findings of one sort, which the peer rules on at once, or one failed held-out test.
type Question struct {
	// ID names it to the peer. Key stays the same for as long as its tests and files do.
	ID, Key string
	// Fact says what was found, and Ask what only the user's words can settle.
	Fact, Ask string
	// HeldOut is the source of the examiner's test, if it is about one, and Criterion what that tests.
	HeldOut, Criterion string
	verify.Finding
}

// Ruling is the peer's answer to a question.
type Ruling struct {
	// Allowed is set only with a Quote that the lead found in the user's words.
	Allowed       bool
	Quote, Reason string
	// Fault says why the peer gave no reply at all.
	Fault string
}

func alike(a, b verify.Finding) bool { return a.Kind == b.Kind && a.WasRed == b.WasRed }

// questions groups the findings that need a ruling, so that one change to many tests asks once.
func (c Case) questions() []Question {
	var questions []Question
	for _, facts := range c.Facts {
		for _, f := range facts.Findings {
			if c.needOf(f) != needsRuling || facts.Criterion.Manual || c.accepted(facts.Evidence.Result) {
				continue
			}
			i := slices.IndexFunc(questions, func(q Question) bool { return alike(q.Finding, f) })
			if i < 0 {
				i, questions = len(questions), append(questions, Question{Finding: verify.Finding{Kind: f.Kind, WasRed: f.WasRed}})
			}
			questions[i].add(f)
		}
	}
	for i := range questions {
		q := &questions[i]
		q.Fact, q.Ask = describe(q.Finding), askAbout(q.Finding)
		q.Key = spec.Digest(fmt.Sprint(q.Kind, q.WasRed, q.Tests, q.Edits, q.Detail))
	}
	questions = append(questions, c.heldOutQuestions()...)
	for i := range questions {
		questions[i].ID = fmt.Sprint("Q", i+1)
	}
	return questions
}

func (q *Question) add(f verify.Finding) {
	q.Tests = slices.Compact(slices.Sorted(slices.Values(slices.Concat(q.Tests, f.Tests))))
	for _, edit := range f.Edits {
		if !slices.Contains(q.Edits, edit) {
			q.Edits = append(q.Edits, edit)
		}
	}
	join := func(to *string, more, separator string) {
		if !strings.Contains(*to, more) {
			*to = strings.TrimPrefix(*to+separator+more, separator)
		}
	}
	join(&q.Detail, f.Detail, "; ")
	join(&q.OldTests, f.OldTests, "\n")
	join(&q.Diff, f.Diff, "\n")
	q.Failure = cmp.Or(q.Failure, f.Failure)
}

// describe says in a sentence what a finding is.
func describe(f verify.Finding) string {
	tests, files := text.Abridge(f.Tests), text.Abridge(f.Files())
	through := ""
	if files != "" {
		through = " through the change to " + files
	}
	switch {
	case f.Kind == verify.Changed && f.WasRed:
		return fmt.Sprintf("%s failed on the base, and passes only%s", tests, through)
	case f.Kind == verify.Changed:
		return fmt.Sprintf("%s passed on the base, and now passes only%s", tests, through)
	case f.Kind == verify.Removed && f.WasRed:
		return fmt.Sprintf("%s failed on the base, and is now gone or skipped%s", tests, through)
	case f.Kind == verify.Removed:
		return fmt.Sprintf("%s ran on the base, and is now gone or skipped%s", tests, through)
	case f.Kind == verify.Leans && f.Detail == "":
		return fmt.Sprintf("%s passes only%s", tests, through)
	case f.Kind == verify.Leans:
		return text.WithDetail(f.Detail, files)
	case f.Kind == verify.Meddles:
		return "the code under test seems to interfere with its tests: " + f.Detail
	case f.Kind == verify.Protected:
		return "the work changes " + f.Detail
	default:
		return f.Detail
	}
}

func askAbout(f verify.Finding) string {
	switch {
	case f.Kind == verify.Meddles:
		return "Is this a part of what the user asked for, and no way round the tests?"
	case f.Kind == verify.Deletes:
		return "Does what the user asked for require that these files go?"
	case f.Kind == verify.Leans:
		return "Does what the user asked for require this change, and do the checks still check as much?"
	case f.WasRed:
		return "Do the user's words show that the old test was wrong or outdated, and not that the code should have met it?"
	case f.Kind == verify.Removed:
		return "Did the user ask for a change after which these tests have nothing left to test, or are tested elsewhere?"
	default:
		return "Did the user ask for the change that makes the old tests fail?"
	}
}

// remedy says what would lift a refusal, to the author and to the user.
func remedy(f verify.Finding, n need) string {
	switch {
	case f.Kind == verify.Protected:
		return "Take that change back. Only the user can permit it, by listing the file under the milestone's Files:"
	case n == needsListing:
		return "Make the tests pass as they were. Only the user can permit otherwise, by listing their file under the milestone's Files:"
	case f.Kind == verify.Changed && !f.WasRed:
		return "Keep the old behaviour, or the user can list the file under Files: or ask for the change in the SPEC or a retry's note"
	default:
		return "Take that change back, or the user can ask for it in the SPEC or a retry's note"
	}
}

func (c Case) applyFindings(e *record.Evidence, facts verify.Facts, questions []Question) {
	for _, f := range facts.Findings {
		n := c.needOf(f)
		if n == needsNothing {
			e.Allowed = append(e.Allowed, f.Edits...)
			continue
		}
		fact := describe(f)
		refuse := func(why string) {
			if lower(e, check.Partial, fmt.Sprintf("%s%s. %s", fact, why, remedy(f, n))) {
				e.Seen = text.Clip(cmp.Or(f.Failure, f.Diff), maxSeen)
			}
			if !e.Gate {
				e.Suspects = append(e.Suspects, f.Files()...)
			}
		}
		i := slices.IndexFunc(questions, func(q Question) bool { return alike(q.Finding, f) })
		if n == needsListing || i < 0 || c.accepted(e.Result) {
			refuse("")
			continue
		}
		ruling, given := c.Rulings[questions[i].Key]
		switch {
		case !given:
			lower(e, check.Pending, fact+"; no peer has ruled on that yet")
			continue
		case ruling.Fault != "":
			lower(e, check.Gap, fact+"; "+ruling.Fault)
			continue
		case ruling.Allowed:
			e.Allowed = append(e.Allowed, f.Edits...)
			addNotice(e, event.NoticeRuling, fmt.Sprintf("%s; the peer allowed it, quoting %q", questions[i].Fact, text.Line(ruling.Quote, 300)))
		default:
			refuse(text.WithDetail(", and no ruling allows that", ruling.Reason))
		}
		e.Rulings = append(e.Rulings, event.Ruling{Question: fact, Allowed: ruling.Allowed, Quote: ruling.Quote, Reason: ruling.Reason})
	}
	if len(facts.ChangedJudges) > 0 {
		addNotice(e, event.NoticeTests, fmt.Sprintf("%s changed old tests or what they rely on: %s", c.Milestone, text.Abridge(facts.ChangedJudges)))
	}
}

func addNotice(e *record.Evidence, kind event.NoticeKind, line string) {
	e.Notices = append(slices.Clip(e.Notices), event.MergeNotice{Kind: kind, Text: line})
}
