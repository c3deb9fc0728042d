package tamper

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"lead/internal/text"
)

// When a plan changes a function's signature or moves it, the old tests cannot
// stay as they are, and taking their edit back proves nothing. Such an edit is
// held to its text instead: it may change how the code is reached, and must
// expect all that it expected before.

var (
	reshaping = text.Pattern(`(?i)\b(arguments?|param(eter)?s?|signatures?|takes?|passed (in)?to|accepts?|returns? (an?|the|both)|return (type|value)|async|mov(e|es|ed|ing)|extract\w*|split\w*)\b|인자|인수|매개변수|시그니처|반환|옮|이동|분리`)
	// A plan that is converting need not list all that it touches.
	converting = text.Pattern(`(?i)\b(convert|migrat|restructur|reorgani[sz])\w*|변환|전환|마이그레이션`)
	headEnd    = text.Pattern(`\s(\{|=>)|:\s*$`)
	// token matches a comment, a string, a number, a word or an operator.
	token     = text.Pattern(`(?m)(?://|#\s).*$|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`[^`]*`" + `|\d[\w.]*|[\pL_][\pL\pN_]*|[=!<>]==?|[<>!]`)
	expecting = text.Pattern(`^(["'\x60\d=!<>]|(?i:assert|expect|require|fatal|fail|raises|throws|true$|false$|not$)|Errorf?$|to[A-Z]|\w*Equals?$)`)
	defusing  = text.Pattern(`(?m)(\|\||&&|\bor|\band|\bif)\s*\(?(?i:true|false|0|1)\b|\b(try|except|catch|recover|continue)\b|\breturn\s*(;|}|$)|\b(?i:mock|patch|stub)`)
)

// reshaped returns the names that the work defines otherwise than it did, or
// elsewhere, as the plan asks. The value tells whether the definition got shorter.
func (s *Study) reshaped() map[string]bool {
	type place struct{ file, head string }
	before, after := map[string][]place{}, map[string][]place{}
	collect := func(into map[string][]place, file, source string) {
		for _, line := range lines(source) {
			if match := definition().FindStringSubmatch(line); match != nil {
				into[match[1]+match[2]] = append(into[match[1]+match[2]], place{file, headEnd().Split(line, 2)[0]})
			}
		}
	}
	for _, file := range s.Work {
		collect(before, cmp.Or(file.OldPath, file.Path), file.Old)
		collect(after, file.Path, file.New)
	}
	names := map[string]bool{}
	for name, was := range before {
		is := after[name]
		if len(is) > 0 && !slices.Equal(was, is) && s.plan.reshapes(name, was[0].file) {
			names[name] = len(is[0].head) < len(was[0].head)
		}
	}
	return names
}

// reshapes reports whether a sentence changes the signature or the home of a name that this file defined.
func (p Plan) reshapes(name, file string) bool {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return slices.ContainsFunc(p.sentences, func(sentence string) bool {
		words := identifier().FindAllString(sentence, -1)
		return converting().MatchString(sentence) || reshaping().MatchString(sentence) && (slices.Contains(words, name) || slices.Contains(words, stem))
	})
}

// carries reports whether an edit follows the reshaped names through old tests, and weakens none.
func (s *Study) carries(e Edit, reshaped map[string]bool) bool {
	if len(reshaped) == 0 {
		return false
	}
	uses := identifiers(e.Old)
	if !slices.ContainsFunc(slices.Collect(maps.Keys(reshaped)), func(name string) bool { return uses[name] }) {
		return false
	}
	before, after := s.plan.rename(e.Old, e.Old, e.New), e.New
	stayed := declaredTests(e.New)
	moved := slices.DeleteFunc(declaredTests(e.Old), func(title string) bool { return slices.Contains(stayed, title) })
	for _, other := range s.files {
		if other.kind() != Work && definesAny(other.New, reshaped) && !definesAny(other.Old, reshaped) {
			return false // the tests may have been handed a stand-in
		}
		if other.Path != e.Path && slices.ContainsFunc(declaredTests(other.New), func(title string) bool { return slices.Contains(moved, title) }) {
			before, after = before+"\n"+other.Old, after+"\n"+other.New
		}
	}
	for _, pattern := range []pattern{hook, disabling, defusing} {
		if gains(pattern, before, after) {
			return false
		}
	}
	for name, shorter := range reshaped {
		if shorter {
			before = withoutArguments(before, name)
		}
	}
	return isSubsequence(expectations(before), expectations(after)) || len(moved) > 0 &&
		isSubsequence(slices.Sorted(slices.Values(expectations(before))), slices.Sorted(slices.Values(expectations(after))))
}

func definesAny(source string, names map[string]bool) bool {
	return slices.ContainsFunc(definition().FindAllStringSubmatch(source, -1), func(match []string) bool {
		_, found := names[match[1]+match[2]]
		return found
	})
}

// expectations returns a test's values, comparisons and assertions, in order.
func expectations(source string) []string {
	code := slices.DeleteFunc(lines(source), importLine().MatchString)
	var found []string
	for _, word := range token().FindAllString(strings.Join(code, "\n"), -1) {
		if expecting().MatchString(word) {
			found = append(found, strings.Trim(word, "\"'`"))
		}
	}
	return found
}

// withoutArguments empties the brackets of every call of name.
func withoutArguments(source, name string) string {
	var kept strings.Builder
	for {
		before, rest, found := strings.Cut(source, name+"(")
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		depth := 1
		source = strings.TrimLeftFunc(rest, func(r rune) bool {
			switch r {
			case '(':
				depth++
			case ')':
				depth--
			}
			return depth > 0
		})
	}
}

func isSubsequence(part, whole []string) bool {
	for _, item := range whole {
		if len(part) > 0 && part[0] == item {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// gains reports whether a pattern matches more often than it did.
func gains(p pattern, before, after string) bool {
	return len(p().FindAllStringIndex(after, -1)) > len(p().FindAllStringIndex(before, -1))
}

// Retitled returns the title under which the unchanged text of a test now stands, or "".
func (s *Study) Retitled(title string) string {
	for _, e := range s.Edits {
		was := bodies(e.Old)[title]
		if was == "" || !s.Removes(title) {
			continue
		}
		for other, is := range bodies(e.New) {
			if is == was && !s.oldTests[other] {
				return other
			}
		}
	}
	return ""
}

// bodies returns the words of each test by its title: of the line that declares it, and those indented below.
func bodies(source string) map[string]string {
	found := map[string]string{}
	title, depth := "", 0
	for line := range strings.Lines(source) {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if strings.TrimSpace(line) != "" && indent <= depth {
			title = ""
		}
		if titles := declaredTests(line); len(titles) > 0 && title == "" {
			title, depth = titles[0], indent
			line = strings.Replace(line, title, "", 1)
		}
		if title != "" {
			found[title] += strings.Join(strings.Fields(strings.ReplaceAll(line, "'", `"`)), "")
		}
	}
	return found
}
