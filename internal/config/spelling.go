package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// spelling maps Agent-Command and agentCommand to agent_command.
func spelling(key string) string {
	var b strings.Builder
	afterLower := false
	for _, r := range strings.TrimLeft(key, "-") {
		if afterLower && 'A' <= r && r <= 'Z' {
			b.WriteByte('_')
		}
		afterLower = 'a' <= r && r <= 'z'
		b.WriteRune(r)
	}
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(b.String()))
}

// suggest names the choice that word is likely a slip for, or else all of them.
func suggest(word string, choices []string) string {
	nearest := slices.MinFunc(choices, func(a, b string) int { return cmp.Compare(distance(word, a), distance(word, b)) })
	if distance(word, nearest) <= max(2, len(word)/3) {
		return fmt.Sprintf("did you mean %s?", nearest)
	}
	return "use one of: " + strings.Join(choices, ", ")
}

// distance counts the one-letter edits that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
