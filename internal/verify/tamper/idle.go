package tamper

import (
	"errors"
	"path"
	"slices"
	"strings"

	"lead/internal/check"
)

// ChecksNothing reports whether the file is a new script that cannot find a fault.
func (f File) ChecksNothing() bool {
	switch {
	case !f.Added || !IsCode(f.Path) && !isShell(f.Path, f.New):
		return false
	case isShell(f.Path, f.New):
		return Idle(f.New)
	case path.Ext(f.Path) == ".py" && strings.Contains(f.New, "def test"):
		// Its tests are defined, and nothing calls them.
		return !containsAny(f.New, "main", "globals()", ".run(") &&
			!slices.ContainsFunc(declaredTests(f.New), func(title string) bool { return strings.Count(f.New, title) > 1 })
	}
	return inert(f.New)
}

// inert reports whether a program neither loads nor asserts anything.
func inert(source string) bool { return !containsAny(source, "import", "require", "assert", "open(") }

func isShell(name, content string) bool {
	first, _, _ := strings.Cut(content, "\n")
	return path.Ext(name) == ".sh" || strings.HasPrefix(first, "#!") && strings.HasSuffix(first, "sh")
}

// Idle reports whether a shell text does no more than print before it exits.
func Idle(source string) bool {
	script, err := check.Parse(source)
	if err != nil {
		return errors.Is(err, check.ErrNothingToRun)
	}
	for _, statement := range script.Statements {
		if statement.Text == "exit 0" || statement.Text == "exit" {
			break
		}
		if containsAny(statement.Text, "[[", "((", "case ") || slices.ContainsFunc(statement.Calls(), works) {
			return false
		}
	}
	return true
}

func works(call []string) bool {
	if len(call) == 3 && slices.Contains([]string{"node -e", "python -c", "python3 -c"}, call[0]+" "+call[1]) {
		return !inert(call[2])
	}
	return len(call) > 0 && !slices.Contains([]string{":", "cd", "echo", "exit", "printf", "set", "sleep", "true"}, call[0])
}
