package role

import (
	"encoding/json"
	"errors"

	"lead/internal/event"
)

// AuditorBrief is a run's whole work.
type AuditorBrief struct {
	// Criteria has one line for each criterion, with its verdict.
	Criteria []string
	// Revisions are the user's changes to what the SPEC asks, oldest first.
	Revisions []string
	Change
}

func (AuditorBrief) Role() event.Role { return event.Auditor }

// AuditorReply is the auditor's reply.
type AuditorReply struct {
	Scores   Scores   `json:"scores"`
	Findings []Defect `json:"findings"`
}

// Scores run from 0 to 1. A valid reply has all four.
type Scores struct {
	Functionality *float64 `json:"functionality"`
	Security      *float64 `json:"security"`
	Craft         *float64 `json:"craft"`
	Consistency   *float64 `json:"consistency"`
}

// Defect is something that an auditor or a peer found.
type Defect event.Finding

// UnmarshalJSON also takes a bare sentence, as a defect of no severity.
func (d *Defect) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &d.Text) == nil {
		return nil
	}
	return json.Unmarshal(data, (*event.Finding)(d))
}

func (*AuditorReply) key() string { return "scores" }

func (r *AuditorReply) validate() error {
	for _, score := range []*float64{r.Scores.Functionality, r.Scores.Security, r.Scores.Craft, r.Scores.Consistency} {
		if score == nil || *score < 0 || *score > 1 {
			return errors.New("functionality, security, craft and consistency each need a score from 0 to 1")
		}
	}
	return nil
}
