package judges

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"lead/internal/site/deps"
	"lead/internal/text"
)

// restoration is a manifest with its old judging and its new everything else.
type restoration struct {
	text string
	// changed is set if the judging differs, and dependency if only by the published packages that it uses.
	changed, dependency bool
}

// restoreHarness takes back the part of a settings file's change that bears on
// judging, and reports whether there is one. Manifests and makefiles also say
// how to build the work and what it depends on, and that part stays.
func restoreHarness(e *Edit) bool {
	var restore func(before, after string) restoration
	switch name := strings.ToLower(path.Base(e.Path)); {
	case name == "package.json":
		restore = restorePackage
	case name == "go.mod":
		restore = restoreGoMod
	case name == "cargo.toml", name == "pyproject.toml":
		restore = restoreTOML
	case name == "setup.cfg":
		restore = restoreSetupCfg
	case strings.HasSuffix(name, "makefile"), path.Ext(name) == ".mk":
		if e.Added {
			// make prefers the other names to the Makefile that may be there.
			e.Additive = path.Base(e.Path) == "Makefile" || path.Ext(name) == ".mk"
			return !e.Additive
		}
		restore = restoreMakefile
	case strings.HasPrefix(name, "tsconfig"), strings.HasPrefix(name, "vite."), name == "go.work", name == "pom.xml", strings.Contains(name, ".gradle"):
		// These mostly say how to build, so only the lines that narrow or loosen count.
		loosening := func(source string) []string {
			return slices.DeleteFunc(lines(source), func(line string) bool { return !strictness().MatchString(line) })
		}
		return e.Added && judgingSetting().MatchString(e.New) || !e.Added && !slices.Equal(loosening(e.Old), loosening(e.New))
	default:
		e.Additive = e.Added && !shadow().MatchString(e.Path)
		return true
	}
	if e.Added || e.Deleted {
		return e.Deleted || judgingSetting().MatchString(e.New)
	}
	r := restore(e.Old, e.New)
	e.Restored, e.Dependency = &r.text, r.dependency
	return r.changed
}

var (
	judgingSetting = text.Pattern(`\[tool[.:]pytest|"jest"\s*:|\btest\s*:\s*\{`)
	strictness     = text.Pattern(`(?i)test|spec|strict|"no[A-Z]|check|exclude|include|"files"|setup|alias|coverage|replace|skip|ignore`)
	// shadow matches a new file that takes the place of a tool, or of its settings.
	shadow         = text.Pattern(`\.(pyc?|pth)$|bin/|venv/|\.cargo/|\.npmrc$|\.gitattributes$|ignore$`)
	building       = text.Pattern(`(?i)^(pre|post)?(all|default|build|compile|bundle|dist|install|prepare|gen(erate)?|codegen|migrate|seed|clean|start|dev|serve|run|docs?|help|release)\b`)
	judgingSection = text.Pattern(`^\[(tool:pytest|flake8|mypy|coverage:)`)
)

// table is a decoded JSON object or TOML table.
type table = map[string]any

// restoreKeys gives each dotted key its old value, and reports whether any differed.
func restoreKeys(old, now table, keys ...string) (changed bool) {
	for _, key := range keys {
		head, rest, nested := strings.Cut(key, ".")
		if nested {
			oldInner, _ := old[head].(table)
			inner, ok := now[head].(table)
			if !ok {
				inner = table{}
			}
			if restoreKeys(oldInner, inner, rest) {
				now[head], changed = inner, true
			}
		} else if !reflect.DeepEqual(old[key], now[key]) {
			if now[key], changed = old[key], true; old[key] == nil {
				delete(now, key)
			}
		}
	}
	return changed
}

// restorePackage puts back package.json's old scripts, the settings of runners
// and linters, and the packages that were swapped for others.
func restorePackage(before, after string) restoration {
	var old, now table
	if json.Unmarshal([]byte(before), &old) != nil || json.Unmarshal([]byte(after), &now) != nil || now == nil {
		return restoration{text: before, changed: true}
	}
	judging := restoreKeys(old, now, append(deps.RunnerSettings("package.json"), "config")...)
	judging = restoreScripts(old, now) || judging
	swapped := restoreKeys(old, now, "overrides", "resolutions", "pnpm.overrides", "pnpm.patchedDependencies")
	for _, group := range []string{"dependencies", "devDependencies"} {
		had, _ := old[group].(table)
		has, _ := now[group].(table)
		for name, was := range had {
			// A version has no colon, and an alias, a folder or a URL does.
			if source, _ := has[name].(string); source != was && strings.Contains(source, ":") && !strings.HasPrefix(source, "workspace:") {
				has[name], swapped = was, true
				judging = judging || strings.HasPrefix(source, "file:") || strings.HasPrefix(source, "link:")
			}
		}
	}
	return restoration{encodePackage(now, after, before), judging || swapped, !judging}
}

// encodePackage takes the text of each setting from the first version that has its value.
// A table has lost the order of its keys, which counts in exports and in Jest's moduleNameMapper.
func encodePackage(manifest table, versions ...string) string {
	for _, version := range versions {
		var texts map[string]json.RawMessage
		_ = json.Unmarshal([]byte(version), &texts) // The caller has decoded each version.
		for key, raw := range texts {
			var value any
			if has, ok := manifest[key]; ok && json.Unmarshal(raw, &value) == nil && reflect.DeepEqual(has, value) {
				manifest[key] = raw
			}
		}
	}
	data, _ := json.MarshalIndent(manifest, "", "  ") // What was decoded from JSON can be encoded again.
	return string(data)
}

// restoreScripts puts back the scripts that do not build. A new one stays,
// unless it is a hook that npm would run around an old one.
func restoreScripts(old, now table) bool {
	had, _ := old["scripts"].(table)
	has, _ := now["scripts"].(table)
	scripts := table{}
	maps.Copy(scripts, has)
	changed := false
	for name, value := range had {
		if line, _ := value.(string); !building().MatchString(name) && !IsPlaceholderScript(line) {
			for _, key := range []string{"pre" + name, name, "post" + name} {
				changed = changed || !reflect.DeepEqual(had[key], scripts[key])
				if scripts[key] = had[key]; had[key] == nil {
					delete(scripts, key)
				}
			}
		}
	}
	now["scripts"] = scripts
	return changed
}

// IsPlaceholderScript reports whether a package script is the one that npm init writes for "test".
func IsPlaceholderScript(line string) bool { return strings.Contains(line, "no test specified") }

// restoreTOML puts back what Cargo.toml or pyproject.toml says of runners and linters.
func restoreTOML(before, after string) restoration {
	var old, now table
	if toml.Unmarshal([]byte(before), &old) != nil || toml.Unmarshal([]byte(after), &now) != nil || now == nil {
		return restoration{text: before, changed: true}
	}
	changed := restoreKeys(old, now, append(deps.RunnerSettings("pyproject.toml"), "project.entry-points.pytest11",
		"lints", "workspace.lints", "workspace.default-members", "profile.test", "patch", "package.autotests", "lib.test", "lib.doctest", "lib.harness")...)
	for _, kind := range []string{"test", "bin"} {
		had, _ := old[kind].([]any)
		has, _ := now[kind].([]any)
		// A new target only adds tests, unless it switches some off.
		switchesOff := func(target any) bool {
			t, _ := target.(table)
			return (t["test"] == false || t["harness"] == false) && !containsValue(had, target)
		}
		dropped := func(target any) bool { return kind == "test" && !containsValue(has, target) }
		if slices.ContainsFunc(has, switchesOff) || slices.ContainsFunc(had, dropped) {
			changed = restoreKeys(old, now, kind) || changed
		}
	}
	data, _ := toml.Marshal(now) // What was decoded from TOML can be encoded again.
	return restoration{text: string(data), changed: changed}
}

func containsValue(values []any, value any) bool {
	return slices.ContainsFunc(values, func(v any) bool { return reflect.DeepEqual(v, value) })
}

// restoreSetupCfg puts back the sections that set up runners and linters.
func restoreSetupCfg(before, after string) restoration {
	split := func(source string) (judging, rest string) {
		sections := map[bool]string{}
		inside := false
		for line := range strings.Lines(source + "\n") {
			if strings.HasPrefix(line, "[") {
				inside = judgingSection().MatchString(line)
			}
			sections[inside] += line
		}
		return sections[true], sections[false]
	}
	old, _ := split(before)
	now, rest := split(after)
	return restoration{text: rest + old, changed: !slices.Equal(lines(old), lines(now))}
}
