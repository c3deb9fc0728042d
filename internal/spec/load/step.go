package load

import (
	"path"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/prose"
	"lead/internal/text"
)

// readsCommits matches what has git show history or uncommitted work, an earlier commit or a range.
var readsCommits = text.Pattern(`(?m)\bgit (log|show|status)\b|\bgit diff( --stat)?( -- |$)|HEAD[~^]|\.\.HEAD\b`)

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
	case format == spec.Plan && readsCommits().MatchString(script.Source):
		return "it counts on commits that the lead makes differently"
	case forPerson && slices.ContainsFunc(script.Statements, doesUnknown):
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

// doesUnknown reports whether a statement is no test, and starts a package's task, or a tool or
// the product itself for no result that the lead can test, as a deployment or a server does.
func doesUnknown(st check.Statement) bool {
	c := check.Classify(st)
	// What a person's shell loads, such as a virtual environment, is not in a clean checkout.
	if slices.ContainsFunc(c.Calls, func(words []string) bool {
		return text.OneOf(words[0], "source .") && path.Base(words[len(words)-1]) == "activate"
	}) {
		return true
	}
	if c.Purpose != check.Runs || c.RunsSuite() || c.Demand.Runner != "" || prose.Tests(st.Alone()) {
		return false
	}
	other := func(task check.Task) bool {
		return task.Manifest != "Makefile" && !strings.HasPrefix(task.Name, "build") && !check.IsProjectTool(task.Name)
	}
	isScript := func(p check.Program) bool {
		name := path.Base(p.Path)
		return p.Fed || !text.OneOf(strings.TrimSuffix(name, path.Ext(name)), "main app server index start") && name != "."
	}
	return !slices.ContainsFunc(c.Programs(), isScript) && (len(st.Expect) == 0 || slices.ContainsFunc(c.Tasks(), other))
}

// warnOfSteps names what will run although it may be no check, since a fence or a task's own check runs as it is written.
func warnOfSteps(s *spec.Spec) {
	warned := map[string]bool{}
	for _, c := range s.Criteria {
		for i, script := range c.Scripts {
			for _, st := range script.Statements {
				if warned[st.Text] {
					continue
				}
				if doubt := whyNoCheck(st, script, s.Format); doubt != "" {
					warned[st.Text] = true
					s.Warn(c.Where(i, st.Line), "`%s` will run as a check of %s, but %s", text.Line(st.Text, 80), c.ID, doubt)
				}
			}
		}
	}
}

func whyNoCheck(st check.Statement, script check.Script, format spec.Format) string {
	switch {
	case st.Alone().IsStep():
		return "looks like a step that starts or changes something"
	// Beside an expectation, a bare statement is there to prepare for it.
	case format == spec.Plan && !strings.Contains(script.Source, "# expect:") && len(st.Expect) == 0 && doesUnknown(st):
		return "is no test that the lead knows, so make sure that it ends by itself and changes nothing"
	}
	return ""
}
