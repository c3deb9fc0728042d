package spec

import (
	"strings"

	"lead/internal/text"
)

// Home is the folder of MoAI's SPECs, and of those that the lead writes, from the project's root.
const Home = ".moai/specs"

// WithoutStatus returns one of a SPEC's files without the lines that the lead
// itself changes, so that only the user's edits tell two versions apart.
func WithoutStatus(file []byte) string {
	var kept strings.Builder
	for line := range strings.Lines(text.Decode(file)) {
		if !strings.HasPrefix(line, "status:") && !strings.HasPrefix(line, "updated:") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
