package text

import (
	"strings"
	"testing"
)

func TestAnExcerptKeepsTheLineInQuestion(t *testing.T) {
	filler := strings.Repeat("ok  the package passes, coverage: 91.0%\n", 2000)
	got := Excerpt(filler+"ok  shop/cart coverage: 61.5%\n"+filler+"done", 2000, "The coverage of `cart` is at least 80%")
	if !strings.Contains(got, "shop/cart coverage: 61.5%") || !strings.Contains(got, "done") || len(got) > 2500 {
		t.Errorf("%d bytes:\n%s", len(got), got)
	}
}
