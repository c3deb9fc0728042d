package testrun

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// selector is one test, or group of tests, that a command names.
type selector struct {
	text    string
	matches func(Test) bool
	// broad is set when it names a file or a module, and not tests.
	broad bool
	// mayMiss is set when reports may give the tests another name.
	mayMiss bool
	// exactly, if set, tells the test of that very name from others that it also selects.
	exactly func(Test) bool
}

// byGoPattern splits a -run pattern as the testing package does: into
// alternatives, and each of them into one expression for each level of subtest.
func byGoPattern(pattern string) []selector {
	var selectors []selector
	for _, alternative := range alternatives(pattern) {
		var levels []*regexp.Regexp
		for _, level := range splitOutsideGroups(alternative, '/') {
			expression, err := regexp.Compile(strings.ReplaceAll(level, " ", "_"))
			if err != nil {
				return nil
			}
			levels = append(levels, expression)
		}
		selectors = append(selectors, selector{
			text: alternative,
			matches: func(t Test) bool {
				parts := strings.Split(t.Name, "/")
				return len(parts) >= len(levels) &&
					slices.EqualFunc(levels, parts[:len(levels)], (*regexp.Regexp).MatchString)
			},
			exactly: func(t Test) bool { return t.Name == strings.Trim(alternative, "^$") },
		})
	}
	return selectors
}

// byRegexp reads a JavaScript runner's name pattern. One that only JavaScript
// can read selects nothing here.
func byRegexp(pattern string) []selector {
	if end := strings.LastIndex(pattern, "/"); strings.HasPrefix(pattern, "/") && end > 0 {
		pattern = pattern[1:end]
	}
	var selectors []selector
	for _, alternative := range alternatives(pattern) {
		expression, err := regexp.Compile("(?i)" + alternative)
		if err != nil {
			return nil
		}
		selectors = append(selectors, selector{
			text: alternative,
			matches: func(t Test) bool {
				titles := strings.Split(t.Name, " > ")
				return slices.ContainsFunc(append(titles, strings.Join(titles, " "), t.Name), expression.MatchString)
			},
			exactly: func(t Test) bool { return t.Title() == strings.Trim(alternative, "^$") },
		})
	}
	return selectors
}

// byKeywords reads -k. Keywords also match markers, which no report lists, so
// only the plain alternatives that look like names of tests are held to.
func byKeywords(expression string) []selector {
	var selectors []selector
	for word := range strings.SplitSeq(strings.ToLower(expression), " or ") {
		word = strings.TrimSpace(word)
		if strings.ContainsAny(word, " ()*") {
			return nil
		}
		selectors = append(selectors, selector{
			text:    word,
			matches: func(t Test) bool { return strings.Contains(strings.ToLower(t.ID()), word) },
			exactly: func(t Test) bool { return strings.TrimPrefix(t.Title(), "test_") == strings.TrimPrefix(word, "test_") },
		})
	}
	return selectors
}

// byPath reads a test file, or pytest's FILE::NAME.
func byPath(operand string) []selector {
	file, name, _ := strings.Cut(operand, "::")
	extensions := []string{".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}
	if !slices.Contains(extensions, path.Ext(file)) || strings.ContainsAny(file, "*?{[") || !strings.Contains(file, "test") && !strings.Contains(file, "spec") {
		return nil
	}
	return []selector{{text: operand, broad: name == "", matches: func(t Test) bool {
		return path.Base(t.Suite) == path.Base(file) &&
			(name == "" || t.Name == name || t.Parent == name || strings.HasPrefix(t.Name, name+"::"))
	}}}
}

// byDottedName reads unittest's module.Class.method, which may also be a file.
func byDottedName(operand string) []selector {
	if strings.HasSuffix(operand, ".py") {
		return byPath(operand)
	}
	dotted := strings.NewReplacer(".py: ", ".", "::", ".", "/", ".")
	method := strings.HasPrefix(path.Ext(operand), ".test") && strings.ToLower(operand) != operand
	return []selector{{text: operand, broad: !method, matches: func(t Test) bool {
		return strings.Contains("."+dotted.Replace(t.ID())+".", "."+operand+".")
	}}}
}

// byRustPath reads cargo test's filter: any part of a test's path.
func byRustPath(filter string) []selector {
	return []selector{{
		text:    filter,
		matches: func(t Test) bool { return strings.Contains(t.Name, filter) },
		exactly: func(t Test) bool { return t.Name == filter || t.Title() == filter },
	}}
}

// Title is the test's own name, without its groups and parameters.
func (t Test) Title() string {
	name := t.Name
	if t.Parent != "" {
		name = t.Parent
	}
	for _, separator := range []string{" > ", "::"} {
		if i := strings.LastIndex(name, separator); i >= 0 {
			return name[i+len(separator):]
		}
	}
	return name
}

// Leaf is the test's own name with its parameters, which stays when the test moves.
func (t Test) Leaf() string {
	if t.Parent == "" {
		return t.Title()
	}
	return t.Title() + strings.TrimPrefix(t.Name, t.Parent)
}

// alternatives spells out A|B and ^Test(A|B)$ as one pattern each.
func alternatives(pattern string) []string {
	var found []string
	for _, branch := range splitOutsideGroups(pattern, '|') {
		before, rest, opened := strings.Cut(branch, "(")
		group, after, closed := strings.Cut(rest, ")")
		group = strings.TrimPrefix(group, "?:")
		plain := opened && closed && !strings.HasPrefix(group, "?") &&
			!strings.ContainsAny(before+group+after, `\()[`) && strings.IndexAny(after, "?*+{") != 0
		if !plain {
			found = append(found, branch)
			continue
		}
		for choice := range strings.SplitSeq(group, "|") {
			found = append(found, before+choice+after)
		}
	}
	return found
}

func splitOutsideGroups(pattern string, separator byte) []string {
	var parts []string
	depth, start := 0, 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == separator && depth == 0:
			parts = append(parts, pattern[start:i])
			start = i + 1
		}
	}
	return append(parts, pattern[start:])
}
