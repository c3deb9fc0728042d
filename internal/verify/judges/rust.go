package judges

import (
	"strings"

	"lead/internal/text"
)

var (
	rustTestItem = text.Pattern(`(?m)^(?:#\[[^\n]*\]\n)*#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?test\b)`)
	// rustToken matches a brace, a semicolon, or what may hold one without meaning it.
	rustToken = text.Pattern(`(?s)[{};]|//[^\n]*|/\*.*?\*/|r##".*?"##|r#".*?"#|\br"[^"]*"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'`)
)

// splitRust separates the top-level items that exist only for tests from the rest of a file.
func splitRust(source string) (code, tests string) {
	var parts [2]strings.Builder
	for strings.Contains(source, "test") {
		item := rustTestItem().FindStringIndex(source)
		if item == nil {
			break
		}
		end := item[0] + itemLength(source[item[0]:])
		parts[0].WriteString(source[:item[0]])
		parts[1].WriteString(source[item[0]:end] + "\n")
		source = source[end:]
	}
	return parts[0].String() + source, parts[1].String()
}

// itemLength finds the brace or semicolon that ends the item at the start of source.
func itemLength(source string) int {
	for at, depth := 0, 0; ; {
		token := rustToken().FindStringIndex(source[at:])
		if token == nil {
			return len(source)
		}
		first := source[at+token[0]]
		at += token[1]
		switch first {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth <= 0 && (first == ';' || first == '}' && !strings.HasPrefix(source[at:], ";")) {
			return at
		}
	}
}
