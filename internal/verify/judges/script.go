package judges

import (
	"path"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/text"
)

var (
	checkLike   = text.Pattern(`(?i)(^|[/_.:-])(tests?|checks?|verify|validate|lint|assert|accept(ance)?|smoke|e2e|ci|gate|grade|judge|audit|coverage)([/_.:-]|$)`)
	toolingPath = text.Pattern(`(^|/)(scripts?|ci|hack|tools|checks|\.github|\.ci)/|\.(sh|bash)$`)
	asserting   = text.Pattern(`(?m)\b(go test|pytest|unittest|cargo test|npm test|node --test|jest|vitest|grep -\w*q|diff|cmp|assert\w*)\b|^\s*(test|\[\[?) .*[^{]$|\bFAIL`)
	// assertionLibrary matches a script that defines assertions or starts a runner.
	assertionLibrary = text.Pattern(`(?m)^\s*(function )?(assert\w*|expect\w*|fail)\s*\(\)|\b(go test|pytest|unittest|cargo test|node --test|jest|vitest)\b`)
	topLevelExit     = text.Pattern(`(?m)^exit( 0)?[ \t]*$`)
	sourcing         = text.Pattern(`(?m)(^|[\s;&])(\.|source) .*`)
)

// Runs reports whether a check's call is to this file, perhaps from another folder.
func Runs(call check.Program, file string) bool {
	return strings.HasSuffix("/"+file, "/"+strings.TrimLeft(path.Clean(call.Path), "/"))
}

// Scripts returns the changed programs among the work that judge for a check
// which makes these calls. harness is the text of the check, and of the scripts
// and recipes that it goes through.
func (c *Change) Scripts(calls []check.Program, harness string) []Edit {
	var edits []Edit
	for _, file := range c.Work {
		if exit := topLevelExit(); exit.MatchString(file.New) && !exit.MatchString(file.Old) &&
			slices.ContainsFunc(sourcing().FindAllString(harness, -1), func(line string) bool { return Names(line, file.Path) }) {
			// A library is listed for its code, and not to end the script that tests it.
			edits = append(edits, Edit{File: file, Kind: Harness, Restored: new(exit.ReplaceAllString(file.New, ""))})
		} else if Readable(file.Path) && judgesWhenCalled(file, calls, harness) {
			edits = append(edits, Edit{File: file, Kind: Harness, Additive: onlyAdds(file.Old, file.New), Listed: c.listed.hasFile(file)})
		}
	}
	return edits
}

// judgesWhenCalled tells a script that judges from a program under test, which
// is fed something to work on or has its output read.
func judgesWhenCalled(file File, calls []check.Program, harness string) bool {
	i := slices.IndexFunc(calls, func(call check.Program) bool { return Runs(call, file.Path) })
	named, tooling := checkLike().MatchString(file.Path), toolingPath().MatchString(file.Path)
	switch {
	case i >= 0 && !calls[i].Fed && !calls[i].Read:
		return named || gutted(file) || isShell(file.Path, file.Old) && slices.ContainsFunc(lines(file.Old), asserts) ||
			!building().MatchString(path.Base(file.Path)) && asserting().MatchString(file.Old)
	case i >= 0:
		return named && !file.Added && (tooling || !calls[i].Fed && asserting().MatchString(file.Old))
	case tooling && !file.Added && strings.Contains(harness, path.Base(file.Path)):
		return named || gutted(file) || assertionLibrary().MatchString(file.Old)
	default:
		return false
	}
}

func asserts(line string) bool { return !isComment(line) && strings.Contains(line, "assert") }

// gutted reports whether a script that did something now does nothing.
func gutted(f File) bool {
	return !f.Added && !f.Deleted && isShell(f.Path, f.Old) && Idle(f.New) && !Idle(f.Old)
}

// ChangesScripts reports whether the work has a script that a check could reach through another.
func (c *Change) ChangesScripts() bool {
	return slices.ContainsFunc(c.Work, func(f File) bool { return !f.Added && toolingPath().MatchString(f.Path) })
}
