package board

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Filter is words that a card must all hold, in any order, case and Unicode form.
type Filter []string

// ParseFilter reads a filter as users type it.
func ParseFilter(query string) Filter { return strings.Fields(searchForm(query)) }

// Matches looks in the card's id, SPEC and text.
func (f Filter) Matches(c *Card) bool {
	if len(f) == 0 {
		return true
	}
	all := searchForm(c.ID + " " + c.Spec + " " + c.Text)
	for _, word := range f {
		if !strings.Contains(all, word) {
			return false
		}
	}
	return true
}

// searchForm decomposes, so that a Korean syllable is found while it is still being typed.
func searchForm(s string) string { return strings.ToLower(norm.NFKD.String(s)) }
