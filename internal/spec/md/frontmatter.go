package md

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// cutFrontmatter returns the YAML between the --- lines at the top of source,
// and source with those lines left blank. A title may stand above them.
func cutFrontmatter(source string) (front, rest string) {
	offset, start := 0, -1
	for line := range strings.Lines(source) {
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "---" && start < 0:
			start = offset
		case trimmed == "---":
			end := offset + len(line)
			_, front, _ = strings.Cut(source[start:offset], "\n")
			// Below a title, two rules may as well enclose a section of the text.
			if strings.TrimSpace(source[:start]) != "" && !opensWithKey(front) {
				return "", source
			}
			return front, source[:start] + strings.Repeat("\n", strings.Count(source[start:end], "\n")) + source[end:]
		case start >= 0 && (strings.HasPrefix(line, "## ") || strings.HasPrefix(line, "###") || strings.HasPrefix(line, "```")):
			return "", source
		case start < 0 && trimmed != "" && !strings.HasPrefix(line, "# ") && !strings.HasPrefix(line, "<!--"):
			return "", source
		}
		offset += len(line)
	}
	return "", source
}

func opensWithKey(front string) bool {
	key, _, ok := strings.Cut(front, ":")
	return ok && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_") == ""
}

// Field returns the value of a key in the frontmatter, with a list joined by
// commas. Each key is decoded alone, because a title with a bare colon makes
// the whole invalid, and the tools that own these files put up with that.
func (d *Doc) Field(key string) (value string, ok bool) {
	var entry strings.Builder
	for line := range strings.Lines(d.front) {
		if ok && !strings.ContainsAny(line[:1], " \t-#\n") {
			break
		}
		if name, rest, colon := strings.Cut(line, ":"); !ok && colon && strings.EqualFold(strings.Trim(name, `"'`), key) {
			ok, line = true, rest
		}
		if ok {
			entry.WriteString(line)
		}
	}
	if !ok {
		return "", false
	}
	var list []string
	if yaml.Unmarshal([]byte(entry.String()), &value) == nil {
		return strings.TrimSpace(value), ok
	}
	if yaml.Unmarshal([]byte(entry.String()), &list) == nil {
		return strings.Join(list, ", "), ok
	}
	return strings.TrimSpace(entry.String()), ok
}
