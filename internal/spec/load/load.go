// Package load finds a SPEC and reads it, whatever its format.
package load

import (
	"os"
	"path/filepath"

	"lead/internal/problem"
	"lead/internal/spec"
	"lead/internal/spec/moai"
)

// Spec reads the SPEC that arg names, by id or by a path from cwd.
func Spec(cwd, arg string) (*spec.Spec, error) {
	root := Root(cwd)
	path := filepath.Join(root, ".moai", "specs", filepath.Base(arg))
	if !exists(path) {
		return nil, problem.Input("no SPEC named %s in %s", arg, root)
	}
	s := &spec.Spec{ID: spec.SafeID(filepath.Base(path)), Tier: spec.TierL, Root: root, Path: path,
		ProgressPath: filepath.Join(path, "progress.md"), ChecksPath: filepath.Join(path, "checks.md")}
	if err := moai.Read(s); err != nil {
		return nil, err
	}
	return s, s.Link()
}

// Root returns the root of the project that cwd is in.
func Root(cwd string) string {
	for dir := cwd; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, mark := range []string{"lead.yaml", ".moai/specs", ".git"} {
			if exists(filepath.Join(dir, mark)) {
				return dir
			}
		}
	}
	return cwd
}

// All returns the path of every SPEC of a project.
func All(root string) []string {
	paths, _ := filepath.Glob(filepath.Join(root, ".moai", "specs", "SPEC-*"))
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
