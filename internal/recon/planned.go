package recon

import (
	"encoding/json"
	"os"

	"lead/internal/record"
)

func plannedName(specID string) string { return "recon/" + specID + "-plan.json" }

// SavePlanned keeps what scouts found for a planner, so that the SPEC's authors get it too.
func (r Report) SavePlanned(root, specID string) error {
	data, err := json.MarshalIndent(r, "", " ")
	if err == nil {
		_, err = record.WriteReport(root, plannedName(specID), string(data)+"\n")
	}
	return err
}

// Planned returns what SavePlanned kept. It is only a help, so what cannot be read is nothing.
func Planned(root, specID string) (r Report) {
	file, err := os.OpenInRoot(root, ".moai/reports/"+plannedName(specID))
	if err != nil {
		return Report{}
	}
	defer file.Close()
	if json.NewDecoder(file).Decode(&r) != nil {
		return Report{}
	}
	return r
}
