package ids

import (
	"strconv"
	"strings"
)

// Index resolves citations to the ids that a SPEC defines.
type Index struct {
	prefix string
	known  map[string]bool
	// short maps each tail of an id, without leading zeros, to the ids that end so.
	short              map[string][]string
	children, families map[string][]string
}

// NewIndex returns an empty index of ids that start with prefix.
func NewIndex(prefix string) *Index {
	return &Index{prefix: prefix, known: map[string]bool{},
		short: map[string][]string{}, children: map[string][]string{}, families: map[string][]string{}}
}

// Add defines an id.
func (x *Index) Add(id string) {
	if x.known[id] {
		return
	}
	x.known[id] = true
	for tail, more := x.key(id), true; more; _, tail, more = strings.Cut(tail, "-") {
		x.short[tail] = append(x.short[tail], id)
	}
	if parent := Parent(id); parent != "" {
		x.children[parent] = append(x.children[parent], id)
	}
	x.families[Family(id)] = append(x.families[Family(id)], id)
}

func (x *Index) key(id string) string {
	parts := strings.Split(strings.TrimPrefix(strings.TrimPrefix(id, x.prefix), "-"), "-")
	for i, part := range parts {
		parts[i] = strings.TrimLeft(part, "0")
	}
	return strings.Join(parts, "-")
}

// Resolve returns the one defined id that id stands for, as AC-3 may stand for
// AC-CART-003, or "".
func (x *Index) Resolve(id string) string {
	if x.known[id] {
		return id
	}
	if matches := x.short[x.key(id)]; len(matches) == 1 {
		return matches[0]
	}
	return ""
}

// HasChildren reports whether ids such as AC-1a extend id.
func (x *Index) HasChildren(id string) bool { return len(x.children[id]) > 0 }

// HasFamily reports whether an id that differs from id only in its number is defined.
func (x *Index) HasFamily(id string) bool {
	return len(x.families[Family(id)]) > 0 || x.known[Parent(id)]
}

// Cited returns the defined ids that s names, each once, and the names that
// match none. It reads AC-X-001..004, AC-X-001 ~ AC-X-004, AC-X-001/002 and
// "AC-X-001, 003".
func (x *Index) Cited(s string) (cited, unknown []string) {
	seen := map[string]bool{}
	add := func(found ...string) {
		for _, id := range found {
			if !seen[id] {
				seen[id], cited = true, append(cited, id)
			}
		}
	}
	for id, rest := range All(x.prefix, withoutBraces(s)) {
		for id != "" {
			full := x.Resolve(id)
			if full != "" {
				add(full)
				id = full
			} else if !x.HasChildren(id) {
				unknown = append(unknown, id)
			}
			add(x.children[id]...)
			next, isRange, after := continuation(x.prefix, id, rest)
			if isRange {
				add(x.between(id, next)...)
			}
			// All yields an id that is spelled out in its own turn.
			if strings.Contains(rest[:len(rest)-len(after)], x.prefix) {
				break
			}
			id, rest = next, after
		}
	}
	return cited, unknown
}

// withoutBraces rewrites AC-X-{001,002} as AC-X-001,002.
func withoutBraces(s string) string { return strings.ReplaceAll(s, "-{", "-") }

func (x *Index) between(first, last string) []string {
	var within []string
	low, high := number(first), number(last)
	for _, id := range x.families[Family(first)] {
		if n := number(id); low <= n && n <= high {
			within = append(within, id)
		}
	}
	return within
}

func number(id string) int {
	_, tail := split(id)
	// What is not a number counts as 0, and so falls outside real ranges.
	n, _ := strconv.Atoi(strings.TrimRightFunc(tail, func(r rune) bool { return r < '0' || r > '9' }))
	return n
}

// Continues reports whether the text after an id goes on to name more ids.
func Continues(prefix, id, rest string) bool {
	next, _, _ := continuation(prefix, id, rest)
	return next != ""
}

// continuation reads the next id of a list or range, in full or by its number alone.
func continuation(prefix, id, rest string) (next string, isRange bool, after string) {
	trimmed := strings.TrimLeft(rest, " *`")
	for i, joint := range []string{",", "/", "+", "&", "and ", "·", "...", "..", "…", "~", "–", "through ", "to ", "부터 ", "-"} {
		after, ok := strings.CutPrefix(trimmed, joint)
		if !ok {
			continue
		}
		after, isRange = strings.TrimLeft(after, " *`"), i > 5
		if next, after = Cut(prefix, after); next != "" {
			return next, isRange, after
		}
		after = strings.TrimPrefix(after, "-")
		tail := word(after)
		_, own := split(id)
		// In "AC-1, 3 tests" and "AC-1 - 2 retries" the number is a count.
		tight := trimmed == rest && strings.HasPrefix(rest[len(joint):], tail) && joint != ","
		padded := len(tail) > 1 && tail[0] == '0' || len(tail) > 2 && len(tail) == len(own) && joint == ","
		if tail != "" && isDigit(tail[0]) && (tight || padded) {
			return strings.TrimSuffix(id, own) + tail, isRange, after[len(tail):]
		}
		break
	}
	return "", false, rest
}
