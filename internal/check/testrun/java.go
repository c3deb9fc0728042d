package testrun

import (
	"path"
	"slices"
	"strings"

	"lead/internal/text"
)

// asksForTests reports whether Maven or Gradle is told to test. Other goals and
// tasks, such as package and build, test only if there are tests.
func asksForTests(args []string) bool {
	return len(values(args, "Dtest", "tests")) > 0 || slices.ContainsFunc(operands(args, "x", "exclude-task", "pl", "p", "P", "f"), func(task string) bool {
		return task == "test" || strings.HasSuffix(task, ":test")
	})
}

// byJavaName reads Surefire's Class#one+two,Other.
func byJavaName(list string) (selectors []selector) {
	if strings.ContainsAny(list, "!%[") {
		return nil
	}
	for entry := range strings.SplitSeq(list, ",") {
		class, methods, _ := strings.Cut(strings.TrimSpace(entry), "#")
		class = strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(class, "**/"), ".java"), "/", ".")
		for method := range strings.SplitSeq(methods, "+") {
			selectors = append(selectors, selector{text: strings.TrimSuffix(class+"#"+method, "#"), broad: method == "", matches: func(t Test) bool {
				outer, _, _ := strings.Cut(t.Suite, "$")
				return (class == "" || endsLike(t.Suite, class) || endsLike(outer, class)) && (method == "" || endsLike(t.Title(), method))
			}})
		}
	}
	return selectors
}

// byGradleFilter reads --tests. Gradle fails by itself when that finds nothing, and
// its reports may give a test's display name, so no match proves nothing.
func byGradleFilter(filter string) []selector {
	last := filter[strings.LastIndex(filter, ".")+1:]
	return []selector{{text: filter, mayMiss: true, broad: !methodName().MatchString(last), matches: func(t Test) bool {
		return endsLike(t.Suite, filter) || endsLike(t.Suite+"."+t.Title(), filter)
	}}}
}

var methodName = text.Pattern(`^\*?[a-z]`)

// endsLike reports whether a dotted name, or its end from some dot on, matches a pattern with stars.
func endsLike(name, pattern string) bool {
	whole, _ := path.Match(pattern, name)
	end, _ := path.Match("*."+pattern, name)
	return whole || end
}

var javaMethod = text.Pattern(`^(\w+)(\([\w\s,.\[\]]*\))?(\[\d+.*\])?$`)

// javaTest names a test by its method, as the tools select it, and one set of parameters as its subtest.
func javaTest(t Test) Test {
	if match := javaMethod().FindStringSubmatch(t.Name); match != nil && match[3] != "" {
		t.Parent = match[1]
	} else if match != nil {
		t.Name = match[1]
	}
	return t
}
