// Package event is the vocabulary of the event log, which the run and the
// board write and every surface reads. Kinds and JSON names are a stored
// format: add to them, but never rename one.
package event

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Event is one thing that happened.
type Event struct {
	// Seq orders the log. The store assigns it.
	Seq       int64     `json:"seq"`
	Time      time.Time `json:"time"`
	Spec      string    `json:"spec,omitempty"`
	Milestone string    `json:"milestone,omitempty"`
	Card      string    `json:"card,omitempty"`
	Body      Body      `json:"data"`
}

// Subject names the card, SPEC and milestone that the event is about, as far as it has them.
func (e Event) Subject() string {
	return strings.Join(strings.Fields(e.Card+" "+e.Spec+" "+e.Milestone), " ")
}

// Kind names a type of Body in the log.
type Kind string

// Body is what happened. Bodies are values, not pointers.
type Body interface {
	Kind() Kind
	// Line says it in words, or is empty when it is too small to tell.
	Line() string
}

// MarshalJSON adds the body's kind and line. It is the form that surfaces print,
// so it leaves out the text of held-out tests.
func (e Event) MarshalJSON() ([]byte, error) {
	if examined, ok := e.Body.(Examined); ok {
		e.Body = examined.withoutText()
	}
	type fields Event
	return json.Marshal(struct {
		Kind Kind   `json:"kind"`
		Text string `json:"text"`
		fields
	}{e.Body.Kind(), e.Body.Line(), fields(e)})
}

// Decode reads a stored body.
func Decode(kind Kind, data []byte) (Body, error) {
	switch kind {
	case KindRunStarted:
		return decode[RunStarted](data)
	case KindLaunched:
		return decode[Launched](data)
	case KindPinned:
		return decode[Pinned](data)
	case KindBound:
		return decode[Bound](data)
	case KindExamined:
		return decode[Examined](data)
	case KindExtended:
		return decode[Extended](data)
	case KindAdopted:
		return decode[Adopted](data)
	case KindStopped:
		return decode[Stopped](data)
	case KindBlocked:
		return decode[Blocked](data)
	case KindResolved:
		return decode[Resolved](data)
	case KindAttempted:
		return decode[Attempted](data)
	case KindSubmitted:
		return decode[Submitted](data)
	case KindChecked:
		return decode[Checked](data)
	case KindRejected:
		return decode[Rejected](data)
	case KindConflicted:
		return decode[Conflicted](data)
	case KindReopened:
		return decode[Reopened](data)
	case KindAgentStarted:
		return decode[AgentStarted](data)
	case KindAgentWorked:
		return decode[AgentWorked](data)
	case KindAgentWaiting:
		return decode[AgentWaiting](data)
	case KindAgentFinished:
		return decode[AgentFinished](data)
	case KindFolded:
		return decode[Folded](data)
	case KindFinalChecked:
		return decode[FinalChecked](data)
	case KindAudited:
		return decode[Audited](data)
	case KindLanded:
		return decode[Landed](data)
	case KindCardChanged:
		return decode[CardChanged](data)
	case KindCardDispatched:
		return decode[CardDispatched](data)
	case KindCardReported:
		return decode[CardReported](data)
	case KindCardMoved:
		return decode[CardMoved](data)
	case KindCardHeld:
		return decode[CardHeld](data)
	case KindSessionChanged:
		return decode[SessionChanged](data)
	case KindWaited:
		return decode[Waited](data)
	case KindNotice:
		return decode[Notice](data)
	default:
		return nil, fmt.Errorf("the log holds an event of kind %q, which a newer lead wrote", kind)
	}
}

func decode[T Body](data []byte) (Body, error) {
	var body T
	err := json.Unmarshal(data, &body)
	return body, err
}

// KindNotice is the kind of Notice.
const KindNotice Kind = "notice"

// Notice tells the user something that changes no state.
type Notice struct {
	Text string `json:"text"`
}

func (Notice) Kind() Kind     { return KindNotice }
func (n Notice) Line() string { return n.Text }
