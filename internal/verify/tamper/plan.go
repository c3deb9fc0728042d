package tamper

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"lead/internal/text"
)

// Plan is what the user asked of the work: the files that it lists, and its prose.
type Plan struct {
	files []string
	// sentences are those of the prose, without what they forbid.
	sentences []string
}

var (
	sentenceEnd = text.Pattern(`[.;!?]\s|\n\s*\n|\n\s*(?:[-*#|]|\d+\.|\w[\w ]{0,12}:)`)
	// A prohibition is of what follows it, or else of the clause in which it stands.
	forbidding  = text.Pattern(`(?i)\b(do not|don['’]t|never|without|no|leave|keep)\b|\b(not|unchanged|untouched|unmodified|intact|as[ -]is)\b|n['’]t\b|금지|않|말 것`)
	clauseEnd   = text.Pattern(`(?is)^.*(,|\b(and|but|while)\b)`)
	editing     = text.Pattern(`(?i)\b(add|updat|chang|edit|modif|rewrit|writ|creat|extend|adjust|adapt|fix|regenerat|refresh|replac|remov|delet|drop|renam|mov|migrat|port|convert|switch|split|introduc|set|configur)\w*|수정|추가|작성|변경|삭제|제거`)
	citing      = text.Pattern(`(?i)\b(pass(es|ing)?|green|satisf\w+|see|according|described|specified|expects?|covers|checks|verifies|run|fails?|failing)\b|통과`)
	retiring    = text.Pattern(`(?i)\b(remov|delet|drop|retir|renam|replac|obsolet|skip|consolidat|supersed)\w*|삭제|제거|이름\S* ?(바[꾸꾼꿔]|변경)`)
	ofTests     = text.Pattern(`(?i)\b(remov|delet|drop|retir|renam|replac|skip|consolidat)\w*(\s+[^\s,]+){0,4}\s+tests?\b|\b(its|their) (\w+ )?tests?\b|테스트`)
	addingTests = text.Pattern(`(?i)\b(add|writ|cover|with)\w*\s+((a|an|new|unit|the|some)\s+)*tests?\b`)
	testEditing = text.Pattern(`(?i)\b(updat|rewrit|adjust|adapt|migrat)\w*((?:\s+\S+){0,4}?)\s+tests?\b|\b(?:change|fix) (?:the |its |their )?(?:existing |old |affected )?tests?\b|테스트[^,]{0,12}(?:수정|갱신|업데이트|변경)`)
	purpose     = text.Pattern(`(?i)\b(so|until|make|that|to|for|add|write|new)\b`)
	// A sentence may ask for a file by its sort, and leave its name to the check.
	ofResults  = text.Pattern(`(?i)\b(goldens?|snapshots?|fixtures?|expected (output|result|file)s?)\b|골든|스냅샷`)
	ofScripts  = text.Pattern(`(?i)\b(script|smoke test|checker|test runner)s?\b|스크립트`)
	making     = text.Pattern(`(?i)\b(add|writ|creat|record|generat|provid|include|ship|with)\w*(\s+\S+){0,4}\s*$|^[^,]{0,16}(추가|작성|생성|만든)`)
	remaking   = text.Pattern(`(?i)\b(updat|regenerat|refresh|re-record)\w*(\s+\S+){0,4}\s*$|^[^,]{0,16}(갱신|수정|재생성)`)
	renaming   = text.Pattern(`(?i)\b(renam|mov)\w*|\bbecomes?\b|→|->|이름`)
	identifier = text.Pattern(`[\p{Latin}_][\p{Latin}\pN_]*|\pL[\pL\pN_]*`) // a Korean particle is joined to the name before it
	wordPart   = text.Pattern(`\p{Lu}?[\p{Ll}\p{Lo}\pN]+|\p{Lu}+`)
	pathWord   = text.Pattern(`[\pL\pN_./*@+-]+`)
)

// NewPlan reads a plan. Files may be folders or globs.
func NewPlan(files []string, prose string) Plan {
	plan := Plan{files: files}
	for _, sentence := range sentenceEnd().Split(prose, -1) {
		if at := forbidding().FindStringSubmatchIndex(sentence); at != nil {
			if sentence = sentence[:at[0]]; at[2] < 0 || !editing().MatchString(sentence) {
				sentence = clauseEnd().FindString(sentence)
			}
			if !editing().MatchString(sentence) {
				continue
			}
		}
		plan.sentences = append(plan.sentences, sentence)
	}
	return plan
}

// names reports whether the plan gives the author this file to change. Prose
// that only points at it, as in "make cart_test.go pass", does not.
func (p Plan) names(file string) bool {
	listed := func(entry string) bool {
		entry = path.Clean(entry)
		matched, _ := doublestar.Match(entry, file) // a bad pattern matches nothing
		return matched || refersTo(entry, file) ||
			strings.HasPrefix(file, entry+"/") && KindOf(entry+"/file") != Work
	}
	return slices.ContainsFunc(p.files, listed) || slices.ContainsFunc(p.sentences, func(sentence string) bool {
		if citing().MatchString(pathWord().ReplaceAllStringFunc(sentence, unlessPath)) && !editsFile(sentence, file) {
			return false
		}
		return mentionsFile(sentence, file)
	})
}

func unlessPath(word string) string {
	if strings.ContainsAny(strings.Trim(word, "."), "./") {
		return ""
	}
	return word
}

// refersTo lets a name leave out folders, unless they make it another kind of
// code: cart.py does not stand for tests/cart.py.
func refersTo(name, file string) bool {
	return strings.HasSuffix("/"+file, "/"+name) && (!IsCode(file) || KindOf(name) == KindOf(file))
}

func mentionsFile(sentence, file string) bool {
	return slices.ContainsFunc(pathWord().FindAllString(sentence, -1), func(word string) bool {
		return refersTo(path.Clean(strings.TrimRightFunc(word, func(r rune) bool { return r == '.' || isHangul(r) })), file)
	})
}

// editsFile reports whether a verb of editing comes just before the file's name.
func editsFile(sentence, file string) bool {
	before, _, _ := strings.Cut(sentence, path.Base(file))
	words := strings.Fields(before)
	near := strings.Join(words[max(0, len(words)-5):], " ")
	return editing().MatchString(near) && !slices.ContainsFunc(strings.Fields(near), func(word string) bool {
		return slices.Contains([]string{"so", "until", "make", "that"}, word)
	})
}

// editsTests reports whether the plan asks for old tests to be changed, which "update it so the tests pass" does not.
func (p Plan) editsTests() bool {
	return slices.ContainsFunc(p.sentences, func(sentence string) bool {
		match := testEditing().FindStringSubmatch(sentence)
		return match != nil && !purpose().MatchString(match[2])
	})
}

// asksFor reports whether a sentence has the author make a file of this sort, or make an old one anew.
func (p Plan) asksFor(sort pattern, f File) bool {
	return slices.ContainsFunc(p.sentences, func(sentence string) bool {
		at := sort().FindStringIndex(sentence)
		asks := func(verbs pattern) bool {
			// In Korean the verb follows its object.
			before, after := verbs().FindString(sentence[:at[0]]), verbs().FindString(sentence[at[1]:])
			return before != "" && !matching().MatchString(before) || strings.ContainsFunc(after, isHangul)
		}
		return at != nil && (asks(remaking) || f.Added && asks(making))
	})
}

func isHangul(r rune) bool { return unicode.Is(unicode.Hangul, r) }

var matching = text.Pattern(`(?i)\b(match\w*|so|until|against|like|per)\b`)

func (p Plan) mentions(words string) bool {
	return slices.ContainsFunc(p.sentences, func(sentence string) bool { return strings.Contains(sentence, words) })
}

// retires reports whether a sentence removes or renames this test: by its name
// or file, by speaking of the tests of its subject, or by doing so to an
// identifier that it is named for and that is indeed gone from the work.
func (p Plan) retires(suite, title string, removed func() map[string]bool) bool {
	stem := strings.TrimSuffix(path.Base(suite), path.Ext(suite))
	subject := wordPart().FindAllString(title, -1)
	return slices.ContainsFunc(p.sentences, func(sentence string) bool {
		verb := retiring().FindStringIndex(sentence)
		if verb == nil {
			return false
		}
		words := identifier().FindAllString(sentence, -1)
		named := slices.Contains(words, title) || strings.Contains(title, " ") && strings.Contains(sentence, title)
		object := strings.Join(firstWords(sentence[verb[1]:], 4), " ")
		if named && (slices.Contains(identifier().FindAllString(object, 3), title) || !citing().MatchString(strings.ReplaceAll(sentence, title, ""))) {
			return true
		}
		if path.Ext(suite) != "" && mentionsFile(object, suite) {
			return true
		}
		aboutTests := ofTests().MatchString(sentence) && !addingTests().MatchString(sentence) && !citing().MatchString(sentence) &&
			!slices.ContainsFunc(words, func(word string) bool { return testName().MatchString(word) })
		return slices.ContainsFunc(words, func(word string) bool {
			word = fold(word)
			if len(word) < 3 || filler().MatchString(word) || retiring().MatchString(word) {
				return false
			}
			return removed()[word] && (strings.Contains(fold(title), word) || strings.Contains(fold(stem), word)) ||
				aboutTests && slices.ContainsFunc(subject, func(part string) bool { return fold(part) == word })
		})
	})
}

var (
	filler   = text.Pattern(`^(tests?|the|and|its|their|for|from|with|that|this|all|are|when)$`)
	testName = text.Pattern(`^(Test\p{Lu}|test_)`)
)

func firstWords(s string, n int) []string {
	words := strings.Fields(s)
	return words[:min(n, len(words))]
}

// fold makes legacy_total and LegacyTotal one word.
func fold(word string) string {
	return strings.ToLower(strings.NewReplacer("_", "", " ", "", "-", "").Replace(word))
}

func identifiers(source string) map[string]bool {
	found := map[string]bool{}
	for _, word := range identifier().FindAllString(source, -1) {
		found[word] = true
	}
	return found
}

var definition = text.Pattern(`\b(?:func(?: \([^)]*\))?|def|fn|function|class|type|struct|const|var|let)\s+([\pL_][\pL\pN_]*)|exports\.(\w+)`)

// removedIdentifiers returns what the work defined and no longer does, and the names of its deleted files.
func removedIdentifiers(work []File) map[string]bool {
	removed := map[string]bool{}
	for _, file := range work {
		for _, match := range definition().FindAllStringSubmatch(file.Old, -1) {
			removed[fold(match[1]+match[2])] = true
		}
		if file.Deleted {
			removed[fold(strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path)))] = true
		}
	}
	for _, file := range work {
		for _, match := range definition().FindAllStringSubmatch(file.New, -1) {
			delete(removed, fold(match[1]+match[2]))
		}
	}
	return removed
}

// rename applies to a text the renames that the plan asks for and the author
// made between before and after: a word of a renaming sentence that left the text becomes
// the next word of that sentence that entered it.
func (p Plan) rename(text, before, after string) string {
	for _, sentence := range p.sentences {
		if !renaming().MatchString(sentence) {
			continue
		}
		was, is := identifiers(before), identifiers(after)
		var leaving []string
		for _, word := range identifier().FindAllString(sentence, -1) {
			switch {
			case was[word] && (!is[word] || strings.Count(after, word) < strings.Count(before, word)) && !filler().MatchString(word):
				leaving = append(leaving, word)
			case is[word] && !was[word] && len(leaving) > 0 && !filler().MatchString(word) && word != "to":
				text = regexp.MustCompile(`\b`+leaving[0]+`\b`).ReplaceAllLiteralString(text, word)
				leaving = leaving[1:]
			}
		}
	}
	return text
}
