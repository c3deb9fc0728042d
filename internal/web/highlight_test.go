package web

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestHighlightingNeverChangesALine(t *testing.T) {
	piece := rapid.SampledFrom([]string{"\n", `"`, "'", "`", `"""`, `\`, "//", "/*", "*/", "#", "--", "<!--", "-->", " ", "if", "한", "12", "<b>"})
	rapid.Check(t, func(t *rapid.T) {
		language := rapid.SampledFrom(syntaxes()).Draw(t, "language")
		lines := strings.Split(strings.Join(rapid.SliceOf(piece).Draw(t, "source"), ""), "\n")
		shown := language.highlight(lines)
		for i, line := range lines {
			got := ""
			for _, p := range shown[i] {
				got += p.Text
			}
			if got != line {
				t.Fatalf("line %d is %q, want %q", i, got, line)
			}
		}
	})
}
