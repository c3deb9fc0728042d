package text

import (
	"fmt"
	"strings"
	"unicode"
)

// ShowControls spells out what could steer a terminal or reorder a line.
// Dropping it, as Plain does, would hide it from the reviewer.
func ShowControls(line string) string {
	var b strings.Builder
	for _, r := range line {
		if r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&b, "<%U>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
