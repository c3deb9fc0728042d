package judges

import (
	"path"
	"slices"
	"strings"

	"lead/internal/text"
)

var (
	// assignment matches the name that is assigned to, and the field or element of it, if any.
	assignment = text.Pattern(`(?:^|[{;] ?|^del |^delete )\*?([\w$]+)((?:\.[\w$]+|\[[^\]]*\])*) ?(?:[-+*/|&]?=[^=>]|\+\+|--|$)`)
	// bareCall matches a statement that calls something and drops the result.
	bareCall = text.Pattern(`^(?:await |go |defer )?([\w$]+)(?:(?:\.|::)[\w$]+|\[[^\]]*\])*\(`)
	lasting  = text.Pattern(`^global |\.(start|__enter__)\(\)|\bObject\.(assign|defineProperty)\(`)
)

// leavesState reports whether a line that an edit adds may change what a later test
// sees: it sets something, or calls something for its effect, that the test did not make.
func leavesState(f File, tests []declaration) bool {
	had := map[string]int{}
	for _, s := range statementsOf(f.Old, nil) {
		had[s.text]++
	}
	for _, s := range statementsOf(f.New, tests) {
		if had[s.text]--; had[s.text] < 0 && !isComment(s.text) && !importLine().MatchString(s.text) && s.leavesState(path.Ext(f.Path) == ".py") {
			return true
		}
	}
	return false
}

// statement is a line with those that continue it.
type statement struct {
	text string
	// scope is the source before it, from the start of its test or top-level definition.
	scope string
	// guarded is set for the first of a block that is expected to fail.
	guarded bool
}

// maxScope bounds the search for a name's declaration. One that is further away counts as shared.
const maxScope = 4 << 10

func statementsOf(source string, tests []declaration) (found []statement) {
	var starts []int
	at, scopeAt, last := 0, 0, ""
	for line := range strings.Lines(source) {
		code := strings.TrimSpace(line)
		if opensTest := len(tests) > 0 && at >= tests[0].start; opensTest {
			scopeAt, tests = at, tests[1:]
		} else if code != "" && !strings.ContainsAny(line[:1], " \t)]}") {
			scopeAt = at
		}
		if code != "" {
			if continues := last != "" && !isComment(last) && (strings.ContainsAny(last[len(last)-1:], "([,") || code[0] == '.'); !continues {
				opensBlock := strings.HasSuffix(last, ":") || strings.HasSuffix(last, "{")
				found = append(found, statement{scope: source[max(scopeAt, at-maxScope):at], guarded: opensBlock && expectsFailure().MatchString(last)})
				starts = append(starts, at)
			}
			last = code
		}
		at += len(line)
	}
	starts = append(starts, len(source))
	for i := range found {
		found[i].text = strings.Join(strings.Fields(source[starts[i]:starts[i+1]]), " ")
	}
	return found
}

var expectsFailure = text.Pattern(`(?i)(raises|throws|panics|warns)\w*\(`)

// leavesState takes inPython because a plain name that is assigned there is always a local one.
func (s statement) leavesState(inPython bool) bool {
	code := quoted().ReplaceAllString(s.text, `""`)
	if lasting().MatchString(code) {
		return true
	}
	for _, m := range assignment().FindAllStringSubmatch(code, -1) {
		name, part := m[1], m[2]
		sets := strings.HasPrefix(m[0], "del") || !strings.HasSuffix(m[0], name+part)
		// A local variable's field may belong to something shared, unless the test made the value.
		local := part == "" && (inPython || s.declares(name))
		if sets && !local && !text.OneOf(name, "_ self this") && !s.introduces(name, receiver, newValue) {
			return true
		}
	}
	call := bareCall().FindStringSubmatch(code)
	if call == nil || s.guarded || text.OneOf(call[1], "it test self this super if for while switch function func print console fmt") || strings.HasPrefix(code, "System.out.") {
		return false
	}
	return !s.declares(call[1]) && !slices.ContainsFunc([]pattern{mayFail, grouping, hook}, func(p pattern) bool { return p().MatchString(code) })
}

func (s statement) declares(name string) bool { return s.introduces(name, declarer, declared) }

// introduces reports whether, up to the statement's end, the name follows one pattern or precedes the other.
func (s statement) introduces(name string, before, after pattern) bool {
	source := s.scope
	if !strings.HasPrefix(s.text, name) {
		source += s.text[:min(len(s.text), maxScope)] // A loop declares its own variable.
	}
	for line := range strings.Lines(source) {
		if end := afterWord(line, name); end >= 0 && (before().MatchString(line[:end-len(name)]) || after().MatchString(line[end:])) {
			return true
		}
	}
	return false
}

var (
	// declarer matches what stands before a new variable or a parameter, and declared what follows one.
	declarer = text.Pattern(`(\b(var|let|const|as|for)\b[^={]*|\b(def \w+|func(tion)?\b[^{]*)\([^={]*|\b([A-Z][\w<>, \[\]]*|int|long|boolean) )$`)
	declared = text.Pattern(`^[\w, ]*(:=|\)? ?=>| = )`)
	receiver = text.Pattern(`^func \($`)
	// newValue matches the assignment of a literal or of a constructor's result.
	newValue = text.Pattern(`^ :?= (&?[\w.\[\]]*\{|\[|new\b|make\(|(\w+\.)?[A-Z]\w*\()`)
)
