// Package deps works out how a project's dependencies are installed, and tells
// whether installed ones have been touched since.
package deps

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"lead/internal/text"
)

// Tool is a package manager, or the user's own setup line.
type Tool string

// The tools that a step can use.
const (
	Go    Tool = "go"
	Cargo Tool = "cargo"
	NPM   Tool = "npm"
	PNPM  Tool = "pnpm"
	Yarn  Tool = "yarn"
	UV    Tool = "uv"
	Pip   Tool = "pip"
	Setup Tool = "setup"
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
	// Side marks a bare requirements file below a Python project, such as that of
	// a fuzzer or a benchmark. The project's checks may well not need it.
	Side bool
}

// RunsCode reports whether the project can have the step run code of its choosing.
func (s Step) RunsCode() bool { return s.Tool != Go }

// Project is one commit of a repository.
type Project struct {
	FS fs.FS
	// Files are the commit's, sorted. Like Root they are from the top of the tree.
	Files []string
	// Root is the project's folder, or ".".
	Root string
}

// Plan returns the steps for the lock files in, below and above the project's
// root. A setup line replaces all that would write to the tree.
func (p Project) Plan(setup string) []Step {
	var dirs []string
	for _, file := range p.Files {
		if dir := path.Dir(file); isManifest(path.Base(file)) && p.concerns(dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)

	var steps []Step
	for _, dir := range slices.Compact(dirs) {
		detectors := []func(string) (Tool, string){p.goStep, p.cargoStep, p.nodeStep, p.pythonStep}
		if setup != "" {
			detectors = detectors[:2]
		}
		for _, detect := range detectors {
			if tool, line := detect(dir); line != "" {
				steps = append(steps, Step{Tool: tool, Dir: dir, Line: line, Optional: setup != "", Side: tool == Pip && p.isSideFolder(dir)})
			}
		}
	}
	if setup != "" {
		steps = append(steps, Step{Tool: Setup, Dir: p.Root, Line: setup})
	}
	return steps
}

func (p Project) isSideFolder(dir string) bool {
	isPackage := func(dir string) bool { return p.has(dir, "pyproject.toml") || p.has(dir, "setup.py") }
	return dir != p.Root && within(dir, p.Root) && isPackage(p.Root) && !isPackage(dir)
}

// GoModules returns the folders of the Go modules in, below and above the project's root.
func (p Project) GoModules() (dirs []string) {
	for _, file := range p.Files {
		if path.Base(file) == "go.mod" && p.concerns(path.Dir(file)) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	return dirs
}

// concerns reports whether the project needs what is locked in dir. Samples and
// test data have lock files that nobody installs.
func (p Project) concerns(dir string) bool {
	if within(p.Root, dir) {
		return true
	}
	if !within(dir, p.Root) {
		return false
	}
	below := strings.Split(strings.TrimPrefix(dir, p.Root+"/"), "/")
	return !slices.ContainsFunc(below, func(name string) bool {
		switch strings.Trim(name, "_") {
		case "node_modules", "vendor", "third_party", "testdata", "fixture", "fixtures",
			"example", "examples", "sample", "samples", "template", "templates", "doc", "docs":
			return true
		}
		return strings.HasPrefix(name, ".")
	})
}

func (p Project) goStep(dir string) (Tool, string) {
	if !p.has(dir, "go.mod") || !p.has(dir, "go.sum") || p.has(dir, "vendor/modules.txt") {
		return Go, ""
	}
	return Go, "go mod download"
}

func (p Project) cargoStep(dir string) (Tool, string) {
	// Only packages from outside the repository have a source.
	if !p.has(dir, "Cargo.toml") || !strings.Contains(p.read(dir, "Cargo.lock"), "\nsource = ") {
		return Cargo, ""
	}
	return Cargo, "cargo fetch --locked"
}

func (p Project) nodeStep(dir string) (Tool, string) {
	if !p.has(dir, "package.json") || p.Tracks(path.Join(dir, "node_modules")) {
		return NPM, ""
	}
	manifest := p.packageJSON(path.Join(dir, "package.json"))
	// With the lock files of two tools, the one that package.json names wins.
	uses := func(tool Tool, lock string) bool {
		return p.has(dir, lock) && (manifest.PackageManager == "" || strings.HasPrefix(manifest.PackageManager, string(tool)+"@"))
	}
	switch {
	case uses(PNPM, "pnpm-lock.yaml"):
		return PNPM, "pnpm install --frozen-lockfile"
	case uses(Yarn, "yarn.lock") && strings.Contains(p.read(dir, "yarn.lock"), "\n__metadata:"):
		return Yarn, "yarn install --immutable"
	case uses(Yarn, "yarn.lock"):
		return Yarn, "yarn install --frozen-lockfile"
	case p.has(dir, "package-lock.json"), p.has(dir, "npm-shrinkwrap.json"):
		return NPM, "npm ci --prefer-offline --no-audit --no-fund"
	case dir == p.Root && !p.lockedAbove(dir) && len(manifest.Dependencies)+len(manifest.DevDependencies) > 0:
		return NPM, "npm install --no-package-lock --no-audit --no-fund"
	}
	return NPM, ""
}

// lockedAbove reports whether dir may be a member of a Node workspace further up.
func (p Project) lockedAbove(dir string) bool {
	if dir == "." {
		return false
	}
	up := path.Dir(dir)
	return p.has(up, "pnpm-lock.yaml") || p.has(up, "yarn.lock") || p.has(up, "package-lock.json") || p.lockedAbove(up)
}

// The environment also sees the machine's packages, so pip downloads only what
// is lacking. A pytest from there gets a launcher, to run with this environment.
const (
	pipInstall     = "python3 -m venv --system-site-packages " + Venv + " && " + Venv + "/bin/python -m pip install --no-input"
	pytestLauncher = `if [ ! -e .venv/bin/pytest ] && .venv/bin/python -c 'import pytest' 2>/dev/null; then
printf '#!/bin/sh\nexec "${0%%/*}/python" -c "import sys; del sys.path[0]; import pytest; sys.exit(pytest.console_main())" "$@"\n' >.venv/bin/pytest && chmod +x .venv/bin/pytest
fi`
)

func (p Project) pythonStep(dir string) (Tool, string) {
	if p.has(dir, "uv.lock") && p.has(dir, "pyproject.toml") {
		return UV, "uv sync --locked --all-packages"
	}
	var lists string
	for _, name := range []string{"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt", "requirements-test.txt", "test-requirements.txt"} {
		if requiresAnything(p.read(dir, name)) {
			lists += " -r " + name
		}
	}
	if lists == "" {
		return Pip, ""
	}
	return Pip, pipInstall + lists + " &&\n" + pytestLauncher
}

func requiresAnything(list string) bool {
	for line := range strings.Lines(list) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return true
		}
	}
	return false
}

// Keeps reports whether an untracked path that the step left is part of what it
// installed. What else a package's scripts build would go stale with the source.
func (s Step) Keeps(name string) bool {
	base := path.Base(name)
	switch s.Tool {
	case NPM, PNPM, Yarn:
		return base == "node_modules" || strings.HasPrefix(base, ".pnp.") || slices.Contains(strings.Split(name, "/"), ".yarn")
	case UV, Pip:
		return base == Venv || strings.HasSuffix(base, ".egg-info")
	case Go, Cargo:
		return false
	}
	return true
}

// Interpreters names the programs to whose version the installed files are tied.
func (s Step) Interpreters() []string {
	switch s.Tool {
	case NPM, PNPM, Yarn:
		return []string{"node"}
	case UV, Pip:
		return []string{"python3"}
	case Go, Cargo:
		return nil
	}
	return []string{"node", "python3"}
}

// Tracks reports whether the commit has name, as a file or a folder.
func (p Project) Tracks(name string) bool {
	at, _ := slices.BinarySearch(p.Files, name+"/")
	return p.has(".", name) || (at < len(p.Files) && strings.HasPrefix(p.Files[at], name+"/"))
}

func (p Project) has(dir, name string) bool {
	_, found := slices.BinarySearch(p.Files, path.Join(dir, name))
	return found
}

// read returns "" for a file that the commit lacks, or that is a link out of the tree.
func (p Project) read(dir, name string) string {
	if !p.has(dir, name) {
		return ""
	}
	data, _ := fs.ReadFile(p.FS, path.Join(dir, name))
	return text.Decode(data)
}

func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}
