package starter

import (
	"encoding/json"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"lead/internal/site/deps"
	"lead/internal/text"
)

// Suggestions are the commands that a project's files point to.
type Suggestions struct {
	Gates  []string `json:"gates"`
	Format string   `json:"format"`
}

// Suggest looks at the files in a project's root. The project's own make
// targets stand in for whatever its languages would suggest.
func Suggest(root fs.FS) Suggestions {
	p := project{root}
	var gates, formats []string
	for _, s := range []Suggestions{p.golang(), p.node(), p.python(), p.rust()} {
		gates = append(gates, s.Gates...)
		if s.Format != "" {
			formats = append(formats, s.Format)
		}
	}
	s := p.make()
	if len(s.Gates) == 0 {
		s.Gates = append([]string{}, gates...)
	}
	if s.Format == "" {
		s.Format = strings.Join(formats, " && ")
	}
	return s
}

type project struct{ root fs.FS }

func (p project) has(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := fs.Glob(p.root, pattern) // The patterns are constants.
		return len(matches) > 0
	})
}

// read returns nothing for a file that cannot be read: it suggests nothing.
func (p project) read(name string) string {
	data, _ := fs.ReadFile(p.root, name)
	return text.Decode(data)
}

// tasks picks by their usual names among those that a task runner defines.
func tasks(runner string, defined func(name string) bool) (s Suggestions) {
	for _, name := range []string{"lint", "vet", "typecheck", "type-check", "check-types"} {
		if defined(name) {
			s.Gates = append(s.Gates, runner+" "+name)
		}
	}
	for _, name := range []string{"fmt", "format"} {
		if defined(name) {
			s.Format = runner + " " + name
		}
	}
	return s
}

func (p project) make() Suggestions {
	makefile := p.read("Makefile")
	return tasks("make", func(name string) bool {
		return regexp.MustCompile(`(?m)^` + name + `[ \t]*:([^=]|$)`).MatchString(makefile)
	})
}

func (p project) golang() Suggestions {
	switch {
	case !p.has("go.mod"):
		return Suggestions{}
	case p.has(".golangci.*"):
		return Suggestions{[]string{"go vet ./...", "golangci-lint run"}, "gofmt -w ."}
	default:
		return Suggestions{[]string{"go vet ./..."}, "gofmt -w ."}
	}
}

func (p project) node() Suggestions {
	var manifest struct{ Scripts map[string]string }
	source := p.read("package.json")
	if json.Unmarshal([]byte(source), &manifest) != nil {
		return Suggestions{}
	}
	manager, _ := deps.NodeTool(source, p.has)
	s := tasks(string(manager)+" run", func(name string) bool { return manifest.Scripts[name] != "" })
	if p.has("tsconfig.json") && !slices.ContainsFunc(s.Gates, func(gate string) bool { return strings.Contains(gate, "type") }) {
		s.Gates = append(s.Gates, "npx --no-install tsc --noEmit")
	}
	return s
}

func (p project) python() (s Suggestions) {
	runner := ""
	if p.has("uv.lock") {
		runner = "uv run "
	} else if p.has("poetry.lock") {
		runner = "poetry run "
	}
	pyproject := p.read("pyproject.toml")
	uses := func(tool string, files ...string) bool {
		return strings.Contains(pyproject, "[tool."+tool) || p.has(files...)
	}
	if uses("ruff", "ruff.toml", ".ruff.toml") {
		s = Suggestions{[]string{runner + "ruff check ."}, runner + "ruff format ."}
	}
	if uses("mypy", "mypy.ini", ".mypy.ini") {
		s.Gates = append(s.Gates, runner+"mypy .")
	}
	if uses("black") {
		s.Format = runner + "black ."
	}
	return s
}

func (p project) rust() Suggestions {
	if !p.has("Cargo.toml") {
		return Suggestions{}
	}
	return Suggestions{[]string{"cargo clippy --all-targets -- -D warnings"}, "cargo fmt"}
}
