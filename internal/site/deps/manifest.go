package deps

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"lead/internal/text"
)

// RunnerSettings returns the dotted keys of a manifest that only test runners and linters read.
func RunnerSettings(manifest string) []string {
	switch manifest {
	case "package.json":
		return []string{"jest", "mocha", "ava", "tap", "c8", "nyc", "xo", "eslintConfig", "eslintIgnore"}
	case "pyproject.toml":
		return []string{"tool.pytest", "tool.coverage", "tool.ruff", "tool.mypy", "tool.pylint", "tool.pyright", "tool.tox"}
	}
	return nil
}

// installPart returns what a package.json or pyproject.toml says that can bear on an
// install, whatever its layout. Of a malformed one, that is all.
func installPart(manifest, source string) string {
	decode := toml.Unmarshal
	if manifest == "package.json" {
		decode = json.Unmarshal
	}
	var settings map[string]any
	if decode([]byte(source), &settings) != nil || settings == nil {
		return source
	}
	for _, key := range RunnerSettings(manifest) {
		deleteKey(settings, key)
	}
	if manifest == "package.json" {
		settings["scripts"] = parsePackageJSON(source).installScripts()
	}
	data, err := json.Marshal(settings)
	if err != nil {
		return source
	}
	return string(data)
}

// deleteKey also deletes a table that it leaves empty.
func deleteKey(settings map[string]any, dotted string) {
	key, rest, nested := strings.Cut(dotted, ".")
	inner, _ := settings[key].(map[string]any)
	if nested {
		deleteKey(inner, rest)
	}
	if !nested || len(inner) == 0 {
		delete(settings, key)
	}
}

type packageJSON struct {
	PackageManager  string            `json:"packageManager"`
	Scripts         map[string]string `json:"scripts"`
	Dependencies    map[string]string `json:"dependencies"`
	DevDependencies map[string]string `json:"devDependencies"`
}

// parsePackageJSON leaves the report of a malformed file to the package manager.
func parsePackageJSON(source string) (manifest packageJSON) {
	_ = json.Unmarshal([]byte(text.Decode([]byte(source))), &manifest)
	return manifest
}

// installScripts returns the scripts that run on install, and those that they mention by name.
func (m packageJSON) installScripts() map[string]string {
	scripts := map[string]string{}
	pending := []string{"install", "prepare", "prepublish", "dependencies", "pnpm:devPreinstall"}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, name := range []string{"pre" + pending[0], pending[0], "post" + pending[0]} {
			if script := m.Scripts[name]; script != "" && scripts[name] == "" {
				scripts[name] = script
				pending = append(pending, m.scriptsNamedIn(script)...)
			}
		}
	}
	return scripts
}

// scriptsNamedIn also follows a pattern, as in `run-s build:*`.
func (m packageJSON) scriptsNamedIn(script string) (names []string) {
	for word := range wordsOf(script) {
		for name := range m.Scripts {
			if matches, _ := path.Match(strings.TrimPrefix(word, "npm:"), name); matches {
				names = append(names, name)
			}
		}
	}
	return names
}

// installText joins the install scripts, and the dependencies that are local folders.
func (m packageJSON) installText() string {
	parts := slices.Collect(maps.Values(m.installScripts()))
	for _, versions := range []map[string]string{m.Dependencies, m.DevDependencies} {
		for _, version := range versions {
			if strings.HasPrefix(version, "file:") {
				parts = append(parts, version)
			}
		}
	}
	return strings.Join(parts, " ")
}
