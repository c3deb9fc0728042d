package judges

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"lead/internal/text"
)

var (
	makeRule     = text.Pattern(`^([^\s:=#][^:=#]*?)\s*::?([^=].*)?$`)
	makeVariable = text.Pattern(`^(?:(?:export|override)\s+)*([\w.]+)\s*[:?+!]*=`)
)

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
func restoreMakefile(before, after string) restoration {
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
	return restoration{text: restored.String(), changed: restored.String() != current.String()}
}

// Recipes returns the shell text of each make target or package script in a
// file of those, by name.
func Recipes(name, source string) map[string]string {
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

// NewRecipe returns the shell text of a make target or package script that is
// named like a check, and whether the change brought it in.
func (c *Change) NewRecipe(manifest, task string) (recipe string, isNew bool) {
	for _, file := range c.files {
		if path.Base(file.Path) == manifest && checkLike().MatchString(task) {
			recipe, has := Recipes(file.Path, file.New)[task]
			old, had := Recipes(file.Path, file.Old)[task]
			return recipe, has && (!had || IsPlaceholderScript(old))
		}
	}
	return "", false
}
