package verify

import (
	"context"
	"slices"
	"time"

	"lead/internal/check"
	"lead/internal/spec"
)

// Standing is what all work on a commit will be held to, whatever its SPEC says.
type Standing struct {
	// Gates are the commands of lead.yaml's gates and of the project's tests.
	Gates []string
	// Failing are the tests that fail there already.
	Failing []string
}

// Standing runs the gates that run tests, for no longer than limit once the dependencies
// are installed. With an error, it returns what it had found by then.
func (v *Verifier) Standing(ctx context.Context, s *spec.Spec, commit string, limit time.Duration) (Standing, error) {
	gates, err := Gates(v.cfg)
	if err != nil {
		return Standing{}, err
	}
	request := AtStart(s, commit, gates)
	request.TestGate = true
	return v.begin(request).standing(ctx, limit)
}

func (v *verification) standing(ctx context.Context, limit time.Duration) (found Standing, err error) {
	defer v.close()
	gates := v.Criteria
	if suite, ok, err := v.suite(ctx); err != nil {
		return found, err
	} else if ok {
		gates = append(slices.Clip(gates), suite)
	}
	for _, gate := range gates {
		found.Gates = append(found.Gates, gate.Title)
	}
	suites := only(gates, func(gate spec.Criterion) bool {
		return !v.markedSlow(gate) && slices.ContainsFunc(commandsOf(gate.Scripts), check.Command.RunsSuite)
	})
	if len(suites) == 0 {
		return found, nil
	}
	if err := v.enter(ctx, v.Commit); err != nil {
		return found, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for _, gate := range suites {
		base, err := v.run(ctx, job{scripts: gate.Scripts, commit: v.Commit})
		if err != nil {
			return found, err
		}
		for _, s := range only(base.steps, step.WantsGreen) {
			for _, test := range v.knownFailures(s) {
				found.Failing = append(found.Failing, test.ID())
			}
		}
	}
	found.Failing = slices.Compact(slices.Sorted(slices.Values(found.Failing)))
	return found, nil
}
