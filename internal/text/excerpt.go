package text

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Excerpt is Clip that also keeps the lines from the middle which share most with a
// question. A word counts for less the more lines have it.
func Excerpt(s string, limit int, question string) string {
	if len(s) <= limit {
		return s
	}
	lines, asked := strings.Split(s, "\n"), wordSet(question)
	shared, frequency := make([][]string, len(lines)), map[string]int{}
	for i, line := range lines {
		for word := range wordSet(line) {
			if asked[word] {
				shared[i] = append(shared[i], word)
				frequency[word]++
			}
		}
	}
	clipped, scores := Clip(s, limit/2), make([]int, len(lines))
	var best []int
	for i, words := range shared {
		for _, word := range words {
			scores[i] += len(lines) / frequency[word]
		}
		if scores[i] > 0 && !strings.Contains(clipped, lines[i]) {
			best = append(best, i)
		}
	}
	if len(best) == 0 {
		return Clip(s, limit)
	}
	slices.SortStableFunc(best, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	const lineShown = 400
	kept := 0
	for room := limit / 2; kept < len(best) && room > 0; kept++ {
		room -= min(len(lines[best[kept]]), lineShown) + 1
	}
	parts := []string{clipped, "[… among the lines left out …]"}
	for _, i := range slices.Sorted(slices.Values(best[:kept])) {
		parts = append(parts, Clip(lines[i], lineShown))
	}
	return strings.Join(parts, "\n")
}

func wordSet(s string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) > 2 {
			words[word] = true
		}
	}
	return words
}
