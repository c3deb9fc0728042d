package git

import (
	"context"
	"strings"
)

// Names lists the remotes.
func (rm *Remotes) Names(ctx context.Context) ([]string, error) {
	out, err := rm.repo.User().Run(ctx, "remote")
	return strings.Fields(out), err
}
