package git

import (
	"context"
	"path"
	"strings"
)

// settings is the little that the lead takes from the user's git config.
type settings struct {
	hasName, hasEmail bool
	sign              bool
	partialClone      bool
	// filters are the names of those that can clean a file.
	filters []string
}

func (r *Repo) userSettings(ctx context.Context) (settings, error) {
	return r.settings.get(func() (settings, error) {
		entries, err := r.User().List(ctx, "config", "-z", "--list")
		var s settings
		for _, entry := range entries {
			key, value, hasValue := strings.Cut(entry, "\n")
			switch key {
			case "user.name":
				s.hasName = value != ""
			case "user.email":
				s.hasEmail = value != ""
			case "commit.gpgsign":
				s.sign = !hasValue || isTrue(value)
			default:
				s.partialClone = s.partialClone || strings.HasSuffix(key, ".promisor")
				if rest, ok := strings.CutPrefix(key, "filter."); ok && value != "" && (path.Ext(key) == ".clean" || path.Ext(key) == ".process") {
					s.filters = append(s.filters, strings.TrimSuffix(rest, path.Ext(key)))
				}
			}
		}
		return s, err
	})
}

func isTrue(value string) bool {
	switch strings.ToLower(value) {
	case "", "false", "no", "off", "0":
		return false
	}
	return true
}

// identify gives git the lead's identity where the user has none. The
// environment, if it names one, outranks this.
func (s settings) identify(g Command) Command {
	if !s.hasName {
		g = g.Set("user.name=" + ownName)
	}
	if !s.hasEmail {
		g = g.Set("user.email=" + ownEmail)
	}
	return g
}
