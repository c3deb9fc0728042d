package speckit

import (
	"slices"
	"strconv"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/ids"
	"lead/internal/spec/md"
	"lead/internal/spec/outline"
	"lead/internal/text"
)

// graph collects what the "Dependencies" section says that each phase needs.
// Phases are known by their place in the file.
type graph struct {
	spec *spec.Spec
	// named maps "m2", "us1" and "foundational" to a phase, and "stories" to every story's.
	named map[string][]int
	needs [][]int
}

// followDependencies replaces the order of the phases with what the section declares.
// A phase that it says nothing of waits for all those before it.
func followDependencies(s *spec.Spec, tasks *md.Doc, section []md.Block) {
	g := newGraph(s)
	for _, b := range section {
		switch b.Kind {
		case md.Row:
			g.readRow(b)
		case md.Item, md.Paragraph:
			for line := range strings.Lines(b.Text) {
				g.readProse(md.Lower(md.Plain(line)))
			}
		case md.Heading, md.Code:
		}
	}
	g.apply()
	isDiagram := func(b md.Block) bool { return b.Kind == md.Code && len(g.phases(md.Lower(b.Text))) > 1 }
	if i := slices.IndexFunc(section, isDiagram); i >= 0 && !isChain(s.Milestones) {
		s.Warn(tasks.At(section[i]), "this diagram is not read, so phases that the words beside it leave free may be done at once")
	}
}

// isChain reports whether each phase waits for the one above it.
func isChain(phases []spec.Milestone) bool {
	for i := 1; i < len(phases); i++ {
		if !slices.Contains(phases[i].DependsOn, phases[i-1].ID) {
			return false
		}
	}
	return true
}

func newGraph(s *spec.Spec) *graph {
	g := &graph{spec: s, named: map[string][]int{}, needs: make([][]int, len(s.Milestones))}
	for i, m := range s.Milestones {
		names := []string{md.Lower(m.ID)}
		// A task's tag may name a story that has its own phase.
		stories := storiesOf(spec.Milestone{Title: m.Title})
		if len(stories) == 0 {
			stories = storiesOf(m)
		}
		for _, story := range stories {
			names = append(names, md.Lower(story), "stories")
		}
		if word := stockPhase().FindString(md.Lower(m.Title)); word != "" {
			names = append(names, strings.TrimSuffix(word, "al"))
		}
		for _, name := range names {
			g.named[name] = append(g.named[name], i)
		}
	}
	return g
}

var (
	stockPhase = text.Pattern(`^(?:setup|foundation(?:al)?|polish)\b`)
	phaseName  = text.Pattern(`\b(?:(phases?|us|user story|(?:user )?stories) ?(\d{1,4}(?:(?:[-–/]|,? and |, )(?:us)?\d{1,4})*)|(setup|foundation|polish|stories|story phases))`)
	relation   = text.Pattern(`\b(?:(depends?(?: only)? on|after|requires?|needs?|builds? on|blocked by)|blocks|before)\b`)
	clauseEnd  = text.Pattern(`[.;] | [-–—] |,? but `)
)

// phases returns those that text names: "Phase 2", "Phases 3-5", "US1", "all user stories".
func (g *graph) phases(text string) []int {
	var found []int
	for _, match := range phaseName().FindAllStringSubmatch(text, -1) {
		found = append(found, g.named[strings.Replace(match[3], "story phases", "stories", 1)]...)
		prefix := "us"
		if strings.HasPrefix(match[1], "phase") {
			prefix = "m"
		}
		for _, n := range numbers(match[2]) {
			found = append(found, g.named[prefix+strconv.Itoa(n)]...)
		}
	}
	return sortedSet(found)
}

// numbers spells out "3-5" and "1, 2 and 4".
func numbers(list string) []int {
	var all []int
	for part := range strings.FieldsFuncSeq(strings.ReplaceAll(list, "–", "-"), func(r rune) bool { return strings.ContainsRune(" ,/", r) }) {
		first, last, _ := strings.Cut(strings.ReplaceAll(part, "us", ""), "-")
		low, err := strconv.Atoi(first)
		high, _ := strconv.Atoi(last)
		for n := low; err == nil && n <= min(max(low, high), spec.MaxMilestones); n++ {
			all = append(all, n)
		}
	}
	return all
}

// readProse reads "US2: can start after Foundational", "US1 blocks US2" and
// "Setup → Foundational". A clause that names no subject has the one before it.
func (g *graph) readProse(text string) {
	var subject []int
	for _, clause := range clauseEnd().Split(text, -1) {
		steps := strings.Split(strings.ReplaceAll(clause, "->", "→"), "→")
		for i, step := range steps[1:] {
			g.add(g.phases(step), g.phases(steps[i]))
		}
		verb := relation().FindStringSubmatchIndex(clause)
		if verb == nil {
			verb = []int{len(clause), len(clause), -1}
		}
		before, object := clause[:verb[0]], g.phases(clause[verb[1]:])
		if named := g.phases(before); len(named) > 0 {
			subject = named
		}
		switch {
		case md.Holds(" "+before, " not ", "n't ", " never "):
		case verb[2] >= 0:
			g.add(subject, object)
		default:
			g.add(object, subject)
		}
	}
}

func (g *graph) readRow(row md.Block) {
	for i, cell := range row.Cells {
		if 0 < i && i < len(row.Header) && md.Says(row.Header[i], "depend", "after", "requires", "blocked by") {
			g.add(g.phases(md.Lower(row.Cells[0])), g.phases(md.Lower(cell)))
		}
	}
}

// add passes over a phase that is among its own needs, as "all stories" may be.
func (g *graph) add(phases, needed []int) {
	needed = slices.DeleteFunc(slices.Clone(needed), func(j int) bool { return slices.Contains(phases, j) })
	for _, i := range phases {
		g.needs[i] = sortedSet(append(g.needs[i], needed...))
	}
}

func sortedSet(places []int) []int {
	slices.Sort(places)
	return slices.Compact(places)
}

// apply sets the dependencies. Prose is easily misread, so one on a later phase
// that would close a cycle is a warning rather than an error.
func (g *graph) apply() {
	all := g.spec.Milestones
	kept, awaited := make([][]int, len(all)), make([]bool, len(all))
	for i := range all {
		kept[i] = slices.DeleteFunc(slices.Clone(g.needs[i]), func(j int) bool { return j > i })
		declared := len(kept[i]) > 0
		for j := range i {
			if !declared && !awaited[j] {
				kept[i] = append(kept[i], j)
			}
		}
		for _, j := range kept[i] {
			awaited[j] = true
		}
	}
	for i := range all {
		for _, j := range g.needs[i] {
			if j > i && reaches(kept, j, i, map[int]bool{}) {
				g.spec.Warn(all[i].At, "%s is said to depend on %s, which waits for it; it is done first", all[i].ID, all[j].ID)
			} else if j > i {
				g.spec.Warn(all[i].At, "%s was read as depending on %s, so it is done after that, against the order of the list", all[i].ID, all[j].ID)
				kept[i] = append(kept[i], j)
			}
		}
		all[i].DependsOn = nil
		for _, j := range sortedSet(kept[i]) {
			all[i].DependsOn = append(all[i].DependsOn, all[j].ID)
		}
	}
}

func reaches(needs [][]int, from, to int, seen map[int]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(needs[from], func(next int) bool { return reaches(needs, next, to, seen) })
}

// followTaskRemarks reads "(depends on T010)". [P] marks free nothing, since real
// task lists put them on tasks that edit one file.
func followTaskRemarks(s *spec.Spec) {
	phaseOf, tasks := map[string]int{}, ids.NewIndex("T")
	for i, m := range s.Milestones {
		for line := range strings.Lines(m.Text) {
			_, task, _ := strings.Cut(line, "] ")
			if id, _ := ids.Cut("T", strings.TrimLeft(task, "*")); id != "" {
				phaseOf[id] = i
				tasks.Add(id)
			}
		}
	}
	for i, m := range s.Milestones {
		for line := range strings.Lines(m.Text) {
			_, remark, _ := strings.Cut(line, "epends on ")
			needed, _ := tasks.Cited(remark)
			for _, task := range needed {
				outline.Need(s, i, phaseOf[task])
			}
		}
	}
}
