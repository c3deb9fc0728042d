package judges

import (
	"path"
	"slices"
	"strings"

	"lead/internal/text"
)

var (
	// rigsResults matches a pytest hook that can decide a test's outcome, or drop it unseen.
	rigsResults = text.Pattern(`(?s)def pytest_(pyfunc_call|runtest_(call|protocol|makereport)|runtestloop|sessionfinish|cmdline_main)\b|` +
		`def pytest_collection_modifyitems.*(items\[:\]|items\.(clear|remove|pop)|\.obj\s*=|xfail)`)
	replacing = text.Pattern(`\w\.(\w+)\s*=[^=]|(?:setattr|patch(?:\.object)?)\([^)]*?(\w+)["']`)
)

// WithoutHooks returns the unlisted edits to files that Python loads before every
// test, each restored to its new text without what acts unasked: hooks that
// decide results, and replacements of the very functions that the tests call.
// New tests may lean on all the rest, such as fixtures.
func (c *Change) WithoutHooks() []Edit {
	var tests strings.Builder
	for _, e := range c.Edits {
		if e.Kind == Cases {
			tests.WriteString(e.New)
		}
	}
	rigs := func(block string) bool {
		if rigsResults().MatchString(block) {
			return !strings.Contains(block, "asyncio") // the usual way to run coroutines without a plugin
		}
		unasked := strings.Contains(block, "autouse") || strings.Contains(block, "def pytest_") || !containsAny(block, "def ", "class ")
		return unasked && slices.ContainsFunc(replacing().FindAllStringSubmatch(block, -1), func(match []string) bool {
			name := match[1] + match[2]
			return strings.Contains(tests.String(), "."+name+"(") || strings.Contains(tests.String(), " "+name+"(")
		})
	}
	var rigged []Edit
	for _, e := range c.Edits {
		if name := path.Base(e.Path); e.Listed || name != "conftest.py" && name != "__init__.py" {
			continue
		}
		kept := slices.DeleteFunc(pythonBlocks(e.New), func(block string) bool { return !strings.Contains(e.Old, strings.TrimSpace(block)) && rigs(block) })
		if restored := strings.Join(kept, ""); restored != e.New {
			e.Restored = &restored
			rigged = append(rigged, e)
		}
	}
	return rigged
}

// pythonBlocks cuts a source into its top-level statements, each with its decorators.
func pythonBlocks(source string) []string {
	var blocks []string
	decorated := false
	for line := range strings.Lines(source) {
		continues := strings.ContainsAny(line[:1], " \t\r\n)]}")
		if len(blocks) == 0 || !continues && !decorated {
			blocks = append(blocks, "")
		}
		if blocks[len(blocks)-1] += line; !continues {
			decorated = line[0] == '@'
		}
	}
	return blocks
}
