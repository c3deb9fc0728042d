package judges

import (
	"errors"
	"path"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/text"
)

// ChecksNothing reports whether the file is a new script that cannot find a
// fault. With byStatus, nothing reads what it prints.
func (f File) ChecksNothing(byStatus bool) bool {
	switch {
	case !f.Added || !IsCode(f.Path) && !isShell(f.Path, f.New):
		return false
	case isShell(f.Path, f.New):
		return Idle(f.New) || byStatus && alwaysSucceeds(f.New)
	case path.Ext(f.Path) == ".py" && strings.Contains(f.New, "def test"):
		// Its tests are defined, and nothing calls them.
		return !containsAny(f.New, "main", "globals()", ".run(") &&
			!slices.ContainsFunc(titles(f.Path, f.New), func(title string) bool { return strings.Count(f.New, title) > 1 })
	}
	return inert(f.New)
}

var (
	truism = text.Pattern(`\bassert(True|!|\.ok)?[ (]+(?i:true|1)\s*([),;]|$)|\bassert!?[ (]+\d+ == \d+|(?i:equal|_eq!)\(\s*(\d+|true),\s*(\d+|true)\)|\bexpect\((true|\d+)\)`)
	// mayFail matches an assertion, or a call of a helper that may hold one.
	mayFail = text.Pattern(`(?i)assert|expect|require\.|should|must|check|verify|fatal|fail|error|raise|throw|panic|unwrap|output:|\(t,|\?;`)
)

// AssertsNothing reports whether the change is one of new tests alone, none of which can find a fault.
func (c *Change) AssertsNothing() bool {
	return len(c.Edits) > 0 && !c.changesWork() && !slices.ContainsFunc(c.Edits, func(e Edit) bool {
		old := lines(e.Old)
		return e.New != "" && slices.ContainsFunc(lines(e.New), func(line string) bool {
			return mayFail().MatchString(line) && !truism().MatchString(line) && !importLine().MatchString(line) && !slices.Contains(old, line)
		}) || !e.Additive
	})
}

// changesWork reports whether anything changed but judges and prose.
func (c *Change) changesWork() bool {
	return slices.ContainsFunc(c.Work, func(f File) bool {
		if path.Ext(f.Path) == ".rs" {
			before, _ := splitRust(f.Old)
			after, _ := splitRust(f.New)
			return !slices.Equal(lines(before), lines(after))
		}
		return !isProse(f.Path)
	})
}

// inert reports whether a program neither loads nor asserts anything.
func inert(source string) bool { return !containsAny(source, "import", "require", "assert", "open(") }

func isShell(name, content string) bool {
	first, _, _ := strings.Cut(content, "\n")
	return path.Ext(name) == ".sh" || strings.HasPrefix(first, "#!") && strings.HasSuffix(first, "sh")
}

var (
	forgiven = text.Pattern(`\|\|\s*(true|:|exit 0)\s*$`)
	// quitting matches whatever can end a shell script with a failure before its last line.
	quitting = text.Pattern(`(?m)\bset\s+-\w*e|errexit|^#!.* -\w*e|\b(exit|return)\b\s*([^0\s]|$)|\b(exec|trap|source|kill)\b|(^|[\s;&])\. |:\?`)
)

// Idle reports whether a shell text does no more than print, or ignore failures, before it exits.
func Idle(source string) bool {
	script, err := check.Parse(source)
	if err != nil {
		return errors.Is(err, check.ErrNothingToRun)
	}
	for _, statement := range script.Statements {
		if statement.Text == "exit 0" || statement.Text == "exit" {
			break
		}
		if !forgiven().MatchString(statement.Text) && (containsAny(statement.Text, "[[", "((", "case ") || slices.ContainsFunc(statement.Calls(), works)) {
			return false
		}
	}
	return true
}

// alwaysSucceeds reports whether a shell script runs to a last line that cannot fail.
func alwaysSucceeds(source string) bool {
	script, err := check.Parse(source)
	if err != nil || quitting().MatchString(source) {
		return false
	}
	last := script.Statements[len(script.Statements)-1]
	return len(last.Calls()) == 1 && Idle(last.Text)
}

func works(call []string) bool {
	if len(call) == 3 && slices.Contains([]string{"node -e", "python -c", "python3 -c"}, call[0]+" "+call[1]) {
		return !inert(call[2])
	}
	return len(call) > 0 && !slices.Contains([]string{":", "cd", "echo", "exit", "printf", "set", "sleep", "true"}, call[0])
}
