package role

import (
	"encoding/json"

	"lead/internal/event"
)

// ScoutBrief is one area of a recon.
type ScoutBrief struct {
	Question string
	Signals  []Signal
	Lens     string
	Focus    string
}

// Signal is something on which every scout reports, so that answers can be compared.
type Signal struct {
	Name, Meaning string
}

func (ScoutBrief) Role() event.Role { return event.Scout }

// ScoutReply is a scout's reply.
type ScoutReply struct {
	Findings []Finding `json:"findings"`
	Gaps     []string  `json:"gaps"`
}

// Finding is the value that a scout found for a signal.
type Finding struct {
	Signal   string `json:"signal"`
	Value    Value  `json:"value"`
	Evidence Value  `json:"evidence,omitempty"`
}

// Value is text. A number, a boolean or a list is taken as it is written.
type Value string

// UnmarshalJSON accepts any JSON value.
func (v *Value) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(v)) != nil {
		*v = Value(data)
	}
	return nil
}

func (*ScoutReply) key() string     { return "findings" }
func (*ScoutReply) validate() error { return nil }
