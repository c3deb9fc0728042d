// Package load finds a SPEC and reads it, whatever its format.
package load

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/problem"
	"lead/internal/spec"
	"lead/internal/spec/kiro"
	"lead/internal/spec/moai"
	"lead/internal/spec/openspec"
	"lead/internal/spec/plan"
	"lead/internal/spec/source"
	"lead/internal/spec/speckit"
)

// Spec reads the SPEC that arg names, by id or by a path from cwd, with the
// entries of its checks file in force.
func Spec(cwd, arg string) (*spec.Spec, error) {
	root, path, err := locate(cwd, arg)
	if err != nil {
		return nil, err
	}
	return At(root, path)
}

// At reads the SPEC at one of the paths that All returns.
func At(root, path string) (*spec.Spec, error) {
	s := &spec.Spec{ID: idOf(root, path), Format: formatOf(path), Tier: spec.TierL, Root: root, Path: path}
	beside := path + string(filepath.Separator)
	if s.Format == spec.Plan {
		// Plans share their folder with other plans.
		beside = strings.TrimSuffix(path, filepath.Ext(path)) + "."
		if !filepath.IsLocal(source.Relative(root, path)) {
			beside = filepath.Join(root, outsideHome, s.ID) + "."
		}
	}
	s.ProgressPath, s.ChecksPath, s.RevisionsPath = beside+"progress.md", beside+"checks.md", beside+"revisions.md"
	if err := read(s); err != nil {
		return nil, err
	}
	if len(s.Files) == 0 {
		return nil, problem.Input("%s is not a SPEC: it has no spec.md, plan.md, acceptance.md or tasks.md", source.Relative(root, path)).
			Fix("Name a SPEC's folder or a plan file, or draft one: lead plan \"goal\"")
	}
	s.Title = cmp.Or(s.Title, s.ID)
	if err := s.Link(); err != nil {
		return nil, err
	}
	docs, err := reopen(s)
	if err != nil {
		return nil, err
	}
	if err := account(s, docs); err != nil {
		return nil, err
	}
	omitUnrunnable(s, docs)
	warnOfSteps(s)
	if err := overlayChecks(s); err != nil {
		return nil, err
	}
	return s, nil
}

func read(s *spec.Spec) error {
	switch s.Format {
	case spec.SpecKit:
		return speckit.Read(s)
	case spec.Kiro:
		return kiro.Read(s)
	case spec.OpenSpec:
		return openspec.Read(s)
	case spec.Plan:
		return plan.Read(s)
	case spec.MoAI:
	}
	return moai.Read(s)
}

// formatOf goes by where a folder lies, and then by the files in it.
func formatOf(path string) spec.Format {
	under := func(home string) bool { return strings.Contains(filepath.ToSlash(path), "/"+home+"/") }
	switch {
	case !isDir(path):
		return spec.Plan
	case under(spec.Home) || holds(path, "acceptance.md"):
		return spec.MoAI
	case under(kiroHome) || holds(path, "requirements.md", "bugfix.md") && !holds(path, "spec.md"):
		return spec.Kiro
	case under(openSpecHome) || holds(path, "proposal.md"):
		return spec.OpenSpec
	case isFeature(path) || holds(path, "tasks.md") && !strings.HasPrefix(filepath.Base(path), "SPEC-"):
		return spec.SpecKit
	}
	return spec.MoAI
}

// idOf names a SPEC after its folder or file. A file name that any folder
// might hold is joined to its folder's.
func idOf(root, path string) string {
	name := filepath.Base(path)
	if !isDir(path) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
		generic := slices.Contains([]string{"plan", "tasks", "todo", "readme", "spec"}, strings.ToLower(name))
		if folder := filepath.Dir(path); generic && folder != root {
			name = strings.ReplaceAll(strings.ReplaceAll(source.Relative(root, folder), "../", ""), "/", "-") + "-" + name
		}
	}
	// The board keeps the branch lead/integration for itself.
	if strings.EqualFold(name, "integration") {
		name += "-spec"
	}
	return spec.SafeID(name)
}
