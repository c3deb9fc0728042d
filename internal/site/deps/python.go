package deps

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"lead/internal/text"
)

// The environment also sees the machine's packages, so pip downloads only what
// is lacking. A pytest from there gets a launcher, to run with this environment.
const (
	makeVenv       = "python3 -m venv --system-site-packages " + Venv + " && "
	pipInstall     = Venv + "/bin/python -m pip install --no-input"
	pytestLauncher = `if [ ! -e .venv/bin/pytest ] && .venv/bin/python -c 'import pytest' 2>/dev/null; then
printf '#!/bin/sh\nexec "${0%%/*}/python" -c "import sys; del sys.path[0]; import pytest; sys.exit(pytest.console_main())" "$@"\n' >.venv/bin/pytest && chmod +x .venv/bin/pytest
fi`
	// Poetry would install into an environment that the user has activated.
	poetryInstall = "env -u VIRTUAL_ENV -u CONDA_PREFIX poetry install --no-interaction"
)

type pyproject struct {
	Build struct {
		Backend string `toml:"build-backend"`
	} `toml:"build-system"`
	Project struct {
		Name         string              `toml:"name"`
		Dynamic      []string            `toml:"dynamic"`
		Dependencies []string            `toml:"dependencies"`
		Extras       map[string][]string `toml:"optional-dependencies"`
		Scripts      map[string]string   `toml:"scripts"`
	} `toml:"project"`
	// An entry of a group is a requirement, or a table that includes another group.
	Groups map[string][]any `toml:"dependency-groups"`
	Tool   struct {
		Poetry struct {
			Dependencies map[string]any `toml:"dependencies"`
			Group        map[string]any `toml:"group"`
		} `toml:"poetry"`
		Pytest map[string]any `toml:"pytest"`
	} `toml:"tool"`
}

func (p Project) pythonStep(dir string) Step {
	var manifest pyproject
	_ = toml.Unmarshal([]byte(p.read(dir, "pyproject.toml")), &manifest) // The tool reports a malformed file.
	switch {
	case p.has(dir, "pyproject.toml") && p.has(dir, "uv.lock"):
		return Step{Tool: UV, Line: "uv sync --locked --all-packages" + flagsFor("--extra", manifest.Project.Extras) + flagsFor("--group", manifest.Groups)}
	case p.has(dir, "pyproject.toml") && p.has(dir, "poetry.lock"):
		return Step{Tool: Poetry, Line: poetryInstall + flagsFor("--extras", manifest.Project.Extras) + flagsFor("--with", manifest.Tool.Poetry.Group), Dispensable: !within(p.Root, dir)}
	}
	var lists, own string
	for _, name := range []string{"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt", "requirements-test.txt", "test-requirements.txt"} {
		if requiresAnything(p.read(dir, name)) {
			lists += " -r " + name
		}
	}
	if !p.hasAbove(dir, "uv.lock", "poetry.lock") {
		own = manifest.pipLine(p.Tracks(path.Join(dir, "src")))
	}
	switch poetry := manifest.Tool.Poetry; {
	case lists != "" && own != "":
		// The lists may be all that the project's own developers install.
		return Step{Tool: Pip, Line: makeVenv + pipInstall + lists + " &&\n{ " + own + " || true; } &&\n" + pytestLauncher}
	case lists != "":
		return Step{Tool: Pip, Line: makeVenv + pipInstall + lists + " &&\n" + pytestLauncher, Dispensable: p.isSideFolder(dir)}
	case len(poetry.Dependencies)+len(poetry.Group) > 0 && within(p.Root, dir):
		return Step{Tool: Poetry, Line: poetryInstall, Dispensable: true}
	case own != "":
		return Step{Tool: Pip, Line: makeVenv + own + " &&\n" + pytestLauncher, Dispensable: true}
	}
	return Step{}
}

// isSideFolder reports whether dir, below a Python package, is no package itself,
// as the folder of a fuzzer or a benchmark is not.
func (p Project) isSideFolder(dir string) bool {
	isPackage := func(dir string) bool { return p.has(dir, "pyproject.toml") || p.has(dir, "setup.py") }
	return dir != p.Root && within(dir, p.Root) && isPackage(p.Root) && !isPackage(dir)
}

func requiresAnything(list string) bool {
	for line := range strings.Lines(list) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return true
		}
	}
	return false
}

// pipLine installs the project and what its tests need. It is empty for a
// project that can be imported from its root and needs nothing.
func (m pyproject) pipLine(hasSrc bool) string {
	extras, needs := forTests(m.Project.Extras), slices.Clone(m.Project.Dependencies)
	for _, extra := range extras {
		needs = append(needs, m.Project.Extras[extra]...)
	}
	wanted := m.requirementsOf(forTests(m.Groups))
	isPackage := m.Project.Name != "" && (hasSrc || len(m.Project.Scripts) > 0 || slices.Contains(m.Project.Dynamic, "dependencies"))
	if len(needs)+len(wanted) == 0 && !isPackage {
		return ""
	}
	if m.Tool.Pytest != nil {
		wanted = append(wanted, "pytest")
	}
	onlyNeeds := pipInstall + shellWords(append(needs, wanted...))
	if !m.linksSource() || m.Build.Backend == "" && !isPackage {
		return onlyNeeds
	}
	project := "."
	if len(extras) > 0 {
		project += "[" + strings.Join(extras, ",") + "]"
	}
	// Many an application has a build system that nobody ever ran.
	return "{ " + pipInstall + shellWords(append(wanted, "-e", project)) + " || " + onlyNeeds + "; }"
}

func shellWords(words []string) (line string) {
	for _, word := range words {
		line += " " + text.ShellWord(word)
	}
	return line
}

// linksSource reports whether an editable install holds only links to the source.
// Other backends compile it into the environment, where it would go stale.
func (m pyproject) linksSource() bool {
	backend, _, _ := strings.Cut(m.Build.Backend, ".")
	return slices.Contains([]string{"", "setuptools", "hatchling", "flit_core", "poetry", "pdm", "uv_build"}, backend)
}

// forTests picks the extras or groups that are named for tests, or failing those for development.
func forTests[T any](sets map[string]T) []string {
	for _, names := range [][]string{{"test", "tests", "testing"}, {"dev", "develop", "development"}} {
		found := slices.DeleteFunc(slices.Sorted(maps.Keys(sets)), func(name string) bool { return !slices.Contains(names, strings.ToLower(name)) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func flagsFor[T any](flag string, sets map[string]T) (flags string) {
	for _, name := range forTests(sets) {
		flags += " " + flag + " " + name
	}
	return flags
}

// requirementsOf spells dependency groups out, since only the newest pip reads them.
func (m pyproject) requirementsOf(groups []string) (requirements []string) {
	for i := 0; i < len(groups); i++ {
		for _, entry := range m.Groups[groups[i]] {
			switch entry := entry.(type) {
			case string:
				requirements = append(requirements, entry)
			case map[string]any:
				if name, _ := entry["include-group"].(string); !slices.Contains(groups, name) {
					groups = append(groups, name)
				}
			}
		}
	}
	return requirements
}

// topPackages names the packages that an editable install of dir would link.
func (p Project) topPackages(dir string) (names []string) {
	for _, file := range p.Files {
		folder := path.Dir(file)
		if above := path.Dir(folder); path.Base(file) == "__init__.py" && (above == dir || above == path.Join(dir, "src")) &&
			!strings.HasPrefix(path.Base(folder), "test") {
			names = append(names, folder)
		}
	}
	return names
}
