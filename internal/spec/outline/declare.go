package outline

import (
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/text"
)

// Field returns the value of the first line of text with one of the labels. It
// takes in the lines that the value wraps onto, or the list below a bare label.
func Field(text string, labels ...string) (string, bool) {
	var value []string
	fenced, listed := false, false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		bullet := strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ")
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		if value != nil {
			_, _, labelled := md.Label(line)
			wraps := !bullet && !labelled && line != "" && (listed || strings.HasSuffix(value[len(value)-1], ",") || strings.ContainsAny(line[:1], "`(") ||
				strings.Contains(value[0], "`") && !strings.HasSuffix(value[len(value)-1], "`"))
			if fenced || !wraps && (!listed || !bullet && (line != "" || len(value) > 1)) {
				break
			}
			value = append(value, line)
			continue
		}
		if bullet {
			line = line[2:]
		}
		if fenced || !md.Holds(line[:min(len(line), 64)], ":", "：") {
			continue
		}
		if label, rest, ok := md.Label(line); ok && slices.Contains(labels, label) {
			value, listed = []string{rest}, rest == ""
		}
	}
	return strings.TrimSpace(strings.Join(value, "\n")), value != nil
}

// dependencies reads what milestones[i] depends on. A plain list is taken as it stands, so that a
// slip in it is reported. From prose, only earlier milestones count. The plan's own order is
// never wrong, only slow, so it stays in force unless the line is sure to be the whole answer.
func dependencies(milestones []spec.Milestone, i int, places map[string]int, own Part) []string {
	var previous []string
	if i > 0 {
		previous = []string{milestones[i-1].ID}
	}
	value, _ := Field(milestones[i].Text, dependencyLabels()...)
	if value == "" || isOfAStep(own) {
		return previous
	}
	if first, _, _ := strings.Cut(md.Lower(value), " "); text.OneOf(strings.Trim(first, ".,*`_"), "none nothing 없음 - — n/a") {
		return nil
	}
	if !own.Numbered() && own.Naming != ByTask && citesTasks(value) {
		return previous
	}
	if needed := Listed(value); needed != nil {
		return unique(needed)
	}
	needed := slices.DeleteFunc(Cited(value), func(id string) bool {
		place, ok := places[id]
		return !ok || place >= i
	})
	if len(needed) == 0 || namesMore().MatchString(cited().ReplaceAllString(md.Prose(value), "")) {
		needed = append(needed, previous...)
	}
	return unique(needed)
}

// namesMore matches what may stand for further milestones, as in "Task 1, 2" and "all of the above".
var namesMore = text.Pattern(`(?i)(?:^|[\s,&+/–-])\d{1,2}(?:$|[\s,.;)])|\b(?:all|previous|prior|above|earlier)\b`)

func dependencyLabels() []string {
	return []string{"depends on", "depends", "dependencies", "dependency", "blocked by", "의존", "의존성", "종속성", "선행"}
}

// isOfAStep reports whether the first line on dependencies in a part is that of a task within it.
func isOfAStep(p Part) bool {
	inStep := false
	for _, b := range p.Blocks[1:] {
		if _, found := Field(b.Text, dependencyLabels()...); found && b.Kind != md.Code && b.Kind != md.Heading {
			return inStep || b.Depth > p.Blocks[0].Depth+1 || NamesTask(b.Text)
		}
		inStep = inStep || b.Kind != md.Row && NamesTask(b.Text) || b.Kind == md.Heading && strings.ContainsAny(b.Text, "0123456789")
	}
	return false
}

// citesTasks reports whether words count tasks or steps, whose numbers are not those of phases.
func citesTasks(words string) bool {
	return slices.ContainsFunc(cited().FindAllString(words, -1), func(citation string) bool { return md.Says(citation, "task", "step") })
}

func unique(list []string) []string {
	seen := make(map[string]bool, len(list))
	return slices.DeleteFunc(list, func(s string) bool {
		repeated := seen[s]
		seen[s] = true
		return repeated
	})
}

// approval matches an order, at the start of a sentence, to wait for a person.
var approval = text.Pattern(`(?i)(?:^|[.:;—] )(?:stop|pause|wait|halt)(?: here)?(?:,| and)?(?: wait| ask| get)? (?:for |until )?(?:\S+ ){0,3}(?:approv|sign-?off|signs? off|go-ahead)` +
	`|(?:approval|sign-?off)(?: is)? (?:required |needed )?before (?:continuing|going on|proceeding|the next|M\d)` +
	`|승인(?:을 받은)? 후(?:에)? (?:진행|다음)`)

// asksForApproval reports whether a milestone's own text asks to stop after it.
// A "Checkpoint" that only says what works by then does not.
func asksForApproval(title string, blocks []md.Block) bool {
	if md.Says(title, "[checkpoint]", "(checkpoint)") {
		return true
	}
	for _, b := range blocks {
		if b.Kind == md.Code || !md.Says(b.Text, "checkpoint", "approv", "sign-off", "signoff", "sign off", "signs off", "go-ahead", "승인", "체크포인트") {
			continue
		}
		for line := range strings.Lines(b.Text) {
			label, value, _ := md.Label(strings.TrimSpace(line))
			value = md.Lower(value)
			first, _, _ := strings.Cut(value, " ")
			ordered := slices.Contains([]string{"yes", "true", "required", "stop", "pause", "wait", "ask", "human"}, strings.Trim(first, ".,"))
			if (label == "checkpoint" || label == "체크포인트") && (ordered || md.Says(value, "human review", "human approv", "승인")) ||
				approval().MatchString(md.Plain(line)) {
				return true
			}
		}
	}
	return false
}

// markCheckpoints reads sections and rows such as "CHECKPOINT (after M1)" that
// stand between milestones and call for a decision.
func markCheckpoints(s *spec.Spec, doc *md.Doc, places map[string]int) {
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		if b.Kind != md.Heading && b.Kind != md.Row {
			continue
		}
		if head := md.Unadorned(b.Text); !md.Says(head[:min(len(head), 15)], "checkpoint", "체크포인트") ||
			!md.Says(doc.Source(md.Extent(doc.Blocks, i)), "approval", "sign-off", "decide", "re-evaluate", "go/no-go", "승인", "재평가") {
			continue
		}
		after, _ := slices.BinarySearchFunc(s.Milestones, b.Line, func(m spec.Milestone, line int) int { return m.At.Line - line })
		if named := Cited(b.Text); len(named) > 0 && places[named[0]] < after && s.Milestones[places[named[0]]].ID == named[0] {
			s.Milestones[places[named[0]]].Checkpoint = true
		} else if 0 < after && after < len(s.Milestones) {
			s.Milestones[after-1].Checkpoint = true
		}
	}
}
