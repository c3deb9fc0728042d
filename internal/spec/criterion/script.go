package criterion

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/spec/prose"
)

// addScript adds what can be run of source, and reports whether anything can.
func (r *reader) addScript(source string, line int, inline bool) bool {
	if word := r.shared.shorthand(source); word != "" {
		r.cannotRun(source, line, fmt.Errorf("%w: %s", prose.ErrPlaceholder, word))
		return false
	}
	functions := r.shared.functionsFor(source, line)
	prelude := strings.Join(slices.Concat(r.shared.variables(strings.Join(append(functions, source), "\n"), line), functions, []string{""}), "\n")
	source, line = prelude+source, line-strings.Count(prelude, "\n")
	script, err := prose.Parse(source)
	if errors.Is(err, prose.ErrPlaceholder) {
		if rest, holes := withoutTemplates(source); rest != "" {
			if script, err = prose.Parse(rest); err == nil {
				r.cannotRun(holes, line, prose.ErrPlaceholder)
			} else {
				err = prose.ErrPlaceholder
			}
		}
	}
	if err == nil && inline && prose.MayEndInResult(script) {
		err = errors.New("its last words may be its result, and not its arguments")
	}
	if err != nil {
		r.cannotRun(source, line, err)
		return false
	}
	script.Line = line
	if script = r.withoutPublishing(script); len(script.Statements) == 0 {
		return false
	}
	script.Inline = inline
	r.criterion.Scripts = append(r.criterion.Scripts, script)
	return true
}

// cannotRun leaves to the peer what a command that cannot run was to show.
func (r *reader) cannotRun(source string, line int, why error) {
	r.leaveUnread(source)
	if !errors.Is(why, check.ErrNothingToRun) {
		r.omit(source, line, why.Error())
	}
}

func (r *reader) omit(source string, line int, why string) *spec.Omission {
	c := r.criterion
	c.Omitted = append(c.Omitted, spec.Omission{Command: strings.TrimSpace(source), Why: why, At: spec.Pos{File: c.ScriptFile, Line: line}})
	return &c.Omitted[len(c.Omitted)-1]
}

// withoutTemplates takes out of a fence each line that holds a placeholder,
// with the comments below it. It gives up if another line may depend on one.
func withoutTemplates(source string) (rest, holes string) {
	lines := strings.Split(source, "\n")
	for i := 0; i < len(lines); i++ {
		end := i + 1
		for end < len(lines) && endsWithAny(strings.TrimSpace(lines[end-1]), `\`, "|", "&&") {
			end++
		}
		statement := strings.Join(lines[i:end], "\n")
		if _, err := prose.Parse(statement); errors.Is(err, prose.ErrPlaceholder) {
			if !isTemplate(statement) || isAssignment(statement) || md.Says(statement, "cd ", " > ", "checkout", "mkdir", "cp ") || statement[0] == ' ' {
				return "", ""
			}
			holes += statement + "\n"
			blank(lines, i, end)
		}
		i = end - 1
	}
	return strings.Join(lines, "\n"), holes
}

// blank empties lines[from:to] and the comments right below, which would
// otherwise bind to the statement above.
func blank(lines []string, from, to int) {
	for to < len(lines) && strings.HasPrefix(strings.TrimSpace(lines[to]), "#") {
		to++
	}
	clear(lines[from:to])
}

// withoutPublishing leaves commits, pushes and pull requests to `lead land`.
func (r *reader) withoutPublishing(script check.Script) check.Script {
	if !md.Says(script.Source, "commit", "push", "gh ", "glab ", "publish", "release", "git tag") {
		return script
	}
	publishes := map[int]bool{}
	for _, flaw := range script.Flaws() {
		publishes[flaw.Line] = publishes[flaw.Line] || flaw.Kind == check.Publishes
	}
	lines, dropped := strings.Split(script.Source, "\n"), false
	for _, st := range script.Statements {
		if !publishes[st.Line] {
			continue
		}
		r.omit(st.Text, script.Line+st.Line-1, "committing and publishing are left to `lead land`").Publishes = true
		if slices.ContainsFunc(st.Calls(), isCheck) {
			r.leaveUnread(st.Text)
		}
		blank(lines, st.Line-1, min(len(lines), st.Line+strings.Count(st.Text, "\n")))
		dropped = true
	}
	if !dropped {
		return script
	}
	// When nothing is left, Parse returns the empty script that says so.
	rest, _ := prose.Parse(strings.Join(lines, "\n"))
	rest.Line = script.Line
	return rest
}

// isCheck reports whether a call that is chained to a push does work of its own.
func isCheck(call []string) bool {
	return len(call) > 0 && !slices.Contains([]string{"git", "gh", "glab", "echo", "cat"}, call[0])
}
