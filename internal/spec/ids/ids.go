// Package ids finds ids such as AC-CART-003 in prose, with the ranges and
// short forms in which authors cite them.
package ids

import (
	"iter"
	"strings"
)

// Cut splits an id with the given prefix off the start of s. The shapes are
// AC1, AC-1.2, AC-CART-001-02, AC-CART-A1, AC-CART-001a and AC-CART-01.a.i.
func Cut(prefix, s string) (id, rest string) {
	if len(s) <= len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return "", s
	}
	lower := s[:len(prefix)] != prefix
	end := len(prefix)
	numbered := isDigit(s[end])
	if numbered {
		end += len(word(s[end:]))
	}
	for end < len(s) && (s[end] == '-' || s[end] == '.' && numbered) {
		part := word(s[end+1:])
		if part == "" || part == prefix || !isPart(s[end], part) && (!lower || numbered) {
			break
		}
		numbered = numbered || hasDigit(part)
		end += 1 + len(part)
	}
	// Commands alone are also named by a word: CMD-HEX.
	if !numbered && (prefix != "CMD" || lower || end == len(prefix)) {
		return "", s
	}
	if lower {
		digits := strings.LastIndexAny(s[:end], "0123456789")
		return strings.ToUpper(s[:digits]) + s[digits:end], s[end:]
	}
	return s[:end], s[end:]
}

// isPart tells the next part of an id from a word or file extension after it.
func isPart(separator byte, part string) bool {
	if separator == '.' {
		return isDigit(part[0]) || len(part) == 1 && part[0] >= 'a' || strings.Trim(part, "ivx") == ""
	}
	return part[0] < 'a' || len(part) == 1
}

// All yields each id in s, with the text that follows it.
func All(prefix, s string) iter.Seq2[string, string] {
	return func(yield func(id, rest string) bool) {
		for from := 0; ; {
			i := strings.Index(s[from:], prefix)
			if i < 0 {
				return
			}
			start := from + i
			from = start + len(prefix)
			if start > 0 && isAlphanumeric(s[start-1]) {
				continue
			}
			id, rest := Cut(prefix, s[start:])
			if id != "" && !yield(id, rest) {
				return
			}
			from = max(from, len(s)-len(rest))
		}
	}
}

// Family returns an id without its number: AC-CART for AC-CART-001a.
func Family(id string) string {
	family, _ := split(id)
	return family
}

// split parts an id before its last number.
func split(id string) (family, number string) {
	last := strings.LastIndexAny(id, "0123456789")
	family = strings.TrimRight(id[:last+1], "0123456789")
	return strings.TrimRight(family, "-."), id[len(family):]
}

// Parent returns the id that id extends, as AC-1a, AC-1.a and AC-1.2 extend
// AC-1, or "".
func Parent(id string) string {
	if i := strings.LastIndexByte(id, '.'); i > 0 {
		return id[:i]
	}
	if parent := strings.TrimRight(id, "abcdefghijklmnopqrstuvwxyz"); parent != id {
		return strings.TrimSuffix(parent, "-")
	}
	return ""
}

func word(s string) string {
	end := 0
	for end < len(s) && isAlphanumeric(s[end]) {
		end++
	}
	return s[:end]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }
