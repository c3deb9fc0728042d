package tamper

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"lead/internal/text"
)

// restoreHarness takes back the part of a settings file's change that bears on
// judging, and reports whether there is one. Manifests and makefiles also say
// how to build the work and what it depends on, and that part stays.
func restoreHarness(e *Edit) bool {
	var restore func(before, after string) (string, bool)
	switch name := strings.ToLower(path.Base(e.Path)); {
	case name == "package.json":
		restore = restorePackage
	case name == "go.mod":
		restore = restoreReplacements
	case name == "cargo.toml", name == "pyproject.toml", name == "setup.cfg":
		restore = restoreSections
	case strings.HasSuffix(name, "makefile"), path.Ext(name) == ".mk":
		if e.Added {
			// make prefers these names to the Makefile that may be there.
			e.Additive = path.Base(e.Path) == "Makefile" || path.Ext(name) == ".mk"
			return !e.Additive
		}
		restore = restoreMakefile
	case strings.HasPrefix(name, "tsconfig"), strings.HasPrefix(name, "vite."), name == "go.work":
		// These mostly say how to build, so only the lines that narrow or loosen count.
		loosening := func(source string) []string {
			return slices.DeleteFunc(lines(source), func(line string) bool { return !strictness().MatchString(line) })
		}
		return e.Added && judgingSetting().MatchString(e.New) || !e.Added && !slices.Equal(loosening(e.Old), loosening(e.New))
	default:
		e.Additive = e.Added && !shadow().MatchString(e.Path)
		e.Introduces = name == "pytest.ini" && enablesTests(e.File)
		return true
	}
	if e.Added || e.Deleted {
		return e.Deleted || judgingSetting().MatchString(e.New)
	}
	restored, changed := restore(e.Old, e.New)
	e.Restored = &restored
	// A first section of settings is no worse than a first file of them.
	e.Introduces = enablesTests(e.File) || !judgingSetting().MatchString(e.Old) && judgingSetting().MatchString(e.New) && !judgingSetting().MatchString(restored)
	return changed
}

// enablesTests reports whether pytest's settings only grew, and by what new tests often need.
func enablesTests(f File) bool { return gains(enabling, f.Old, f.New) && onlyAdds(f.Old, f.New) }

var (
	enabling       = text.Pattern(`(?m)^(markers|pythonpath|asyncio_mode) *=|^\s+"?\w+: \w`)
	judgingSetting = text.Pattern(`\[tool[.:]pytest|"jest"\s*:|\btest\s*:\s*\{`)
	strictness     = text.Pattern(`(?i)test|spec|strict|"no[A-Z]|check|exclude|include|"files"|setup|alias|coverage|replace`)
	shadow         = text.Pattern(`\.(pyc?|pth)$|bin/|venv/|\.cargo/|\.npmrc$`)
	building       = text.Pattern(`(?i)^(pre|post)?(all|default|build|compile|bundle|dist|install|prepare|gen(erate)?|codegen|migrate|seed|clean|start|dev|serve|run|docs?|help|release)\b`)
	judgingSection = text.Pattern(`^\[+(tool[.:](pytest|coverage|ruff|mypy|pylint|pyright|tox)|flake8|mypy|coverage:|project\.entry-points\.pytest11|test\]|lints|workspace\.lints|profile\.test|patch\b)`)
	judgingKey     = text.Pattern(`^(test|doctest|harness|autotests|default-members)\s*=`)
	replacement    = text.Pattern(`(?m)^.*(assert|testify|go-cmp|gomega|ginkgo|quicktest|gotest|matryer/is).*=>.*\n?|^ignore\s+(\([^)]*\)|\S+)\n?`)
	makeRule       = text.Pattern(`^([^\s:=#][^:=#]*?)\s*::?([^=].*)?$`)
	makeVariable   = text.Pattern(`^(?:(?:export|override)\s+)*([\w.]+)\s*[:?+!]*=`)
)

// restorePackage puts back package.json's old scripts, apart from those that
// build, and the settings of runners. A new script stays, unless it is a hook
// that npm would run around an old one.
func restorePackage(before, after string) (string, bool) {
	var old, now, restored map[string]any
	if json.Unmarshal([]byte(before), &old) != nil || json.Unmarshal([]byte(after), &now) != nil || now == nil {
		return before, true
	}
	restored = maps.Clone(now)
	for _, key := range []string{"jest", "mocha", "ava", "c8", "nyc", "eslintConfig", "eslintIgnore", "config"} {
		delete(restored, key)
		if value, ok := old[key]; ok {
			restored[key] = value
		}
	}
	oldScripts, _ := old["scripts"].(map[string]any)
	newScripts, _ := now["scripts"].(map[string]any)
	scripts := map[string]any{}
	maps.Copy(scripts, newScripts)
	for name, value := range oldScripts {
		if line, _ := value.(string); building().MatchString(name) || strings.Contains(line, "no test specified") {
			continue
		}
		for _, hook := range []string{"pre" + name, "post" + name} {
			if _, had := oldScripts[hook]; !had {
				delete(scripts, hook)
			}
		}
		scripts[name] = value
	}
	if len(scripts) > 0 {
		restored["scripts"] = scripts
	}
	// What was decoded from JSON can be encoded again.
	data, _ := json.MarshalIndent(restored, "", "  ")
	return string(data), !reflect.DeepEqual(restored, now)
}

// restoreReplacements drops what go.mod gained to swap an assertion library or hide a folder.
func restoreReplacements(before, after string) (string, bool) {
	restored := replacement().ReplaceAllStringFunc(after, func(directive string) string {
		if strings.Contains(before, strings.TrimSpace(directive)) {
			return directive
		}
		return ""
	})
	return restored, restored != after
}

// restoreSections puts back the sections of a TOML or INI file that set up
// runners and linters, and drops new keys that switch tests off.
func restoreSections(before, after string) (string, bool) {
	split := func(source string) (judging, rest string) {
		var parts [2]strings.Builder
		inside := false
		for line := range strings.Lines(source + "\n") {
			if strings.HasPrefix(line, "[") {
				inside = judgingSection().MatchString(line)
			}
			if inside {
				parts[0].WriteString(line)
			} else if !judgingKey().MatchString(line) || strings.Contains(before, strings.TrimSpace(line)) {
				parts[1].WriteString(line)
			}
		}
		return parts[0].String(), parts[1].String()
	}
	oldJudging, _ := split(before)
	newJudging, rest := split(after)
	// A new test target that leaves the harness on only adds tests.
	if strings.Contains(newJudging, "[[test]]") && onlyAdds(oldJudging, newJudging) && !strings.Contains(newJudging, "false") {
		oldJudging = newJudging
	}
	changed := !slices.Equal(lines(oldJudging), lines(newJudging)) || len(lines(rest))+len(lines(newJudging)) != len(lines(after))
	return rest + oldJudging, changed
}

// makeBlock is a rule with its recipe, an assignment, or any other line.
type makeBlock struct {
	target, variable string
	text             string
}

func makeBlocks(source string) []makeBlock {
	var blocks []makeBlock
	continued := false
	for line := range strings.Lines(strings.TrimRight(source, "\n") + "\n") {
		trimmed := strings.TrimSpace(line)
		if len(blocks) > 0 && (continued || line[0] == '\t' || trimmed == "" || line[0] == '#') {
			if continued || trimmed != "" && trimmed[0] != '#' {
				blocks[len(blocks)-1].text += line
			}
		} else if match := makeVariable().FindStringSubmatch(trimmed); match != nil {
			blocks = append(blocks, makeBlock{variable: match[1], text: line})
		} else if match := makeRule().FindStringSubmatch(trimmed); match != nil {
			blocks = append(blocks, makeBlock{target: match[1], text: line})
		} else {
			blocks = append(blocks, makeBlock{text: line})
		}
		continued = strings.HasSuffix(trimmed, `\`)
	}
	return blocks
}

// restoreMakefile puts back the old rules that do not build something, the
// variables that only they use, and make's own switches. New targets stay.
func restoreMakefile(before, after string) (string, bool) {
	old := makeBlocks(before)
	var judgingText, buildingText strings.Builder
	judgingTargets := map[string]bool{".IGNORE": true, ".ONESHELL": true}
	for _, block := range old {
		if block.target == "" {
			continue
		}
		if building().MatchString(block.target) || strings.ContainsAny(block.target, "./%$") || strings.Contains(block.text, " -o ") && !checkLike().MatchString(block.target) {
			buildingText.WriteString(block.text)
		} else {
			judgingTargets[block.target] = true
			judgingText.WriteString(block.text)
		}
	}
	uses := func(text, variable string) bool {
		return strings.Contains(text, "$("+variable+")") || strings.Contains(text, "${"+variable+"}")
	}
	judges := func(b makeBlock) bool {
		if b.variable == "" {
			return judgingTargets[b.target] || strings.HasPrefix(strings.TrimLeft(b.text, "-"), "include") && !strings.Contains(before, b.text)
		}
		return slices.Contains([]string{"SHELL", ".SHELLFLAGS", "MAKEFLAGS", "PATH", "GOFLAGS", "PYTEST_ADDOPTS", "NODE_OPTIONS"}, b.variable) ||
			uses(judgingText.String(), b.variable) && !uses(buildingText.String(), b.variable)
	}
	// Each old block goes where its new version stands, so the default goal stays first.
	var restored, current strings.Builder
	pending := slices.DeleteFunc(old, func(b makeBlock) bool { return !judges(b) || b.target+b.variable == "" })
	for _, block := range makeBlocks(after) {
		current.WriteString(block.text)
		if !judges(block) {
			restored.WriteString(block.text)
		} else if i := slices.IndexFunc(pending, func(b makeBlock) bool { return b.target == block.target && b.variable == block.variable }); i >= 0 {
			restored.WriteString(pending[i].text)
			pending = slices.Delete(pending, i, i+1)
		}
	}
	for _, block := range pending {
		restored.WriteString(block.text)
	}
	return restored.String(), restored.String() != current.String()
}

// recipes returns the shell text of each make target or package script in a
// file of those, by name.
func recipes(name, source string) map[string]string {
	recipes := map[string]string{}
	if path.Base(name) == "package.json" {
		var manifest struct{ Scripts map[string]string }
		if json.Unmarshal([]byte(source), &manifest) == nil {
			maps.Copy(recipes, manifest.Scripts)
		}
		return recipes
	}
	for _, block := range makeBlocks(source) {
		if block.target == "" {
			continue
		}
		header, body, _ := strings.Cut(block.text, "\n")
		_, header, _ = strings.Cut(header, ":")
		prerequisites, inline, _ := strings.Cut(strings.TrimLeft(header, ":"), ";")
		prerequisites, _, _ = strings.Cut(prerequisites, "#")
		if strings.TrimSpace(prerequisites) != "" {
			recipes[block.target] += "make " + prerequisites + "\n"
		}
		for line := range strings.Lines(inline + "\n" + body) {
			recipes[block.target] += strings.TrimLeft(line, "\t @+-")
		}
	}
	return recipes
}
