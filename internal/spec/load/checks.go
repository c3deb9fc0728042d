package load

import (
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/problem"
	"lead/internal/spec"
	"lead/internal/spec/criterion"
	"lead/internal/spec/md"
	"lead/internal/spec/source"
	"lead/internal/text"
)

// Proposal is a script that a model offers as the check of a criterion, or
// the milestone that meets one which none names, or both.
type Proposal struct{ Criterion, Script, Milestone string }

const checksIntroduction = `# Checks for %s

Each section gives one criterion its check. A check that you write or edit here
replaces what the SPEC says to run. Delete a section to drop it.
`

// stampFormat records which wording a proposal was made for, and what it was,
// so that both a changed criterion and the user's edit can be told.
const stampFormat = "Proposed by a model for wording %s as script %s"

// AppendChecks returns the checks file with the proposals added to it.
func AppendChecks(existing []byte, s *spec.Spec, proposals []Proposal) []byte {
	file := []string{strings.TrimSpace(text.Decode(existing))}
	if file[0] == "" {
		file[0] = strings.TrimSpace(fmt.Sprintf(checksIntroduction, s.ID))
	}
	scripts := map[string][]string{}
	for _, p := range proposals {
		if p.Script != "" {
			scripts[p.Criterion] = append(scripts[p.Criterion], text.Decode([]byte(p.Script)))
		}
	}
	if section := placementSection(s, proposals); section != "" {
		file = append(file, section)
	}
	for _, c := range s.Criteria {
		own := scripts[c.ID]
		if len(own) == 0 {
			continue
		}
		file = append(file, strings.TrimSuffix("### "+c.ID+" — "+text.Line(c.Title, 100), " — "), fmt.Sprintf(stampFormat, c.Wording(), digest(own)))
		for _, script := range own {
			file = append(file, text.Fence("bash", script))
		}
	}
	return []byte(strings.Join(file, "\n\n") + "\n")
}

// digest ignores spacing, which an editor may change on saving.
func digest(scripts []string) string {
	return spec.Digest(strings.Fields(strings.Join(scripts, "\n"))...)
}

// entry is one section of the checks file.
type entry struct {
	criterion.Draft
	// wording is that of the criterion when the entry was proposed, if it was.
	wording string
	origin  spec.Origin
}

func readEntry(doc *md.Doc, section []md.Block) entry {
	id, _, _ := strings.Cut(md.Plain(section[0].Text), " ")
	e := entry{origin: spec.FromUser}
	var stamped string
	var scripts []string
	body := slices.DeleteFunc(slices.Clone(section), func(b md.Block) bool {
		_, err := fmt.Sscanf(b.Text, stampFormat, &e.wording, &stamped)
		return err == nil
	})
	for _, b := range body[1:] {
		scripts = append(scripts, b.Text)
	}
	if stamped == digest(scripts) {
		e.origin = spec.Proposed
	}
	e.Draft = criterion.Of(doc, strings.TrimSuffix(id, ":"), "", body)
	e.Pieces[0].Blocks = body[1:]
	return e
}

// overlayChecks puts the entries of the checks file in force. Of several for
// one criterion the user's wins, and otherwise the last.
func overlayChecks(s *spec.Spec) error {
	doc, err := source.Open(s, s.ChecksPath)
	if err != nil || len(doc.Blocks) == 0 {
		return err
	}
	places := make(map[string]int, len(s.Criteria))
	for i, c := range s.Criteria {
		places[strings.ToLower(c.ID)] = i
	}
	chosen, lapsed := map[int]entry{}, map[int]entry{}
	for i, b := range doc.Blocks {
		if b.Kind != md.Heading || b.Level == 1 {
			continue
		}
		section := md.UpToHeading(doc.Blocks, i)
		if strings.EqualFold(b.Text, placementHeading) {
			placeCriteria(s, doc, section[1:], places)
			continue
		}
		e := readEntry(doc, section)
		place, known := places[strings.ToLower(e.ID)]
		switch {
		case !known:
			s.Warn(e.At, "%s is not a criterion of this SPEC, so this check is not used", text.Line(e.ID, 100))
		case e.wording != "" && e.wording != s.Criteria[place].Wording():
			lapsed[place] = e
		case e.origin == spec.FromUser || chosen[place].origin != spec.FromUser:
			chosen[place] = e
		}
	}
	for place := range s.Criteria {
		if e, ok := chosen[place]; ok {
			if err := apply(s, &s.Criteria[place], e); err != nil {
				return err
			}
		} else if e, ok := lapsed[place]; ok {
			s.Warn(e.At, "this check has lapsed, because %s has changed since; to keep it, delete its \"Proposed by\" line", e.ID)
		}
	}
	return nil
}

func apply(s *spec.Spec, c *spec.Criterion, e entry) error {
	given := e.Read(nil)
	broken := slices.IndexFunc(given.Omitted, func(o spec.Omission) bool { return !o.Publishes })
	switch {
	case e.origin == spec.FromUser && broken >= 0:
		return problem.Input("%s: the check of %s cannot run: %s", given.Omitted[broken].At, c.ID, given.Omitted[broken].Why).
			Fix("Correct it, or delete its section.")
	case len(given.Scripts) == 0 || broken >= 0:
		s.Warn(e.At, "this section has no bash fence that can run, so %s keeps its own check", c.ID)
		return nil
	case e.origin == spec.Proposed && (c.Kind() == spec.Mechanical || c.Manual):
		s.Warn(e.At, "this proposal is not used, because the SPEC says how to check %s; to use it, delete its \"Proposed by\" line", c.ID)
		return nil
	case e.origin == spec.Proposed:
		// A model adds to what the SPEC's own commands decide; it takes nothing away.
		c.Scripts = slices.DeleteFunc(c.Scripts, decidesNothing)
	default:
		c.Scripts = nil
	}
	c.Inherited = len(c.Scripts)
	c.Scripts, c.ScriptFile, c.Origin, c.Manual = append(c.Scripts, given.Scripts...), given.ScriptFile, e.origin, false
	c.Unread, c.Omitted, c.CheckText = given.Unread, given.Omitted, e.Pieces[0].BlockTexts()
	return nil
}

func decidesNothing(script check.Script) bool {
	return !slices.ContainsFunc(script.Statements, func(st check.Statement) bool { return st.Unread == "" || len(st.Expect) > 0 })
}
