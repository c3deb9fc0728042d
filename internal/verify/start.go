package verify

import (
	"strings"

	"lead/internal/spec"
)

// AtStart asks about criteria on the commit from which a run begins, when the whole plan is still to come.
func AtStart(s *spec.Spec, base string, criteria []spec.Criterion) Request {
	request := Request{Spec: s, Criteria: criteria, Commit: base, Base: base, Origin: base}
	var plan strings.Builder
	for _, m := range s.Work() {
		request.Planned = append(request.Planned, m.Files...)
		plan.WriteString(m.Text + "\n")
	}
	request.PlanText = plan.String()
	return request
}
