package text

import "strings"

// Fence puts s in a Markdown code block that nothing in s can close.
func Fence(language, s string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.TrimRight(s, "\n") + "\n" + fence
}

// Cell returns s as the content of one Markdown table cell.
func Cell(s string) string {
	return strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "[", `\[`, "`", "\\`").Replace(Line(s, 500))
}

// TableHead returns the two lines that open a Markdown table.
func TableHead(columns ...string) string {
	return Row(columns...) + strings.Repeat("|---", len(columns)) + "|\n"
}

// Row returns one line of a Markdown table.
func Row(cells ...string) string {
	line := "|"
	for _, content := range cells {
		line += " " + Cell(content) + " |"
	}
	return line + "\n"
}
