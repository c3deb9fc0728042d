package recon

import (
	"testing"

	"lead/internal/role"
)

func TestMoreDetailIsNoContradiction(t *testing.T) {
	for values, contradicts := range map[[2]role.Value]bool{
		{"vitest", "vitest ^4.0.17"}: false, {"Go 1.22.3", "1.22"}: false, {"`Jest`", "jest@29"}: false,
		{"vitest 3", "vitest ^4.0.17"}: true, {"npm test", "pnpm test"}: true, {"make test", "make test-all"}: true,
		{"python 3.1", "python 3.12"}: true, {"12", "python 3.12"}: true, {"", "jest"}: true,
	} {
		var r Report
		for i, lens := range []string{"one", "two"} {
			r.Sightings = append(r.Sightings, Sighting{Lens: Lens{Name: lens}, Findings: []role.Finding{{Signal: "s", Value: values[i]}}})
		}
		if got := len(r.Disagreements()) > 0; got != contradicts {
			t.Errorf("%q: a contradiction is %v", values, got)
		}
	}
}
