package recon

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"lead/internal/role"
)

// Contradiction is a signal for which scouts found different values.
type Contradiction struct {
	Signal string `json:"signal"`
	Sides  []Side `json:"sides"`
}

// Side is one scout's value.
type Side struct {
	Lens string `json:"lens"`
	role.Finding
}

// Disagreements returns the contradictions, in the order of the report.
func (r Report) Disagreements() []Contradiction {
	var all []Contradiction
	index := map[string]int{}
	for _, s := range r.Sightings {
		for _, f := range s.Findings {
			key := canonical(strings.NewReplacer("-", " ", "_", " ").Replace(f.Signal))
			if _, ok := index[key]; !ok {
				index[key], all = len(all), append(all, Contradiction{Signal: f.Signal})
			}
			all[index[key]].Sides = append(all[index[key]].Sides, Side{s.Name, f})
		}
	}
	return slices.DeleteFunc(all, func(c Contradiction) bool { return agree(c.Sides) })
}

// agree reports whether every scout that gave the signal gave each of its values, in more detail or in less.
func agree(sides []Side) bool {
	for _, side := range sides {
		for _, other := range sides {
			if !slices.ContainsFunc(sides, func(s Side) bool {
				return s.Lens == other.Lens && (refines(s.Value, side.Value) || refines(side.Value, s.Value))
			}) {
				return false
			}
		}
	}
	return true
}

// refines reports whether a value only adds to another: a version to a name, a name to a version, or digits to a version.
func refines(detailed, plain role.Value) bool {
	words := func(v role.Value) string {
		return " " + strings.Join(strings.FieldsFunc(canonical(string(v)), func(r rune) bool { return strings.ContainsRune(" .,()@^~=`", r) }), " ") + " "
	}
	long, short := words(detailed), words(plain)
	return strings.HasPrefix(long, short) || unicode.IsDigit(rune(short[1])) && strings.Contains(long, short) && !strings.ContainsFunc(long[:strings.Index(long, short)], unicode.IsDigit)
}

// canonical drops what two scouts may write differently and still mean the same.
func canonical(s string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.Trim(s, "`\"' ")), " "))
}

// Contradictions returns them as a Markdown list, or "" if there are none.
func (r Report) Contradictions() string {
	var b strings.Builder
	for _, c := range r.Disagreements() {
		fmt.Fprintf(&b, "- %s\n", inert(c.Signal))
		for _, side := range c.Sides {
			fmt.Fprintf(&b, "  - %s says: %s\n", inert(side.Lens), withEvidence(side.Finding))
		}
	}
	return strings.TrimSuffix(b.String(), "\n")
}
