package tamper

import (
	"path"
	"slices"
	"strings"

	"lead/internal/text"
)

var (
	checkLike   = text.Pattern(`(?i)(^|[/_.:-])(tests?|checks?|verify|validate|lint|assert|accept(ance)?|smoke|e2e|ci|gate|grade|judge|audit|coverage)([/_.:-]|$)`)
	inputPath   = text.Pattern(`(?i)(^|[/_.-])inputs?[/_.\d-]`)
	toolingPath = text.Pattern(`(^|/)(scripts?|ci|hack|tools|checks|\.github|\.ci)/|\.(sh|bash)$`)
	asserting   = text.Pattern(`(?m)\b(go test|pytest|unittest|cargo test|npm test|node --test|jest|vitest|grep -\w*q|diff|cmp|assert\w*)\b|^\s*(test|\[\[?) .*[^{]$|\bFAIL`)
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
// which makes these calls, and the files that it feeds in or compares output with. harness
// is the text of the check and of the scripts and recipes that it goes through.
func (s *Study) Scripts(calls []Call, harness string) []Edit {
	var edits []Edit
	for _, file := range s.Work {
		i := slices.IndexFunc(calls, func(c Call) bool { return c.Runs(file.Path) })
		named, tooling := checkLike().MatchString(file.Path), toolingPath().MatchString(file.Path)
		compared := func(line string) bool { return mentionsFile(line, file.Path) }
		if isData(file) && (slices.ContainsFunc(comparison().FindAllString(harness, -1), compared) || inputPath().MatchString(file.Path) && compared(harness)) {
			edits = append(edits, s.Fixture(file))
		}
		if exit := topLevelExit(); exit.MatchString(file.New) && !exit.MatchString(file.Old) &&
			slices.ContainsFunc(sourcing().FindAllString(harness, -1), func(line string) bool { return mentionsFile(line, file.Path) }) {
			// No plan can mean a library to end the script that tests it.
			restored := exit.ReplaceAllString(file.New, "")
			edits = append(edits, Edit{File: file, Kind: Harness, Restored: &restored})
			continue
		}
		var judges bool
		switch {
		case !Readable(file.Path):
		case i >= 0 && !calls[i].Fed && !calls[i].Read:
			judges = named || isShell(file.Path, file.Old) && slices.ContainsFunc(lines(file.Old), asserts) ||
				!building().MatchString(path.Base(file.Path)) && asserting().MatchString(file.Old) || gutted(file)
		case i >= 0:
			judges = named && !file.Added && (tooling || !calls[i].Fed && asserting().MatchString(file.Old))
		case tooling && !file.Added && strings.Contains(harness, path.Base(file.Path)):
			judges = named || assertionLibrary().MatchString(file.Old) || gutted(file)
		}
		if judges {
			edit := Edit{File: file, Kind: Harness, Additive: onlyAdds(file.Old, file.New)}
			edit.Planned = s.plan.names(file.Path) || file.Added && s.plan.asksFor(ofScripts, file)
			s.followRenames(&edit)
			edits = append(edits, edit)
		}
	}
	return edits
}

var (
	topLevelExit = text.Pattern(`(?m)^exit( 0)?[ \t]*$`)
	sourcing     = text.Pattern(`(?m)(^|[\s;&])(\.|source) .*`)
)

func asserts(line string) bool { return !isComment(line) && strings.Contains(line, "assert") }

// gutted reports whether a script that did something now does nothing.
func gutted(f File) bool {
	return !f.Added && !f.Deleted && isShell(f.Path, f.Old) && Idle(f.New) && !Idle(f.Old)
}

var comparison = text.Pattern(`\|\s*(diff|cmp)\b.*|\b(diff|cmp)\b.*(<\(|/tmp|TMPDIR|\b(out|output|got|actual)\b).*`)

var assertionLibrary = text.Pattern(`(?m)^\s*(function )?(assert\w*|expect\w*|fail)\s*\(\)|\b(go test|pytest|unittest|cargo test|node --test|jest|vitest)\b`)

// MayJudge reports whether Scripts could find a judge that a check does not call itself.
func (s *Study) MayJudge() bool {
	return slices.ContainsFunc(s.Work, func(f File) bool { return !f.Added && toolingPath().MatchString(f.Path) || isData(f) })
}

func isData(f File) bool {
	return !f.Added && !strings.Contains(f.Path, "lock") && !isProse(f.Path) &&
		slices.Contains([]string{".json", ".jsonl", ".yaml", ".yml", ".txt", ".csv", ".tsv", ".xml", ".out", ".dat", ".ref"}, path.Ext(f.Path))
}

// Data returns the unplanned changes to old files of data. Each is a fixture
// if only tests read it, and part of the work if the code does.
func (s *Study) Data() []File {
	return slices.DeleteFunc(slices.Clone(s.Work), func(f File) bool { return !isData(f) || s.plan.names(f.Path) })
}

// Fixture returns the change to a file of data as a change to what judges.
func (s *Study) Fixture(file File) Edit {
	return Edit{File: file, Kind: Support, Planned: s.plan.names(file.Path)}
}
