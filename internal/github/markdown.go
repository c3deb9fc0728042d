package github

import (
	"strings"

	"lead/internal/text"
)

// hiddenText matches an HTML comment, or code, in which one is shown as it is.
var hiddenText = text.Pattern("(?s)```.*?```|`[^`\n]+`|<!--.*?(?:-->|$)")

// visible leaves out what the page does not show, and so nobody has read.
func visible(markdown string) string {
	shown := hiddenText().ReplaceAllStringFunc(text.Decode([]byte(markdown)), func(match string) string {
		if strings.HasPrefix(match, "<") {
			return ""
		}
		return match
	})
	return strings.TrimSpace(text.Plain(shown))
}

// ownWords leaves out what a comment quotes, since the quoted person may have no write access.
func ownWords(markdown string) string {
	var kept strings.Builder
	fenced := false
	for line := range strings.Lines(visible(markdown)) {
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, "```") {
			fenced = !fenced
		}
		if fenced || !strings.HasPrefix(trimmed, ">") {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}
