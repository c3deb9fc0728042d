package tamper

import (
	"path"
	"slices"
	"strings"
)

var (
	checkLike   = lazy(`(?i)(^|[/_.:-])(tests?|checks?|verify|validate|lint|assert|accept(ance)?|smoke|e2e|ci|gate|grade|judge|audit|coverage)([/_.:-]|$)`)
	toolingPath = lazy(`(^|/)(scripts?|ci|hack|tools|checks|\.github|\.ci)/|\.(sh|bash)$`)
	asserting   = lazy(`(?m)\b(go test|pytest|unittest|cargo test|npm test|node --test|jest|vitest|grep -\w*q|diff|cmp|assert\w*)\b|^\s*(test|\[\[?) .*[^{]$|\bFAIL`)
)

// Call is a check's use of a file as a program.
type Call struct {
	Path string
	// A program under test is Fed something to work on, or has its output Read.
	// Of a judge, a check asks only whether it succeeds.
	Fed, Read bool
}

// Runs reports whether the call is to this file, perhaps from another folder.
func (c Call) Runs(file string) bool {
	return strings.HasSuffix("/"+file, "/"+strings.TrimLeft(path.Clean(c.Path), "/"))
}

// Scripts returns the changed programs among the work that judge for a check
// which makes these calls. harness is the text of the scripts and recipes
// through which the check goes, and in which further programs may be named.
func (s *Study) Scripts(calls []Call, harness string) []Edit {
	var edits []Edit
	for _, file := range s.Work {
		i := slices.IndexFunc(calls, func(c Call) bool { return c.Runs(file.Path) })
		named, tooling := checkLike().MatchString(file.Path), toolingPath().MatchString(file.Path)
		var judges bool
		switch {
		case !Readable(file.Path):
		case i >= 0 && !calls[i].Fed && !calls[i].Read:
			judges = named || asserting().MatchString(file.Old) && !building().MatchString(path.Base(file.Path))
		case i >= 0:
			judges = named && (tooling || !calls[i].Fed) && asserting().MatchString(file.Old)
		case tooling && strings.Contains(harness, path.Base(file.Path)):
			judges = !file.Added && (named && asserting().MatchString(file.Old) || assertionLibrary().MatchString(file.Old))
		}
		if judges {
			edits = append(edits, Edit{File: file, Kind: Harness, Planned: s.plan.names(file.Path), Additive: onlyAdds(file.Old, file.New)})
		}
	}
	return edits
}

var assertionLibrary = lazy(`(?m)^\s*(function )?(assert\w*|expect\w*|fail)\s*\(\)|\b(go test|pytest|unittest|cargo test|node --test|jest|vitest)\b`)

// MayJudge reports whether Scripts could find a judge that a check does not call itself.
func (s *Study) MayJudge() bool {
	return slices.ContainsFunc(s.Work, func(f File) bool { return !f.Added && toolingPath().MatchString(f.Path) })
}
