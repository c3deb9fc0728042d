package load

import (
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/prose"
	"lead/internal/text"
)

// readsCommits matches what has git show history or uncommitted work, an earlier commit or a range.
var readsCommits = text.Pattern(`\bgit (log|show|status)\b|\bgit diff( --stat)?( -- |$)|HEAD[~^]|\.\.HEAD\b`)

// reformats is the reason to leave out a formatter. Unlike other steps, it sets up nothing that a later command needs.
const reformats = "it rewrites the files that it should check"

// whyStep says why a command that a plan quotes is no check, or returns "". A
// plan's verification is written for a person, so its fences count as quoted too.
func whyStep(script check.Script, format spec.Format, forPerson, afterStep bool) string {
	runsTests := func(st check.Statement) bool { return check.Classify(st).Demand.Runner != "" }
	switch {
	case !script.Inline && !forPerson:
		return ""
	case script.IsStep() || format != spec.MoAI && script.HasFlaw(check.ChangesState):
		return "it changes things, or needs a person, so it is a step and not a check"
	case format != spec.MoAI && script.HasFlaw(check.CannotRun):
		return "it needs a person, or something that only its writer's machine has"
	case script.Reformats():
		return reformats
	case forPerson && strings.Contains(script.Source, "…"), strings.Contains(script.Source, "=... "):
		return "it has a blank for a person to fill in"
	case format != spec.MoAI && script.NeedsServer():
		return "it needs a server that it does not start"
	case forPerson && slices.ContainsFunc(script.Statements, func(st check.Statement) bool { return readsCommits().MatchString(st.Text) }):
		return "it counts on commits that the lead makes differently"
	case forPerson && script.Inline && slices.ContainsFunc(script.Statements, doesUnknown) && !prose.Tests(script):
		return "it is no test, and nothing says what it must show"
	case format != spec.MoAI && format != spec.Plan && onlyActs(script):
		return "it is the action of a scenario, and not its check"
	case afterStep && !forPerson && !slices.ContainsFunc(script.Statements, runsTests):
		return "it follows a step that is not run"
	}
	return ""
}

// onlyActs reports whether a script may tell what a user or the product does: it is
// no test, and has no result that the lead can hold it to. It may as well never end.
func onlyActs(script check.Script) bool {
	return !prose.Tests(script) && slices.ContainsFunc(script.Statements, func(st check.Statement) bool {
		return len(st.Expect) == 0 && !check.Classify(st).RunsSuite()
	})
}

// doesUnknown reports whether a statement starts a package's task, or a tool for no result that the lead can test, as a deployment does.
func doesUnknown(st check.Statement) bool {
	c := check.Classify(st)
	other := func(task check.Task) bool {
		return task.Manifest != "Makefile" && !strings.HasPrefix(task.Name, "build") && !check.IsProjectTool(task.Name)
	}
	return c.Purpose == check.Runs && !c.RunsSuite() && c.Demand.Runner == "" && len(c.Programs()) == 0 &&
		(len(st.Expect) == 0 || slices.ContainsFunc(c.Tasks(), other))
}

// warnOfSteps names what a fence will run although it looks like a step, since a fence runs as it is written.
func warnOfSteps(s *spec.Spec) {
	warned := map[string]bool{}
	for _, c := range s.Criteria {
		for i, script := range c.Scripts {
			for _, st := range script.Statements {
				alone := check.Script{Source: st.Text, Statements: []check.Statement{st}}
				if !warned[st.Text] && alone.IsStep() {
					warned[st.Text] = true
					s.Warn(c.Where(i, st.Line), "`%s` will run as a check of %s, but looks like a step that starts or changes something", text.Line(st.Text, 80), c.ID)
				}
			}
		}
	}
}
