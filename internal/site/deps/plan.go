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
	var steps []Step
	for _, dir := range p.ManifestDirs() {
		for _, step := range []Step{p.goStep(dir), p.cargoStep(dir), p.javaStep(dir), p.nodeStep(dir), p.pythonStep(dir)} {
			if step.Line == "" || setup != "" && !step.FillsCache() {
				continue
			}
			if setup != "" {
				// The build may need what the setup line makes.
				step.Line, step.Optional = strings.TrimSuffix(step.Line, buildCrates), true
			}
			step.Dir = dir
			steps = append(steps, step)
		}
	}
	if setup != "" {
		steps = append(steps, Step{Tool: Setup, Dir: p.Root, Line: setup})
	}
	return steps
}

// ManifestDirs returns the folders in which there may be something to install.
func (p Project) ManifestDirs() (dirs []string) {
	for _, file := range p.Files {
		if isManifest(path.Base(file)) && p.concerns(path.Dir(file)) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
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

const nodeLocks = "pnpm-lock.yaml yarn.lock bun.lock bun.lockb package-lock.json npm-shrinkwrap.json"

// NodeTool returns the package manager of a folder: the one that package.json
// names, or failing that the one whose lock file is there.
func NodeTool(manifest string, has func(names ...string) bool) (tool Tool, locked bool) {
	locks := map[Tool]bool{
		PNPM: has("pnpm-lock.yaml"), Yarn: has("yarn.lock"), Bun: has("bun.lock", "bun.lockb"), NPM: has("package-lock.json", "npm-shrinkwrap.json"),
	}
	name, _, _ := strings.Cut(parsePackageJSON(manifest).PackageManager, "@")
	if locks[Tool(name)] {
		return Tool(name), true
	}
	// Bun can write a yarn.lock beside its own.
	for _, tool := range []Tool{PNPM, Bun, Yarn, NPM} {
		if locks[tool] && (name == "" || tool == NPM) {
			return tool, true
		}
	}
	return NPM, false
}

func (p Project) nodeStep(dir string) Step {
	if !p.has(dir, "package.json") || p.Tracks(path.Join(dir, "node_modules")) {
		return Step{}
	}
	source := p.read(dir, "package.json")
	manifest := parsePackageJSON(source)
	tool, locked := NodeTool(source, func(names ...string) bool { return p.hasAny(dir, names...) })
	step := Step{Tool: tool}
	switch {
	case tool == PNPM:
		step.Line = "pnpm install --frozen-lockfile"
	case tool == Bun:
		// A hard link would let an edit in the tree reach the shared cache.
		step.Line = "bun install --frozen-lockfile --backend=copyfile"
	case tool == Yarn && strings.Contains(p.read(dir, "yarn.lock"), "\n__metadata:"):
		step.Line = "yarn install --immutable"
	case tool == Yarn:
		step.Line = "yarn install --frozen-lockfile"
	case locked:
		step.Line = "npm ci --prefer-offline --no-audit --no-fund"
	case dir == p.Root && !p.hasAbove(dir, strings.Fields(nodeLocks)...) && len(manifest.Dependencies)+len(manifest.DevDependencies) > 0:
		step.Line = "npm install --no-package-lock --no-audit --no-fund"
	}
	return step
}

// hasAbove reports whether a folder above dir has one of these files, so that dir may be a member of its workspace.
func (p Project) hasAbove(dir string, names ...string) bool {
	return dir != "." && (p.hasAny(path.Dir(dir), names...) || p.hasAbove(path.Dir(dir), names...))
}

func (p Project) hasAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return p.has(dir, name) })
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
