package criterion

import (
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/spec/prose"
)

// reader adds the checks of one piece to a criterion.
type reader struct {
	criterion *spec.Criterion
	shared    *Shared
	// first is the piece's first script, and settled the first that no
	// expectation has followed yet.
	first, settled int
	// outcomes are the Then clauses that no command has taken.
	outcomes []string
	// descriptions say what the criterion is about, and demand nothing of their own.
	descriptions []string
	// acted means that the last command is the action of a When clause, and
	// staged that the scenario also needs something that no command sets up.
	acted, staged bool
}

// read returns the outcomes that are left for the criterion's scripts as a whole.
func (r *reader) read(all []clause) []string {
	r.settled = r.first
	commands := make([][]command, len(all))
	// Once the author has said how to check, other code in the text is only quoted.
	explicit := false
	for i, c := range all {
		if c.role == verify {
			commands[i] = r.commandsIn(c)
		}
		explicit = explicit || len(commands[i]) > 0 || isScript(all, i)
	}
	var uncovered []string
	for i, c := range all {
		if !explicit && c.role != verify {
			commands[i] = r.commandsIn(c)
		}
		switch {
		case c.code != nil:
			r.readCode(all, i)
		case len(commands[i]) > 0:
			r.readCommands(c, commands[i], standsAlone(all, i))
		case isBlank(c.text) || c.role == aside:
		case standsAlone(all, i) && !explicit:
			uncovered = append(uncovered, c.text)
		case c.role == given || c.role == when:
			r.staged = r.staged || c.role == when || md.Says(c.text, "fixture", "temporary", "픽스처")
		case c.role == expect, c.role == then && r.acted,
			c.role == claim && i > 0 && all[i-1].code != nil && r.hasScripts() && prose.IsResult(c.text, r.criterion.Scripts[len(r.criterion.Scripts)-1]):
			r.expect(c.text)
		case c.role == then && (explicit || !r.hasScripts()), c.role == claim && introduces(c.text) && i > 0 && prose.SetsExpectation(c.text):
			r.outcomes = append(r.outcomes, c.text)
		case introduces(c.text):
		case c.role == verify && (c.listed || r.hasScripts()), !explicit && (c.role == then || c.listed && i > 0):
			uncovered = append(uncovered, c.text)
		case c.role == claim:
			r.descriptions = append(r.descriptions, md.Plain(c.text))
		}
	}
	if !r.hasScripts() {
		return r.outcomes
	}
	if !explicit {
		uncovered, r.outcomes = append(r.outcomes, uncovered...), nil
	}
	r.leaveUnread(uncovered...)
	return r.outcomes
}

// standsAlone reports whether all[i] is a When that no Then follows. It then
// holds its own outcome, as "WHEN it is run, the output SHALL be empty" does.
func standsAlone(all []clause, i int) bool {
	next := all[i+1 : min(len(all), i+lookAhead)]
	return all[i].role == when && !slices.ContainsFunc(next, func(later clause) bool { return later.role == then || later.role == expect })
}

// lookAhead bounds the search for the rest of a scenario.
const lookAhead = 20

func (r *reader) hasScripts() bool { return len(r.criterion.Scripts) > r.first }

// open returns the scripts that still wait to be told what they must show.
func (r *reader) open() []*check.Script {
	var open []*check.Script
	for i := r.settled; i < len(r.criterion.Scripts); i++ {
		if script := &r.criterion.Scripts[i]; !prose.HasExpectation(*script) {
			open = append(open, script)
		}
	}
	return open
}

// expect gives words to the commands since the last expectation.
func (r *reader) expect(words string) {
	scripts := r.criterion.Scripts
	switch open := r.open(); {
	case !r.hasScripts():
		r.outcomes = append(r.outcomes, words)
	case r.acted && r.staged:
		// Run without its setting, the command may rightly do something else.
		prose.LeaveToReader(&scripts[len(scripts)-1], words)
	case len(open) > 0:
		prose.ExpectOfAll(open, words)
	case len(scripts)-r.settled > 1:
		// Each has an expectation of its own, and this may be about any of them.
		if !slices.Contains([]string{"모두 충족", "all pass", "all hold", "all of the above"}, md.Lower(strings.Trim(words, ". "))) {
			r.leaveUnread(words)
		}
	default:
		prose.Expect(&scripts[len(scripts)-1], words)
	}
	r.settled = len(scripts)
}

func (r *reader) leaveUnread(demands ...string) {
	for _, demand := range demands {
		r.criterion.Unread = append(r.criterion.Unread, md.Plain(demand))
	}
}

// readCode takes all[i] as a script, as the output of the one before, or as an
// outcome in Gherkin.
func (r *reader) readCode(all []clause, i int) {
	c := all[i]
	switch language := c.code.Language; {
	case isScript(all, i):
		r.addScript(c.code.Text, c.line, false)
	case c.code.IsShell() && c.role == given:
		r.omit(c.code.Text, c.line, "it is given as input")
		r.leaveUnread("given: " + c.code.Text)
	case language == "gherkin":
		if _, outcome, ok := strings.Cut(c.code.Text, "Then "); ok {
			r.outcomes = append(r.outcomes, outcome)
		}
	case !r.hasScripts() || c.role == aside:
	case c.role == expect || c.role == then && introduces(all[i-1].text) && all[i-1].code == nil,
		all[i-1].code != nil && slices.Contains([]string{"", "text", "txt", "output"}, language):
		prose.ExpectOutput(&r.criterion.Scripts[len(r.criterion.Scripts)-1], c.code.Text)
		r.settled = len(r.criterion.Scripts)
	}
}

// isScript reports whether all[i] is a fence that is meant to be run.
func isScript(all []clause, i int) bool {
	c := all[i]
	if c.code == nil || !HoldsCommands(*c.code) {
		return false
	}
	introduced := i > 0 && all[i-1].code == nil && (introduces(all[i-1].text) || c.code.Depth > 0)
	switch c.role {
	case given:
		next := all[i+1 : min(len(all), i+lookAhead)]
		return !slices.ContainsFunc(next, func(later clause) bool { return later.role == when || later.role == then })
	case aside:
		return !introduced
	case expect:
		return c.code.Language != "" && opensWithCommand(c.code.Text) || !introduced
	case claim, when, then, verify:
	}
	return true
}

// HoldsCommands reports whether code is shell, by its label or else by its first line.
func HoldsCommands(code md.Block) bool {
	return code.IsShell() || code.Language == "" && opensWithCommand(code.Text)
}

func opensWithCommand(code string) bool {
	for line := range strings.Lines(code) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "for ") && strings.Contains(code, "done") ||
				isAssignment(line) && strings.Contains(code, "$") || prose.Runnable(strings.TrimRight(line, `\|& `))
		}
	}
	return false
}

func isBlank(words string) bool { return strings.Trim(words, " \n*_.,;:()—-") == "" }
