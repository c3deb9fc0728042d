package board

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"lead/internal/problem"
)

// Column is where a card stands. Plan, Run and Sync also name the stages.
type Column string

// The columns, from left to right.
const (
	Backlog Column = "backlog"
	Plan    Column = "plan"
	Run     Column = "run"
	Sync    Column = "sync"
	Done    Column = "done"
)

// Columns lists the columns from left to right.
func Columns() []Column { return []Column{Backlog, Plan, Run, Sync, Done} }

// ParseColumn reads a column as users type it. The empty string stays empty.
func ParseColumn(s string) (Column, error) {
	column := Column(strings.ToLower(s))
	if column != "" && !slices.Contains(Columns(), column) {
		return "", problem.Input("there is no column %q", s).Fix("use backlog, plan, run, sync or done")
	}
	return column, nil
}

// Class says how much process a card needs.
type Class string

const (
	// Trivial is a small change that involves no design choice.
	Trivial Class = "A"
	// Defect needs a reproduction that fails before the fix and passes after it.
	Defect Class = "B"
	// Design passes through every column, and needs the kickoff approval.
	Design Class = "C"
)

// parseClass reads a class as users type it. The empty string is Design.
func parseClass(s string) (Class, error) {
	switch class := Class(strings.ToUpper(strings.TrimSpace(s))); class {
	case "":
		return Design, nil
	case Trivial, Defect, Design:
		return class, nil
	default:
		return "", problem.Input("there is no class %q", s).Fix("use A (a trivial change), B (a defect) or C (a design change)")
	}
}

// State says who must act on a card next.
type State string

const (
	// Queued waits in the backlog for the operator to pick it.
	Queued State = "queued"
	// Dropped stays in the backlog, and cannot be picked.
	Dropped State = "dropped"
	// Ready is picked, and waits for a session.
	Ready State = "ready"
	// Waiting is picked, and needs a card that is not done.
	Waiting State = "waiting"
	// Working is with a session.
	Working State = "working"
	// InReview waits for the lead to read its evidence.
	InReview State = "review"
	// Unapproved is planned, and waits for the kickoff approval.
	Unapproved State = "unapproved"
	// Held waits for the operator to decide or fix something.
	Held State = "held"
	// Published is in a pull request, and waits for its reviewers.
	Published State = "published"
	// Merged is on the integration branch, or its pull request was merged.
	Merged State = "done"
)

// Card is one piece of work.
type Card struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Column Column `json:"column"`
	State  State  `json:"state"`
	Class  Class  `json:"class"`
	// Spec is the id of its SPEC, which a planner may not have written yet.
	Spec string `json:"spec"`
	// Lane is the session that has the card, had it last, or is to get it.
	Lane string `json:"lane"`
	// Held says why the card cannot move. Further lines give the way forward.
	Held string `json:"held"`
	// Check is the operator's script for a card of class A or B.
	Check    string `json:"check,omitempty"`
	Approved bool   `json:"approved"`
	// Needs are the cards whose work this one starts from.
	Needs IDs `json:"needs"`
	// Issue is the URL of the issue that the card was imported from.
	Issue string `json:"issue,omitempty"`
	// Untrusted is set when the issue's author has no write access. Such a card
	// cannot be approved before it has a plan.
	Untrusted bool `json:"untrusted,omitempty"`
	// PullRequest is the URL of the pull request that the board opened for it.
	PullRequest string `json:"pull_request,omitempty"`
	// Stranded is set by Cards and Story when the session that has the card is not live. A lead takes such a card back.
	Stranded bool `json:"stranded,omitempty"`
	// Since is when the card came into its state.
	Since time.Time `json:"since"`
}

// MarshalJSON writes null for a missing SPEC, lane or hold.
func (c Card) MarshalJSON() ([]byte, error) { return json.Marshal(c.document()) }

// Cards is a list of cards.
type Cards []Card

// WriteJSON writes an array with one card on each line. That takes a third of
// the time of json.Marshal and json.Indent, which each read the text again.
func (cards Cards) WriteJSON(w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	// The writer keeps its first error for Flush.
	_ = out.WriteByte('[')
	for i := range cards {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		if err := encoder.Encode(cards[i].document()); err != nil {
			return err
		}
	}
	_, _ = out.WriteString("]\n")
	return out.Flush()
}

type cardFields Card

type cardDocument struct {
	*cardFields
	Spec *string `json:"spec"`
	Lane *string `json:"lane"`
	Held *string `json:"held"`
}

func (c *Card) document() cardDocument {
	orNull := func(s *string) *string {
		if *s == "" {
			return nil
		}
		return s
	}
	return cardDocument{(*cardFields)(c), orNull(&c.Spec), orNull(&c.Lane), orNull(&c.Held)}
}

// Picked reports whether the operator has asked for the card and it is not done yet.
func (c Card) Picked() bool { return c.State != Queued && c.State != Dropped && c.State != Merged }

// NeedsApproval reports whether the card has yet to get a kickoff approval that it
// cannot do without: it is a design change, or a model draws its check from an issue.
func (c Card) NeedsApproval() bool {
	return !c.Approved && (c.Class == Design || c.Issue != "" && c.Check == "")
}

// Approvable reports whether the card is picked, and an approval now would count.
func (c Card) Approvable() bool {
	return c.Picked() && c.NeedsApproval() && (!c.Untrusted || c.State == Unapproved)
}

// Waits reports whether the card is picked and only the operator can move it.
func (c Card) Waits() bool { return c.State == Held || c.State == Unapproved }

func cardID(number int) string { return "t" + strconv.Itoa(number) }

// maxNumber leaves room in a 32-bit column.
const maxNumber = 1 << 30

// cardNumber reads "t7", "T7" or "7".
func cardNumber(id string) (int, error) {
	number, err := strconv.Atoi(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(id)), "t"))
	if err != nil || number < 1 || number > maxNumber {
		return 0, problem.Input("%q is not the id of a card, such as t7", id).Fix("lead card list")
	}
	return number, nil
}
