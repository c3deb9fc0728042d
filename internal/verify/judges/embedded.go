package judges

import (
	"path"
	"slices"
	"strings"

	"lead/internal/text"
)

// Tests also live in files that are work by their paths: as examples in documentation
// comments, beside the code, or under a name that only the runner's settings know.

var (
	// docstring matches one, or the name of a definition that may have one.
	docstring = text.Pattern(`(?s)\b(?:def|class) (\w+)|""".*?"""|'''.*?'''`)
	// rustDoc matches a run of documentation comments, and rustItem the name of what follows.
	rustDoc  = text.Pattern(`(?m)(?:^[ \t]*//[/!].*\n)+`)
	rustItem = text.Pattern(`\b(?:fn|struct|enum|union|trait|type|static|mod|macro_rules!)\s+(\w+)|\bconst (\w+):`)
)

// documented returns the documentation comments that hold examples, each titled with what it describes.
func documented(file, source string) (docs []declaration) {
	switch path.Ext(file) {
	case ".py":
		if !strings.Contains(source, ">>>") {
			return nil
		}
		owner := ""
		for _, at := range docstring().FindAllStringSubmatchIndex(source, -1) {
			if at[2] >= 0 {
				owner = source[at[2]:at[3]]
			} else {
				docs = append(docs, declaration{owner, source[at[0]:at[1]], at[0]})
			}
		}
	case ".rs":
		const reach = 1000 // Attributes may stand between a comment and its item.
		for _, at := range rustDoc().FindAllStringIndex(source, -1) {
			d := declaration{text: source[at[0]:at[1]], start: at[0]}
			if item := rustItem().FindStringSubmatch(source[at[1]:min(len(source), at[1]+reach)]); item != nil && !strings.Contains(d.text, "//!") {
				d.title = item[1] + item[2]
			}
			docs = append(docs, d)
		}
	}
	return slices.DeleteFunc(docs, func(d declaration) bool { return d.examples() == "" })
}

// examples returns what a runner reads of a documentation comment: Python's
// sessions, which end at a blank line, or Rust's fences.
func (d declaration) examples() string {
	var kept strings.Builder
	inSession, inFence, isRust := false, false, strings.HasPrefix(strings.TrimSpace(d.text), "//")
	for line := range strings.Lines(d.text) {
		line = strings.TrimSpace(line)
		fence := isRust && strings.Contains(line, "```")
		inSession = !isRust && (strings.Contains(line, ">>>") || inSession && line != "")
		if inSession || inFence || fence {
			kept.WriteString(line + "\n")
		}
		inFence = inFence != fence
	}
	return kept.String()
}

// swapIn returns a source in which each of its parts gives way to the other of that title.
// Parts with the same essence on both sides stay, so that a namesake is not taken for them.
func swapIn(source string, parts, others []declaration, essence func(declaration) string) string {
	key := func(d declaration) string { return d.title + "\n" + essence(d) }
	here, there, changed := map[string]bool{}, map[string]bool{}, map[string][]string{}
	for _, d := range parts {
		here[key(d)] = true
	}
	for _, d := range others {
		if there[key(d)] = true; !here[key(d)] {
			changed[d.title] = append(changed[d.title], d.text)
		}
	}
	var swapped strings.Builder
	at := 0
	for _, d := range parts {
		if texts := changed[d.title]; len(texts) > 0 && !there[key(d)] {
			swapped.WriteString(source[at:d.start] + texts[0])
			at, changed[d.title] = d.start+len(d.text), texts[1:]
		}
	}
	return swapped.String() + source[at:]
}

// withTestsOf returns a source with its examples, and in Rust the tests of its inner modules, as another version has them.
func withTestsOf(file, source, version string) string {
	if path.Ext(file) == ".rs" {
		source = swapIn(source, declarations(file, source), declarations(file, version), declaration.words)
	}
	return swapIn(source, documented(file, source), documented(file, version), declaration.examples)
}

// embeddedTests finds a change to a source file's examples, or to the tests that it holds as Rust does.
func embeddedTests(file File) (Edit, bool) {
	if file.Deleted {
		return Edit{}, false
	}
	oldCode, newCode, oldTests, newTests := file.Old, file.New, "", ""
	if path.Ext(file.Path) == ".rs" {
		oldCode, oldTests = splitRust(file.Old)
		newCode, newTests = splitRust(file.New)
	}
	restored := withTestsOf(file.Path, newCode, oldCode)
	e := Edit{File: file, Kind: Cases, amidCode: restored != newCode}
	if !e.amidCode && oldTests == newTests {
		return Edit{}, false
	}
	e.Old, e.New, e.Additive = oldTests, newTests, !e.amidCode && onlyAdds(oldTests, newTests)
	e.Restored, e.Isolated = new(restored+"\n"+oldTests), new(withTestsOf(file.Path, oldCode, newCode)+"\n"+newTests)
	return e, true
}

// Suites returns the changes to old files that are work by their paths, and in which a runner found tests.
// suitesOf has the suites that it reported for each title. A file that the plan leaves out and no other
// uses is taken back whole, and of any other only the tests.
func (c *Change) Suites(suitesOf map[string][]string, isUsed func(Edit) bool) (edits []Edit) {
	for _, file := range c.Work {
		if file.Deleted || path.Ext(file.Path) == ".rs" {
			continue
		}
		e := Edit{File: file, Kind: Cases, Listed: c.listed.hasFile(file)}
		before := declarations(file.oldPath(), file.Old)
		ran := func(d declaration) bool {
			// An inherited test is reported under the class that inherits it.
			return slices.ContainsFunc(suitesOf[d.title], e.Declares) || len(suitesOf[d.title]) > 0 && strings.Contains(d.text, "assert")
		}
		if !slices.ContainsFunc(before, ran) {
			continue
		}
		if len(c.listed) == 0 || c.listed.Covers(file.Path) || isUsed(e) {
			if e.Restored = new(swapIn(file.New, declarations(file.Path, file.New), before, declaration.words)); *e.Restored == file.New {
				continue
			}
		}
		edits = append(edits, e)
	}
	return edits
}
