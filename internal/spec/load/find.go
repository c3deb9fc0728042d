package load

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/problem"
	"lead/internal/spec"
	"lead/internal/spec/source"
	"lead/internal/text"
)

// The folders in which each format keeps its SPECs.
const (
	specKitHome  = "specs"
	kiroHome     = ".kiro/specs"
	openSpecHome = "openspec/changes"
	planHome     = "docs/plans"
	// outsideHome holds the lead's files for plans that lie outside the project.
	outsideHome = ".moai/plans"
)

// Root returns the root of the project that cwd is in: the nearest folder with
// lead.yaml or a home of SPECs, or the top of the git repository, or else cwd.
func Root(cwd string) string {
	if root, ok := findRoot(cwd); ok {
		return root
	}
	return cwd
}

func findRoot(dir string) (string, bool) {
	for ; ; dir = filepath.Dir(dir) {
		marked := slices.ContainsFunc([]string{"lead.yaml", ".git", spec.Home, kiroHome, openSpecHome, planHome, ".specify"}, func(mark string) bool {
			return exists(filepath.Join(dir, mark))
		})
		hidden := strings.HasPrefix(filepath.Base(dir), ".")
		if marked || !hidden && !exists(filepath.Join(dir, "proposal.md")) && slices.ContainsFunc(list(dir, specKitHome), isFeature) {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// All returns the path of every SPEC of a project that has not been archived.
func All(root string) []string {
	var paths []string
	keep := func(home string, wanted func(path string) bool) {
		for _, path := range list(root, home) {
			if wanted(path) {
				paths = append(paths, path)
			}
		}
	}
	keep(spec.Home, func(path string) bool {
		return strings.HasPrefix(strings.ToUpper(filepath.Base(path)), "SPEC-") && isDir(path)
	})
	keep(specKitHome, isFeature)
	keep(kiroHome, isDir)
	keep(openSpecHome, func(path string) bool { return isDir(path) && filepath.Base(path) != "archive" })
	keep(planHome, isPlan)
	return paths
}

// locate turns an id or a path into the SPEC's path and its project's root.
func locate(cwd, arg string) (root, path string, err error) {
	if path = arg; !filepath.IsAbs(arg) {
		path = filepath.Join(cwd, arg)
	}
	path = filepath.Clean(path)
	// A folder of source code may bear the same name as a SPEC.
	isPath := arg != "" && exists(path)
	if !isPath || !strings.Contains(arg, "/") && !isPlan(path) && !holdsSpec(path) {
		root = Root(cwd)
		if found, err := byID(root, arg); err == nil || !isPath {
			return root, found, err
		}
	}
	if folder := filepath.Dir(path); isPartOfFolder(path) {
		path = folder
	} else if !isDir(path) && !isPlan(path) {
		return "", "", problem.Input("%s is not a Markdown plan", arg).Fix("Name a SPEC's id, its folder, or a plan file that ends in .md.")
	}
	root, ok := findRoot(filepath.Dir(path))
	if isDir(path) && (exists(filepath.Join(path, ".git")) || exists(filepath.Join(path, "lead.yaml"))) {
		root, ok = path, true
	}
	// A plan that lies in no project, or where Claude Code keeps plans, is for the project at hand.
	if here, inProject := findRoot(cwd); inProject && !isDir(path) && (!ok || filepath.Dir(path) == ClaudePlans()) {
		return here, path, nil
	}
	if !ok {
		if root = cwd; !filepath.IsLocal(source.Relative(cwd, path)) {
			root = filepath.Dir(path)
		}
	}
	return root, path, nil
}

func byID(root, id string) (string, error) {
	if path := filepath.Join(root, spec.Home, id); id == filepath.Base(path) && isDir(path) {
		return path, nil
	}
	current := All(root)
	archived := slices.Concat(list(root, openSpecHome+"/archive"), slices.DeleteFunc(list(root, planHome+"/completed"), func(path string) bool { return !isPlan(path) }))
	for _, paths := range [][]string{current, archived} {
		matches := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			return !strings.EqualFold(idOf(root, path), id) && !strings.EqualFold(filepath.Base(path), id)
		})
		switch len(matches) {
		case 0:
		case 1:
			return matches[0], nil
		default:
			return "", problem.Input("%s names both %s and %s", id, source.Relative(root, matches[0]), source.Relative(root, matches[1])).
				Fix("Name the one that you mean by its path.")
		}
	}
	if path := filepath.Join(ClaudePlans(), id+".md"); id == filepath.Base(id) && exists(path) {
		return path, nil
	}
	missing := problem.Input("there is no SPEC %s in %s", text.ShellWord(text.Line(id, 200)), root)
	if len(current) == 0 {
		return "", missing.Fix("Give the path of a SPEC, or draft one: lead plan \"goal\"")
	}
	return "", missing.Fix("Did you mean %s?", strings.Join(nearest(root, current, id), " or "))
}

// ClaudePlans returns the folder in which Claude Code keeps the plans of all projects.
func ClaudePlans() string {
	home, _ := os.UserHomeDir() // Without a home there are no such plans.
	return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join("/", home, ".claude")), "plans")
}

// nearest returns the few ids that share the most words with id.
func nearest(root string, paths []string, id string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = idOf(root, path)
	}
	words := strings.Split(strings.ToLower(id[:min(len(id), 200)]), "-")
	shared := func(name string) (n int) {
		for _, word := range words {
			if strings.Contains(strings.ToLower(name), word) {
				n += len(word)
			}
		}
		return n
	}
	slices.SortStableFunc(names, func(a, b string) int { return shared(b) - shared(a) })
	return names[:min(len(names), 3)]
}

// isPartOfFolder reports whether path is one file of a SPEC that has several.
func isPartOfFolder(path string) bool {
	folder, name := filepath.Dir(path), strings.ToLower(filepath.Base(path))
	core := []string{"spec.md", "acceptance.md", "requirements.md", "bugfix.md", "proposal.md"}
	inHome := strings.HasSuffix(filepath.ToSlash(filepath.Dir(folder)), spec.Home)
	return (slices.Contains(core, name) || name == "plan.md" || name == "tasks.md") && (inHome || holds(folder, core...))
}

func holdsSpec(folder string) bool {
	return holds(folder, "spec.md", "plan.md", "acceptance.md", "tasks.md")
}

// isFeature reports whether path is a Spec Kit feature, such as specs/001-albums.
func isFeature(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(strings.TrimLeft(name, "0123456789"), "-") && name[0] != '-' && holds(path, "spec.md", "tasks.md")
}

// isPlan tells a plan from the files that the lead keeps beside one.
func isPlan(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".md"), ".markdown")
	return stem != name && !isDir(path) && !strings.HasSuffix("."+stem, ".progress") && !strings.HasSuffix(stem, ".checks") &&
		!strings.HasSuffix(stem, ".revisions")
}

func holds(folder string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := source.Find(filepath.Join(folder, name))
		return found && isDir(folder)
	})
}

// list returns the paths in a folder of the project, hidden ones aside.
func list(root, folder string) []string {
	// Most projects lack most homes.
	entries, _ := os.ReadDir(filepath.Join(root, folder))
	var paths []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(root, folder, entry.Name()))
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Beside returns the path of the SPEC whose progress file this is or would be, if that SPEC exists.
func Beside(progress string) (path string, ok bool) {
	folder := filepath.Dir(progress)
	stem, besidePlan := strings.CutSuffix(progress, ".progress.md")
	for _, path := range list(folder, "") {
		switch {
		case !isPlan(path):
		case !besidePlan:
			return folder, true
		case strings.TrimSuffix(path, filepath.Ext(path)) == stem:
			return path, true
		}
	}
	return "", false
}

// Again reads a SPEC as it now is on disk. It keeps the id under which the SPEC is run.
func Again(s *spec.Spec) (*spec.Spec, error) {
	again, err := At(s.Root, s.Path)
	if err == nil {
		again.ID = s.ID
	}
	return again, err
}
