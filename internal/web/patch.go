package web

import (
	"fmt"
	"strings"

	"lead/internal/text"
)

// splitPatch makes a section of each file in git's patch.
func splitPatch(patch string) (sections []section) {
	const longestOpen = 1000
	// Every line of a hunk has a prefix, so no content can pass for a header.
	for _, file := range strings.Split("\n"+patch, "\ndiff --git ")[1:] {
		header, body, _ := strings.Cut(file, "\n")
		if facts, hunks, ok := strings.Cut(body, "\n@@"); ok {
			body = withoutNames(facts) + "@@" + hunks
		}
		passages, added, removed := colourPatch(body)
		sections = append(sections, section{
			Name: text.ShowControls(patchedName(header)), Detail: fmt.Sprintf("+%d −%d", added, removed),
			Folded: added+removed > longestOpen, Passages: passages,
		})
	}
	return sections
}

// patchedName shortens "a/NAME b/NAME", and leaves a rename or a quoted name as it is.
func patchedName(header string) string {
	if name := strings.TrimPrefix(header[:len(header)/2], "a/"); header == "a/"+name+" b/"+name {
		return name
	}
	return header
}

// withoutNames keeps the lines of a file's header that say more than its name.
func withoutNames(facts string) (kept string) {
	for line := range strings.SplitSeq(facts, "\n") {
		if word, _, _ := strings.Cut(line, " "); word != "index" && word != "---" && word != "+++" {
			kept += line + "\n"
		}
	}
	return kept
}

func colourPatch(patch string) (passages []passage, added, removed int) {
	var lines strings.Builder
	class := ""
	flush := func() {
		if lines.Len() > 0 {
			passages = append(passages, passage{class, lines.String()})
			lines.Reset()
		}
	}
	for line := range strings.Lines(patch) {
		next := "hunk"
		switch line[0] {
		case '+':
			next, added = "added", added+1
		case '-':
			next, removed = "removed", removed+1
		case ' ':
			next = ""
		}
		if next != class {
			flush()
			class = next
		}
		lines.WriteString(text.ShowControls(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) + "\n")
	}
	flush()
	return passages, added, removed
}
