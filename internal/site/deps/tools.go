package deps

import (
	"os/exec"
	"path"
	"slices"
	"strings"
)

// Tool is a package manager, or the user's own setup line.
type Tool string

// The tools that a step can use.
const (
	Go     Tool = "go"
	Cargo  Tool = "cargo"
	Maven  Tool = "mvn"
	Gradle Tool = "gradle"
	NPM    Tool = "npm"
	PNPM   Tool = "pnpm"
	Yarn   Tool = "yarn"
	Bun    Tool = "bun"
	UV     Tool = "uv"
	Poetry Tool = "poetry"
	Pip    Tool = "pip"
	Setup  Tool = "setup"
)

// Venv is the folder, in a step's Dir, of a Python environment.
const Venv = ".venv"

// Step installs one set of dependencies.
type Step struct {
	Tool Tool
	// Dir is where Line runs, from the top of the tree.
	Dir  string
	Line string
	// Optional marks a download that the user's setup line may make needless.
	Optional bool
	// Dispensable marks a step without which checks may well work, such as one
	// that only fills a cache. If it fails, they go without.
	Dispensable bool
}

// RunsCode reports whether the project can have the step run code of its choosing.
func (s Step) RunsCode() bool { return s.Tool != Go }

// FillsCache reports whether the tool would fetch what it lacks by itself, into a
// cache outside the tree. What such a step leaves in the tree only speeds checks up.
func (s Step) FillsCache() bool { return slices.Contains([]Tool{Go, Cargo, Maven, Gradle}, s.Tool) }

func (s Step) isNode() bool   { return slices.Contains([]Tool{NPM, PNPM, Yarn, Bun}, s.Tool) }
func (s Step) isPython() bool { return slices.Contains([]Tool{UV, Poetry, Pip}, s.Tool) }

// Keeps reports whether an untracked path that the step left is part of what it
// installed. What else a package's scripts build would go stale with the source.
func (s Step) Keeps(name string) bool {
	switch base := path.Base(name); {
	case s.isNode():
		return base == "node_modules" || strings.HasPrefix(base, ".pnp.") || slices.Contains(strings.Split(name, "/"), ".yarn")
	case s.isPython():
		// Build backends that take the version from git write it into a module.
		return base == Venv || strings.HasSuffix(base, ".egg-info") || strings.Contains(base, "version") && path.Ext(base) == ".py"
	case s.Tool == Cargo:
		return base == "Cargo.lock" || base == "target"
	}
	return s.Tool == Setup
}

// Interpreters names the programs to whose version the installed files are tied.
func (s Step) Interpreters() []string {
	switch {
	case s.isNode():
		return []string{"node"}
	case s.isPython():
		return []string{"python3"}
	case s.Tool == Setup:
		return []string{"node", "python3"}
	}
	return nil
}

// Programs names what has to be on PATH for the step to run. Nothing is known of a setup line.
func (s Step) Programs() []string {
	switch {
	case s.Tool == Setup:
		return nil
	case s.Tool == Pip:
		return []string{"python3"}
	case strings.HasPrefix(s.Line, "sh "):
		return []string{"java"} // A wrapper script downloads its tool.
	case s.Tool == Maven || s.Tool == Gradle:
		return []string{string(s.Tool), "java"}
	case s.isNode() && s.Tool != Bun:
		return []string{string(s.Tool), "node"}
	}
	return []string{string(s.Tool)}
}

// Missing returns one of Programs that is not installed, or "".
func (s Step) Missing() string {
	for _, program := range s.Programs() {
		if _, err := exec.LookPath(program); err != nil {
			return program
		}
	}
	return ""
}

// Summary is Line without the lead's own follow-ups and fallbacks.
func (s Step) Summary() string {
	line, _, _ := strings.Cut(s.Line, " &&\n")
	if s.Tool == Setup {
		return line
	}
	if strings.HasSuffix(s.Line, buildCrates) {
		return line + " && cargo test --no-run"
	}
	line, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(line, makeVenv), "{ "), " || ")
	return line
}
