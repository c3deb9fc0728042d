package event

import (
	"fmt"
	"strings"

	"lead/internal/text"
)

// The kinds of the events on the board.
const (
	KindCardChanged    Kind = "card.changed"
	KindCardDispatched Kind = "card.dispatched"
	KindCardReported   Kind = "card.reported"
	KindCardMoved      Kind = "card.moved"
	KindCardHeld       Kind = "card.held"
	KindSessionChanged Kind = "session.changed"
)

// BoardKinds lists the kinds after which the board may look different.
func BoardKinds() []Kind {
	return []Kind{KindCardChanged, KindCardDispatched, KindCardReported, KindCardMoved, KindCardHeld, KindSessionChanged}
}

// CardChanged is a change that needs no evidence, nearly always the operator's.
type CardChanged struct {
	// Action is a past participle, such as "added" or "picked".
	Action string `json:"action"`
	Detail string `json:"detail,omitempty"`
}

func (CardChanged) Kind() Kind     { return KindCardChanged }
func (c CardChanged) Line() string { return text.WithDetail(c.Action, c.Detail) }

// CardDispatched says that the lead gave one stage of a card to a session.
type CardDispatched struct {
	Lane   string `json:"lane"`
	Column string `json:"column"`
	Stage  string `json:"stage"`
	Spec   string `json:"spec"`
	Epoch  int64  `json:"epoch"`
}

func (CardDispatched) Kind() Kind { return KindCardDispatched }
func (d CardDispatched) Line() string {
	return fmt.Sprintf("dispatched to %s: %s %s", d.Lane, d.Stage, d.Spec)
}

// Outcome is how a session's turn with a card ended.
type Outcome string

const (
	// Finished is the session's word that the stage is done. It is not evidence.
	Finished Outcome = "finished"
	// Stuck means that the operator has to decide or mend something.
	Stuck Outcome = "stuck"
	// Failed means that the session could not do its job.
	Failed Outcome = "failed"
	// Returned means that the session was told to stop.
	Returned Outcome = "returned"
	// Lost means that the session died or fell silent.
	Lost Outcome = "lost"
)

// CardReported says that a session no longer has the card.
type CardReported struct {
	Lane    string  `json:"lane"`
	Outcome Outcome `json:"outcome"`
	Note    string  `json:"note,omitempty"`
}

func (CardReported) Kind() Kind { return KindCardReported }
func (r CardReported) Line() string {
	if r.Outcome == Lost {
		return "taken back from " + r.Lane + ", which died or fell silent"
	}
	return fmt.Sprintf("%s reports: %s", r.Lane, r.Outcome)
}

// CardMoved says that the lead accepted the evidence for a stage. From and To
// are equal for the first stage of a card that skips the plan column.
type CardMoved struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Read is the evidence that the lead read.
	Read []string `json:"read"`
}

func (CardMoved) Kind() Kind { return KindCardMoved }
func (m CardMoved) Line() string {
	move := m.From + " -> " + m.To
	if m.From == m.To {
		move = "checks pinned"
	}
	return move + "; evidence read: " + strings.Join(m.Read, "; ")
}

// CardHeld says that a card cannot move without the operator.
type CardHeld struct {
	Column string   `json:"column"`
	Reason string   `json:"reason"`
	Read   []string `json:"read,omitempty"`
}

func (CardHeld) Kind() Kind     { return KindCardHeld }
func (h CardHeld) Line() string { return text.WithDetail("held in "+h.Column, h.Reason) }

// SessionChanged says that a session came or went.
type SessionChanged struct {
	Name string `json:"name"`
	Live bool   `json:"live"`
}

func (SessionChanged) Kind() Kind { return KindSessionChanged }
func (s SessionChanged) Line() string {
	if s.Live {
		return "session " + s.Name + " is live"
	}
	return "session " + s.Name + " has gone"
}
