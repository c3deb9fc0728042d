package check

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// class is a token's part in the grammar of expectations. Each is one letter,
// so that a clause's pattern can be written as a string.
type class byte

const (
	unknown     class = '?'
	filler      class = ' '
	separator   class = ','
	arrow       class = '>'
	numeral     class = 'n'
	percent     class = '%'
	prefixOp    class = 'o' // at least 3
	postfixOp   class = 'p' // 3 or more
	amount      class = 'q' // a numeral with its operator and unit
	quoted      class = '"'
	hitWord     class = 'm' // matches, hits
	lineWord    class = 'l'
	fileWord    class = 'f'
	problemWord class = 'b' // errors, warnings
	diffWord    class = 'd'
	exitWord    class = 'x'
	nonZero     class = 'z'
	negation    class = '!'
	emptyWord   class = 'e'
	sameWord    class = 'i' // identical
	presentWord class = 'h' // exists, found
	absentWord  class = 'g' // gone
	successWord class = 's'
	failureWord class = 'u'
	containWord class = 'c'
	printWord   class = 'w'
	returnWord  class = 'r'
	eachWord    class = 'a'
	totalWord   class = 't'
	coverWord   class = 'v'
	beforeWord  class = '<' // baseline, currently
)

type token struct {
	class   class
	text    string
	op      Op
	value   float64
	unit    class // of an amount: hitWord, lineWord, fileWord, problemWord, percent or none
	written bool  // of an amount: its operator was written out
}

// tokenize splits prose that has had its remarks removed.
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
		n, ok := parseNumber(word)
		if !ok && thousands().MatchString(word) {
			n, ok = parseNumber(strings.ReplaceAll(word, ",", ""))
		}
		if !ok {
			return []token{{class: unknown, text: word}}, max(len(word), size)
		}
		tokens := []token{{class: numeral, text: word, value: n}}
		if strings.HasPrefix(s[len(word):], "+") {
			return append(tokens, token{class: postfixOp, op: AtLeast}), len(word) + 1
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

var thousands = lazyPattern(`\A\d{1,3}(,\d{3})+\z`)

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

// splitRemarks takes what stands in parentheses out of prose.
func splitRemarks(prose string) (main string, remarks []string) {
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
				remarks = append(remarks, prose[start:i])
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
	return b.String(), remarks
}
