package web

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"lead/internal/problem"
	"lead/internal/sandbox"
)

// command runs one of lead's own commands to its end, and returns its JSON. As a
// process of its own it reads lead.yaml afresh, and can take a run's flags.
func command[Report any](ctx context.Context, name string, args []string) (report Report, err error) {
	program, err := os.Executable()
	if err != nil {
		return report, err
	}
	// A refusal has an exit status too, and says why on stdout.
	out, exit := sandbox.Trusted(ctx, program, slices.Concat([]string{name, "--json"}, args)...).Output()
	var refusal struct{ Error string }
	if err := json.Unmarshal(out, &refusal); err != nil {
		return report, fmt.Errorf("lead %s gave no answer (%w): %w", name, exit, err)
	} else if refusal.Error != "" {
		return report, problem.Blocked("%s", refusal.Error)
	}
	return report, json.Unmarshal(out, &report)
}
