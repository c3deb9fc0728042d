package load

import (
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/text"
)

// readsCommits matches git's ways to name an earlier commit or a range.
var readsCommits = text.Pattern(`HEAD[~^]|\.\.HEAD\b`)

// reformats is the reason to leave out a formatter. Unlike other steps, it sets up nothing that a later command needs.
const reformats = "it rewrites the files that it should check"

// whyStep says why a command that a plan quotes is no check, or returns "". A
// plan's verification is written for a person, so its fences count as quoted too.
func whyStep(script check.Script, format spec.Format, forPerson, afterStep bool) string {
	changes := func(f check.Flaw) bool { return f.Kind == check.ChangesState || f.Kind == check.CannotRun }
	runsTests := func(st check.Statement) bool { return check.Classify(st).Demand.Runner != "" }
	// A scenario tells what a user does. With no result that the lead can test, its command may as well never end.
	acts := func(st check.Statement) bool {
		c := check.Classify(st)
		return c.Purpose == check.Runs && !c.AboutTests() && len(st.Expect) == 0
	}
	switch {
	case !script.Inline && !forPerson:
		return ""
	case script.IsStep() || forPerson && slices.ContainsFunc(script.Flaws(), changes):
		return "it changes things, or needs a person, so it is a step and not a check"
	case script.Reformats():
		return reformats
	case forPerson && strings.Contains(script.Source, "…"):
		return "it has a blank for a person to fill in"
	case forPerson && script.NeedsServer():
		return "it needs a server that it does not start"
	case forPerson && slices.ContainsFunc(script.Statements, func(st check.Statement) bool { return readsCommits().MatchString(st.Text) }):
		return "it counts on commits that the lead makes differently"
	case format != spec.MoAI && format != spec.Plan && slices.ContainsFunc(script.Statements, acts):
		return "it is the action of a scenario, and not its check"
	case afterStep && !forPerson && !slices.ContainsFunc(script.Statements, runsTests):
		return "it follows a step that is not run"
	}
	return ""
}
