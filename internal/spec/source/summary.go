package source

import (
	"slices"
	"strings"

	"lead/internal/spec/md"
	"lead/internal/text"
)

// maxSummary keeps the goal to a size that every prompt can carry.
const maxSummary = 2000

// Summary returns the goal that a document states: its overview, or else its
// first paragraphs.
func Summary(doc *md.Doc) string {
	blocks := doc.Section(summaryWords()...)
	if len(blocks) == 0 {
		blocks = doc.Blocks
	}
	var summary strings.Builder
	for i, b := range blocks {
		if label, _, _ := md.Label(b.Text); b.Kind != md.Paragraph && b.Kind != md.Item || isBookkeeping(label) {
			continue
		}
		if summary.Len() > 0 && summary.Len()+len(b.Text) > maxSummary {
			break
		}
		summary.WriteString(doc.Source(blocks[i:i+1]) + "\n\n")
	}
	return text.Clip(strings.TrimSpace(summary.String()), maxSummary)
}

func summaryWords() []string {
	return []string{"overview", "summary", "goal", "purpose", "objective", "introduction", "why", "problem", "background", "개요", "목적", "목표", "배경"}
}

func constraintWords() []string {
	return []string{"constraint", "convention", "rules", "guardrail", "non-goal", "out of scope", "exclusion", "do not", "must not", "제약", "제외"}
}

// IsChapter reports whether a heading opens a part that describes work, and is not itself a task.
func IsChapter(heading string) bool {
	return slices.ContainsFunc(slices.Concat(summaryWords(), constraintWords()), func(word string) bool { return strings.HasPrefix(md.Lower(heading), word) })
}

func isBookkeeping(label string) bool {
	return label == "status" || label == "updated" || label == "created" || label == "상태"
}
