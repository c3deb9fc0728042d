// Package kiro reads a Kiro spec. Each top-level task of tasks.md is a
// milestone; the numbered criteria of requirements.md or bugfix.md are the criteria.
package kiro

import (
	"cmp"
	"strconv"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/criterion"
	"lead/internal/spec/ids"
	"lead/internal/spec/md"
	"lead/internal/spec/outline"
	"lead/internal/spec/source"
	"lead/internal/text"
)

// prefix turns Kiro's bare "1.2" into the id REQ-1.2.
const prefix = "REQ-"

// Read fills s from the folder s.Path.
func Read(s *spec.Spec) error {
	docs, err := source.OpenAll(s, "requirements.md", "bugfix.md", "tasks.md", "design.md")
	if err != nil {
		return err
	}
	requirements, bugfix, tasks := docs[0], docs[1], docs[2]
	s.Summary = cmp.Or(source.Summary(requirements), source.Summary(bugfix))
	readRequirements(s, requirements)
	if len(s.Criteria) == 0 {
		readBugfix(s, bugfix)
	}
	outline.Milestones(s, tasks, outline.Groups(tasks))
	followWaves(s, tasks)
	outline.NeedTasks(s)
	assign(s)
	return nil
}

var (
	requirementHeading = text.Pattern(`^(?:(?i:requirement)|요구\s?사항|要件|需求)?\s*(\d+(?:\.\d+)*)`)
	numbers            = text.Pattern(`\d+(?:\.\d+)*`)
)

// readRequirements takes each item of the numbered list below "Requirement N".
func readRequirements(s *spec.Spec, doc *md.Doc) {
	requirement, level, count := "", 0, map[string]int{}
	listing := false
	for i, b := range doc.Blocks {
		if b.Kind == md.Heading {
			if match := requirementHeading().FindStringSubmatch(md.Plain(b.Text)); match != nil {
				requirement, level = match[1], b.Level
			} else if b.Level <= level {
				requirement, level = "", 0
			}
		}
		if b.Kind != md.Item && b.Depth == 0 {
			listing = md.Says(b.Text, "acceptance criteria")
		}
		if requirement != "" && b.Kind == md.Item && b.Depth == 1 && (b.Number > 0 || listing) {
			count[requirement]++
			id := prefix + requirement + "." + strconv.Itoa(count[requirement])
			s.Criteria = append(s.Criteria, criterion.Of(doc, id, md.Plain(b.Text), md.Extent(doc.Blocks, i)).Read(nil))
		}
	}
}

// readBugfix takes the "2.1 WHEN …" lines, apart from those that describe the defect.
func readBugfix(s *spec.Spec, doc *md.Doc) {
	defect := false
	for _, b := range doc.Blocks {
		if b.Kind == md.Heading {
			defect = md.Says(b.Text, "current behavio", "defect")
		}
		if defect || b.Kind != md.Paragraph && b.Kind != md.Item {
			continue
		}
		// A paragraph may hold several of them, each of which may wrap.
		var own []md.Block
		for n, line := range strings.Split(b.Text, "\n") {
			if number, _, _ := strings.Cut(md.Plain(line), " "); strings.Contains(number, ".") && numbers().FindString(number) == number {
				own = append(own, md.Block{Text: line, Line: b.Line + n})
			}
			if len(own) > 0 {
				own[len(own)-1].End = b.Line + n
			}
		}
		for i := range own {
			number, rest, _ := strings.Cut(md.Plain(own[i].Text), " ")
			s.Criteria = append(s.Criteria, criterion.Of(doc, prefix+number, rest, own[i:i+1]).Read(nil))
		}
	}
}

// assign reads "_Requirements: 1.1, 2.1-2.3, 4_" below each task.
func assign(s *spec.Spec) {
	index := ids.NewIndex("REQ")
	for _, c := range s.Criteria {
		index.Add(c.ID)
	}
	for i := range s.Milestones {
		var lists []string
		for line := range strings.Lines(s.Milestones[i].Text) {
			_, list, _ := strings.Cut(line, "Requirements:")
			// "User context for 1.1" prepares for a criterion without meeting it.
			if list = strings.TrimLeft(list, "_* "); strings.IndexAny(list, "0123456789") == 0 {
				lists = append(lists, numbers().ReplaceAllString(strings.ReplaceAll(list, "-", ".."), prefix+"$0"))
			}
		}
		s.Milestones[i].Criteria, _ = index.Cited(strings.Join(lists, "\n"))
	}
}
