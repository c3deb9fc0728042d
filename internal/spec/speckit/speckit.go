// Package speckit reads a GitHub Spec Kit feature. Each phase of tasks.md is a
// milestone; the scenarios and functional requirements of spec.md are the criteria.
package speckit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/acceptance"
	"lead/internal/spec/criterion"
	"lead/internal/spec/ids"
	"lead/internal/spec/md"
	"lead/internal/spec/outline"
	"lead/internal/spec/source"
)

// Read fills s from the folder s.Path.
func Read(s *spec.Spec) error {
	docs, err := source.OpenAll(s, "spec.md", "tasks.md", "plan.md")
	if err != nil {
		return err
	}
	main, tasks, plan := docs[0], docs[1], docs[2]
	s.Title = strings.TrimPrefix(main.Title(), "Feature Specification: ")
	s.Summary = cmp.Or(source.Summary(plan), source.Summary(main))
	source.ReadFrontmatter(s, main)
	phases := outline.Find(tasks, outline.ByPhase)
	if len(phases) == 0 || phases[0].Blocks[0].Kind != md.Heading {
		phases = outline.Groups(tasks)
	}
	outline.Milestones(s, tasks, phases)
	if section := dependencySection(tasks); len(section) > 0 {
		followDependencies(s, tasks, section)
	}
	followTaskRemarks(s)
	if stories := readCriteria(s, main); len(s.Criteria) > 0 {
		assign(s, stories)
		return nil
	}
	acceptance.Assign(s, acceptance.Criteria(s, main), tasks)
	return nil
}

// readCriteria returns the ids of each user story's scenarios.
func readCriteria(s *spec.Spec, doc *md.Doc) map[string][]string {
	stories, seen := map[string][]string{}, map[string]bool{}
	story, level, listing, strayed := "", 0, false, false
	for i, b := range doc.Blocks {
		text := md.Unadorned(b.Text)
		if b.Kind == md.Heading && b.Level <= level {
			story, level = "", 0
		}
		switch requirement, rest := ids.Cut("FR", text); {
		case b.Kind == md.Heading && storyID(text) != "":
			story, level, listing = storyID(text), b.Level, false
		case requirement != "" && b.Kind != md.Code && !seen[requirement]:
			seen[requirement] = true
			s.Criteria = append(s.Criteria, criterion.Of(doc, requirement, md.Caption(rest), md.Extent(doc.Blocks, i)).Read(nil))
		case b.Kind == md.Heading || b.Kind == md.Paragraph && b.Depth == 0:
			listing = md.Says(text, "acceptance") && len(text) < 80
		case b.Kind == md.Item && b.Depth == 1 && (listing || strings.HasPrefix(text, "Given")):
			owner := cmp.Or(story, "Scenario")
			id := fmt.Sprintf("%s-%d", owner, len(stories[owner])+1)
			if story == "" && len(seen) > 0 && !strayed {
				strayed = true
				s.Warn(doc.At(b), "%s is read as a criterion, although it stands after the requirements and in no user story", id)
			}
			stories[owner] = append(stories[owner], id)
			s.Criteria = append(s.Criteria, criterion.Of(doc, id, md.Plain(b.Text), md.Extent(doc.Blocks, i)).Read(nil))
		}
	}
	return stories
}

// storyID reads "User Story 2" or "US2" at the start of text.
func storyID(text string) string {
	id, _ := ids.Cut("US", strings.Replace(text, "User Story ", "US", 1))
	return strings.ReplaceAll(id, "-", "")
}

// assign gives a phase the scenarios of the stories that its title or its
// tasks are tagged with, and the requirements that it cites.
func assign(s *spec.Spec, stories map[string][]string) {
	requirements := ids.NewIndex("FR")
	for _, c := range s.Criteria {
		requirements.Add(c.ID)
	}
	for i := range s.Milestones {
		m := &s.Milestones[i]
		for _, story := range storiesOf(*m) {
			m.Criteria = append(m.Criteria, stories[story]...)
		}
		cited, _ := requirements.Cited(m.Text)
		m.Criteria = append(m.Criteria, cited...)
	}
}

// storiesOf returns the stories that a phase's title or its tasks are tagged with.
func storiesOf(m spec.Milestone) []string {
	var stories []string
	for story := range ids.All("US", strings.ReplaceAll(m.Title, "User Story ", "US")) {
		stories = append(stories, story)
	}
	for story, rest := range ids.All("US", m.Text) {
		if strings.HasPrefix(rest, "]") {
			stories = append(stories, story)
		}
	}
	slices.Sort(stories)
	return slices.Compact(stories)
}

// dependencySection passes over a phase such as "Upgrade dependencies".
func dependencySection(tasks *md.Doc) []md.Block {
	for i, b := range tasks.Blocks {
		if b.Kind == md.Heading && b.Level == 2 && len(outline.Opening(b.Text)) == 0 && md.Says(b.Text, "dependenc") {
			return md.Extent(tasks.Blocks, i)
		}
	}
	return nil
}
