// Package role holds what each kind of agent is told, and the reply it owes.
//
// A prompt has two parts. The rules are the same for every agent of one role
// in a run, so that a provider can cache them; the brief follows.
package role

import (
	"embed"
	"slices"
	"strings"
	"sync"
	"text/template"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/spec"
	"lead/internal/text"
)

//go:embed prompts/*.md
var prompts embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"clip":         text.Clip,
		"excerpt":      excerpt,
		"expectations": expectations,
		"fence":        text.Fence,
		"join":         strings.Join,
		"line":         text.Line,
		"prose":        withoutChecks,
		"unnamed":      unnamed,
	}).ParseFS(prompts, "prompts/*.md"))
})

// Brief is one agent's task.
type Brief interface {
	Role() event.Role
}

// Rules returns the standing instructions of a role in a project.
func Rules(r event.Role, p Project) string { return render(string(r)+" rules", p) }

// Prompt returns a brief as its agent reads it.
func Prompt(b Brief) string { return render(string(b.Role()), b) }

// Repair returns what follows the prompt when a reply could not be used.
func Repair(reply string, fault error) string {
	return render("repair", struct{ Reply, Fault string }{reply, fault.Error()})
}

// Takeover returns what follows the prompt when the previous agent ran out of context.
func Takeover(actions []string, words string) string {
	return render("handoff", struct {
		Actions []string
		Words   string
	}{actions, words})
}

func render(name string, data any) string {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name, data); err != nil {
		panic(err) // The templates are embedded, and a test renders every branch.
	}
	return strings.TrimSpace(out.String()) + "\n"
}

// withoutChecks returns a criterion's text without the fences that are shown as its checks.
func withoutChecks(c spec.Criterion) string {
	body := c.Text
	for _, script := range c.Scripts {
		for _, opener := range []string{"```bash\n", "```sh\n", "```\n"} {
			body = strings.Replace(body, opener+strings.TrimSpace(script.Source)+"\n```", "", 1)
		}
	}
	if body = strings.TrimSpace(body); body == c.Title {
		return ""
	}
	return body
}

// excerpt cuts a long part of the SPEC, and sends the agent to the rest, which may hold tasks.
func excerpt(part string, limit int, at spec.Pos) string {
	if len(part) <= limit {
		return part
	}
	return text.Clip(part, limit) + "\nWhat is left out above counts like the rest. Before you begin, read it whole from " + at.String()
}

// expectations spells out what the lead requires of a script, where its own
// comments do not say so in the canonical way.
func expectations(s check.Script) []string {
	if strings.Contains(s.Source, "# expect:") {
		return nil
	}
	var lines []string
	for _, st := range s.Statements {
		if len(st.Expect) > 0 {
			lines = append(lines, "The lead requires of `"+text.Line(st.Text, 60)+"`: "+st.Expected())
		}
	}
	return lines
}

// unnamed returns the files that body does not mention.
func unnamed(files []string, body string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(f string) bool { return strings.Contains(body, f) })
}
