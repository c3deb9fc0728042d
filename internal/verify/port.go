package verify

import (
	"context"
	"slices"
	"strings"

	"lead/internal/check"
)

// executeWithFittingPort does a job with the site's $PORT, or without it if that
// makes tests fail, as it does those of a server's default settings. It tries that
// once for each command, when a failure shows the port's number.
func (v *verification) executeWithFittingPort(ctx context.Context, j job, commands string) (*execution, error) {
	unset, tried := v.unsetsPort.Load(commands)
	j.withoutPort = unset == true
	first, err := v.execute(ctx, j)
	if err != nil || tried || !first.showsPort || first.tests().Counts().Failed == 0 || v.needsPort(j) {
		return first, err
	}
	j.withoutPort = true
	second, err := v.execute(ctx, j)
	if err != nil {
		return nil, err
	}
	with, without := first.tests().Counts(), second.tests().Counts()
	helped := without.Failed < with.Failed && without.Passed > with.Passed
	if helped {
		// A flaky test would also have done better.
		j.withoutPort = false
		third, err := v.execute(ctx, j)
		if err != nil {
			return nil, err
		}
		helped = third.tests().Counts().Failed >= with.Failed
	}
	if v.unsetsPort.Store(commands, helped); helped {
		return second, nil
	}
	return first, nil
}

func (v *verification) needsPort(j job) bool {
	return len(v.cfg.Services) > 0 || slices.ContainsFunc(j.scripts, func(s check.Script) bool { return strings.Contains(s.Source, "PORT") })
}
