package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"lead/internal/check"
	"lead/internal/text"
)

// class is a token's part in the grammar of expectations. Its value is a
// typical word of the class, so that a clause's pattern reads like the clause.
type class string

const (
	unknown     class = "unknown"
	filler      class = "filler"
	separator   class = "separator"
	arrow       class = "arrow"
	numeral     class = "numeral"
	percent     class = "percent"
	prefixOp    class = "operator" // at least 3
	postfixOp   class = "postfix"  // 3 or more
	amount      class = "amount"   // a numeral with its operator and unit
	quoted      class = "quote"
	hitWord     class = "matches" // matches, hits
	lineWord    class = "lines"
	fileWord    class = "files"
	problemWord class = "errors" // errors, warnings
	diffWord    class = "diff"
	exitWord    class = "exit"
	nonZero     class = "non-zero"
	negation    class = "not"
	emptyWord   class = "empty"
	sameWord    class = "identical" // identical
	presentWord class = "found"     // exists, found
	absentWord  class = "gone"      // gone
	successWord class = "pass"
	failureWord class = "fail"
	containWord class = "contains"
	printWord   class = "prints"
	returnWord  class = "returns"
	eachWord    class = "each"
	totalWord   class = "total"
	coverWord   class = "coverage"
	beforeWord  class = "before" // baseline, currently
)

type token struct {
	class   class
	text    string
	op      check.Op
	value   float64
	unit    class // of an amount: hitWord, lineWord, fileWord, problemWord, percent or none
	written bool  // of an amount: its operator was written out
}

// tokenize splits prose that has had its asides removed.
func tokenize(prose string) []token { return scan(prose, false) }

// understood is tokenize up to the first unknown word, past which nothing counts.
func understood(prose string) []token { return scan(prose, true) }

func scan(prose string, stopAtUnknown bool) []token {
	var tokens []token
	for prose = strings.TrimSpace(prose); prose != ""; prose = strings.TrimLeft(prose, " \t") {
		next, size := nextTokens(prose)
		tokens, prose = append(tokens, next...), prose[size:]
		if stopAtUnknown && next[0].class == unknown {
			break
		}
	}
	return tokens
}

func nextTokens(s string) ([]token, int) {
	if inner, size := quotation(s); size > 0 {
		return []token{{class: quoted, text: inner}}, size
	}
	if rest, ok := strings.CutPrefix(s, "--- PASS: "); ok {
		size := len(s) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return isWordRune(r) || r == '/' }))
		return []token{{class: quoted, text: s[:size]}}, size
	}
	first, size := utf8.DecodeRuneInString(s)
	if unicode.IsDigit(first) {
		word := prefixOf(s, func(r rune) bool { return r < utf8.RuneSelf && (isWordRune(r) || strings.ContainsRune("./,", r)) })
		word = strings.TrimRight(word, ".,")
		n, ok := check.ParseNumber(word)
		if !ok && thousands().MatchString(word) {
			n, ok = check.ParseNumber(strings.ReplaceAll(word, ",", ""))
		}
		if !ok {
			return []token{{class: unknown, text: word}}, max(len(word), size)
		}
		tokens := []token{{class: numeral, text: word, value: n}}
		if strings.HasPrefix(s[len(word):], "+") {
			return append(tokens, token{class: postfixOp, op: check.AtLeast}), len(word) + 1
		}
		return tokens, len(word)
	}
	if unicode.Is(unicode.Hangul, first) {
		word := prefixOf(s, func(r rune) bool { return unicode.Is(unicode.Hangul, r) })
		return segmentKorean(word), len(word)
	}
	// The longest phrase wins: "no more than" before "no".
	var buffer [maxPhraseBytes]byte
	lower := buffer[:copy(buffer[:], s)]
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	for n := len(lower); n > 0; n-- {
		if n < len(s) && isWordByte(s[n-1]) && isWordByte(s[n]) {
			continue
		}
		if t, ok := lexicon()[string(lower[:n])]; ok {
			t.text = s[:n]
			return []token{t}, n
		}
	}
	word := prefixOf(s, func(r rune) bool { return isWordRune(r) && !unicode.Is(unicode.Hangul, r) })
	return []token{{class: unknown, text: word}}, max(len(word), size)
}

var thousands = text.Pattern(`\A\d{1,3}(,\d{3})+\z`)

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-'
}

func isWordByte(b byte) bool { return b < utf8.RuneSelf && isWordRune(rune(b)) }

func prefixOf(s string, belongs func(rune) bool) string {
	return s[:len(s)-len(strings.TrimLeftFunc(s, belongs))]
}

// quotation returns the text of the code span or quotation that s starts with.
func quotation(s string) (inner string, size int) {
	opening := s[:len(s)-len(strings.TrimLeft(s, "`"))]
	closing := opening
	switch {
	case opening != "":
	case s[0] == '"' || s[0] == '\'':
		opening, closing = s[:1], s[:1]
	case strings.HasPrefix(s, "“"):
		opening, closing = "“", "”"
	default:
		return "", 0
	}
	inner, _, ok := strings.Cut(s[len(opening):], closing)
	if !ok {
		return "", 0
	}
	return strings.TrimSpace(inner), len(opening) + len(inner) + len(closing)
}

// segmentKorean splits a word into stems and endings, which Korean writes
// without spaces. The word is unknown unless every part of it is known.
func segmentKorean(word string) []token {
	var tokens []token
	for rest := word; rest != ""; {
		n := min(len(rest), maxPhraseBytes)
		for ; n > 0; n-- {
			if t, ok := lexicon()[rest[:n]]; ok {
				t.text = rest[:n]
				tokens = append(tokens, t)
				break
			}
		}
		if n == 0 {
			return []token{{class: unknown, text: word}}
		}
		rest = rest[n:]
	}
	return tokens
}

// splitAsides takes what stands in parentheses out of prose.
func splitAsides(prose string) (main string, asides []string) {
	if !strings.Contains(prose, "(") {
		return prose, nil
	}
	var b strings.Builder
	depth, start := 0, 0
	for i := 0; i < len(prose); {
		_, size := utf8.DecodeRuneInString(prose[i:])
		if _, span := quotation(prose[i:]); span > 0 && prose[i] != '\'' {
			size = span
		}
		switch piece := prose[i : i+size]; {
		case piece == "(":
			if depth++; depth == 1 {
				start = i + 1
			}
		case piece == ")" && depth > 0:
			if depth--; depth == 0 {
				asides = append(asides, prose[start:i])
				b.WriteByte(' ')
			}
		case depth == 0:
			b.WriteString(piece)
		}
		i += size
	}
	if depth > 0 {
		return prose, nil
	}
	return b.String(), asides
}

// usesWord reports whether prose has one of the words of a list outside its quotations.
func usesWord(prose, list string) bool {
	for i, part := range strings.Split(strings.ToLower(prose), "`") {
		for _, word := range strings.FieldsFunc(part, func(r rune) bool { return !isWordRune(r) }) {
			if i%2 == 0 && text.OneOf(word, list) {
				return true
			}
		}
	}
	return false
}
