package run

import (
	"context"
	"fmt"
	"strings"

	"lead/internal/config"
)

// secretsIn says which secrets the work adds, or nothing. Such work is neither
// checked nor shown to the peer, as evidence and prompts would repeat them.
func (j *judge) secretsIn(ctx context.Context, s *candidate) (string, error) {
	leaks, err := j.project.Leaks(ctx, j.written, s.work.Base, s.work.Commit)
	if err != nil || len(leaks) == 0 {
		return "", err
	}
	const mostNamed = 10
	var places []string
	for _, leak := range leaks[:min(len(leaks), mostNamed)] {
		places = append(places, leak.String())
	}
	if more := len(leaks) - mostNamed; more > 0 {
		places = append(places, fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf("a secret must not be committed: %s. Read it from the environment, or write a placeholder. "+
		"If it is no secret, the user can list the file under allow_secrets in %s", strings.Join(places, ", "), config.FileName), nil
}
