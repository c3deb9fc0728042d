package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/run"
	"lead/internal/run/state"
)

// question puts a run's blockers to the user. Every answer takes a key and then
// Enter, so that no stray key decides anything.
type question struct {
	// seq is that of the last event before the question.
	seq    int64
	topics []topic
	at     int
	scroll scroller
	// recheck is set where the checks can be run again in this process.
	recheck bool
	// refusal is why the last answer was not taken.
	refusal error

	choice choice
	// note is set while the user completes a choice.
	note *field
}

// topic is one criterion of a blocker, or a blocker that names none.
type topic struct {
	blocker event.Blocked
	result  event.Result
	// words are the criterion's title and, for a sign-off, its text.
	words event.PinnedCriterion
}

// choice is an answer that a key begins.
type choice struct {
	hint
	action   event.Action
	criteria []string
	// asks labels the note.
	asks string
}

// retryAll is the key of the retry that names no milestone.
const retryAll = "R"

// newQuestion returns nil if the run has no blocker. It keeps nothing of s.
func newQuestion(s *state.Run) *question {
	q := &question{seq: s.Seq}
	for _, b := range s.Blockers() {
		for _, r := range b.Results {
			q.topics = append(q.topics, topic{b, r, s.WordsOf(r.Criterion)})
		}
		if len(b.Results) == 0 {
			q.topics = append(q.topics, topic{blocker: b})
		}
	}
	if len(q.topics) == 0 {
		return nil
	}
	return q
}

// choices mirrors the blocker's ways forward. Whether one is allowed is for run.Resolve to say.
func (q *question) choices() []choice {
	t := q.topics[q.at]
	this, all := []string{t.result.Criterion}, t.blocker.Criteria
	retry := choice{hint{"r", "retry"}, event.Retry, nil, "Try again. A hint for the next author, if you have one:"}
	accept := choice{hint{"a", "accept as debt"}, event.Accept, this, "Accept " + this[0] + " as debt. Your reason, for the record:"}
	var choices []choice
	switch cause := t.blocker.Cause; {
	case isAlteredRecord(t.blocker):
	case cause == event.CauseBudget:
		retry.does, retry.asks = "allow the budget once more", "Allow the same budget once more. A note, if you like:"
		choices = []choice{retry}
	case cause == event.CauseSignoff:
		reject := choice{hint{"x", "does not hold"}, event.Reject, this, "Have " + this[0] + " mended. What is wrong:"}
		choices = []choice{{hint{"s", "sign off"}, event.Signoff, this, "Say that " + this[0] + " holds. A note, if you like:"}, reject, accept}
	default:
		choices = []choice{retry}
		if slices.ContainsFunc(q.topics, func(other topic) bool { return other.blocker.Milestone != t.blocker.Milestone }) {
			choices = append(choices, choice{hint{retryAll, "retry all"}, event.Retry, nil, "Try all that is blocked again. A hint for every next author, if you have one:"})
		}
		if t.result.Criterion != "" && t.result.Verdict.Blocks() {
			choices = append(choices, accept)
			if len(all) > 1 {
				asks := "Accept " + strings.Join(all, ", ") + " as debt. Your reason, for the record:"
				choices = append(choices, choice{hint{"A", fmt.Sprintf("accept all %d", len(all))}, event.Accept, all, asks})
			}
		}
		if q.recheck && t.blocker.Milestone != "" {
			choices = append(choices, choice{hint{"c", "check my fix"}, event.Recheck, nil, "Judge the work again, with what you changed by hand. A note, if you like:"})
		}
	}
	return append(choices, choice{hint{"h", "halt"}, event.Halt, nil, "Halt the run and keep its work. A note, if you like:"})
}

// isAlteredRecord tells damaged evidence, which no answer mends, from a milestone on which the peer gave no verdict.
func isAlteredRecord(b event.Blocked) bool {
	return b.Cause == event.CauseEvidence && b.Milestone == ""
}

// update reports when the question is over, with no answers if the user left it.
func (q *question) update(msg tea.Msg) (answers []run.Answer, over bool) {
	key := keyOf(msg)
	if q.note != nil {
		switch {
		case key == "esc":
			q.note = nil
		case key == "enter" && (q.choice.action != event.Accept && q.choice.action != event.Reject || q.note.text() != ""):
			return q.answers(), true
		default:
			q.note.update(msg)
		}
		return nil, false
	}
	switch key {
	case "q", "esc":
		return nil, true
	case "right", "tab":
		q.at, q.scroll = (q.at+1)%len(q.topics), scroller{}
	case "left", "shift+tab":
		q.at, q.scroll = (q.at+len(q.topics)-1)%len(q.topics), scroller{}
	default:
		q.scroll.press(key)
		for _, c := range q.choices() {
			if c.key == key {
				q.choice, q.note, q.refusal = c, newField(), nil
			}
		}
	}
	return nil, false
}

func (q *question) answers() (answers []run.Answer) {
	for _, id := range q.choice.criteria {
		answers = append(answers, run.Answer{Action: q.choice.action, Criterion: id, Note: q.note.text()})
	}
	if answers != nil {
		return answers
	}
	answer := run.Answer{Action: q.choice.action, Note: q.note.text()}
	if answer.Action == event.Retry && q.choice.key != retryAll {
		answer.Milestone = q.topics[q.at].blocker.Milestone
	}
	return []run.Answer{answer}
}

func (q *question) draw(s *state.Run, width, height int, now time.Time) []string {
	return frame(height, append(summary(s, width, now), ""), q.footer(width), func(room int) []string {
		position := ""
		if len(q.topics) > 1 {
			position = faint.paintf("← %d of %d →", q.at+1, len(q.topics))
		}
		lines := q.topics[q.at].lines(position, width)
		if slices.ContainsFunc(q.choices(), func(c choice) bool { return c.action == event.Recheck }) {
			lines = append(lines, faint.wrap(`By hand:  cd "$(lead takeover `+s.Plan.Arg+`)" in another terminal, then c`, width)...)
		}
		return q.scroll.show(lines, room)
	})
}

func (q *question) footer(width int) []string {
	lines := []string{""}
	if q.refusal != nil {
		lines = append(lines, head(bad.wrap(q.refusal.Error(), width), 4)...)
	}
	if q.note != nil {
		return append(lines, q.note.draw(q.choice.asks, width, hint{"enter", q.choice.does}, hint{"esc", "back"})...)
	}
	var hints []hint
	for _, c := range q.choices() {
		hints = append(hints, c.hint)
	}
	return append(lines, legend(width, append(hints, hint{"q", "leave"})...)...)
}

func (t topic) lines(position string, width int) []string {
	const mostReason = 4
	b, r := t.blocker, t.result
	reason := strong.wrap(cmp.Or(b.Milestone, "The run")+" is blocked: "+b.Reason, width)
	lines := head(reason, mostReason)
	if r.Criterion == "" || b.Cause == event.CauseAuthor {
		lines = reason // Nothing below repeats it.
	}
	if r.Criterion != "" {
		look, sign := verdictLook(r.Verdict)
		heading := look.paintf("%s %s %s", sign, r.Criterion, r.Verdict) + "  " + normal.paint(t.words.Title)
		lines = append(lines, "", spread(heading, position, width))
		if t.words.Text != "" {
			lines = append(lines, normal.wrap(t.words.Text, width)...)
		}
		if cut := len(reason) > mostReason; cut || !strings.Contains(b.Reason, r.Reason) {
			lines = append(lines, normal.wrap(r.Reason, width)...)
		}
		if r.Verdict != check.Pending && (r.Claimed != "" || r.Seen != "") {
			lines = slices.Concat(lines, []string{""}, claimAndOutput(r, width))
		}
	} else if position != "" {
		lines = append(lines, position)
	}
	lines = append(lines, "")
	if isAlteredRecord(b) {
		for _, way := range b.Ways {
			lines = slices.Concat(lines, normal.wrap(way.What+":", width), active.wrap(way.Command, width), []string{""})
		}
	}
	if r.Evidence != "" {
		lines = append(lines, faint.wrap("Evidence: "+r.Evidence, width)...)
	}
	return append(lines, faint.wrap("Report:   "+b.Report, width)...)
}

// claimAndOutput sets the two side by side, or in a narrow window one above the other.
func claimAndOutput(r event.Result, width int) []string {
	block := func(title, content, absent string, width int) []string {
		if strings.TrimSpace(content) == "" {
			return []string{rule(title, width), faint.paint(absent)}
		}
		return append([]string{rule(title, width)}, normal.wrap(content, width)...)
	}
	claim := func(width int) []string { return block("The author claimed", r.Claimed, "nothing", width) }
	output := func(width int) []string { return block("The lead saw", r.Seen, "no output", width) }
	if width < narrow {
		return append(claim(width), output(width)...)
	}
	left := width * 3 / 10
	right := width - left - 3
	return beside([]int{left, right}, faint.paint(" │ "), claim(left), output(right))
}
