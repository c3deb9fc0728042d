package site

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/config"
	"lead/internal/disk"
	"lead/internal/sandbox"
	"lead/internal/site/secret"
	"lead/internal/site/toolchain"
	"lead/internal/worktree"
)

// ToolCacheVariable names the folder for build and download caches. By default
// it lies beside the worktrees, and all of a user's repositories share it.
const ToolCacheVariable = "LEAD_TOOL_CACHE"

// ReadVariable adds to sandbox.read the paths that belong to one machine and not
// in the project's settings. They are separated as in PATH.
const ReadVariable = "LEAD_SANDBOX_READ"

// macDataVolume is a second way to all of the user's files on macOS, within a system folder.
const macDataVolume = "/System/Volumes/Data"

// host is what all sites take from the user's machine and settings.
type host struct {
	home string
	// env is what passes of the environment; withheld names the variables that do not.
	env, withheld []string
	path          []string
	// closed are the folders that hold the user's files. Beneath them, shared is
	// what the system and the lead provide, and toolchains what the user installed.
	closed, shared, toolchains []string
	// credentials stay hidden also in a folder that is open.
	credentials []string
	// read and write are what lead.yaml allows.
	read, write []string
	// tools holds the caches, and scratch each site's home and temporary folder.
	tools, scratch string
	goEnv          goEnv
	cargoConfig    string
	homeFiles      []homeFile
	// downloads is the cache that the checks of this repository install from. Only
	// installs on the user's own commits write it.
	downloads string
	// editableDirs and editableFinders tell where the user's Python environments import from.
	editableDirs    []string
	editableFinders string
}

func newHost(pool *worktree.Pool, cfg config.Config, redactor *secret.Redactor) *host {
	repo := pool.Repo()
	h := &host{home: filepath.Clean(cmp.Or(os.Getenv("HOME"), "/nonexistent")), scratch: scratchRoot()}
	h.tools = toolsDir(repo)
	h.env, h.withheld = secret.Scrub(slices.DeleteFunc(os.Environ(), pointsAtUsersFolders), cfg.Sandbox.Env)
	// A relative entry would find programs in the worktree.
	h.path = slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	h.editableDirs, h.editableFinders = findEditableInstalls(h.path, h.home)
	h.downloads = filepath.Join(repo.CacheDir, "downloads", "shared")
	h.read, h.write = h.resolve(repo.Root, cfg.Sandbox.Read), h.resolve(repo.Root, cfg.Sandbox.Write)
	h.read = append(h.read, h.resolve(repo.Root, slices.DeleteFunc(filepath.SplitList(os.Getenv(ReadVariable)), func(name string) bool { return name == "" }))...)
	h.goEnv, h.cargoConfig = readGoEnv(h.home), findCargoConfig(h.home, pool.Dir())

	usual := slices.Concat(secret.Files(h.home, os.Getenv), secret.ProjectFiles(repo.Top), secret.ProjectFiles(repo.Root), []string{h.npmrc()})
	for _, path := range usual {
		if h.allows(path, repo.Top) {
			learnFiles(redactor, path)
		} else {
			h.credentials = append(h.credentials, path)
		}
	}

	h.copySettingsWithLogins(cfg.Sandbox.Env, repo.Top)
	h.homeFiles = h.planHome()
	h.closed = slices.DeleteFunc([]string{"/", macDataVolume, h.home, repo.CommonDir, os.Getenv("XDG_RUNTIME_DIR")}, func(dir string) bool { return !filepath.IsAbs(dir) || h.names(dir) })
	h.shared = slices.Concat(toolchain.System(), objectFolders(repo.ObjectsDir()), []string{repo.CacheDir, h.tools})
	h.toolchains = h.findToolchains()
	return h
}

// findToolchains returns what the programs on PATH need, and what their settings name.
func (h *host) findToolchains() []string {
	finder := toolchain.NewFinder(h.home)
	for _, dir := range h.path {
		finder.AddSearchPath(dir)
	}
	for _, entry := range h.env {
		name, value, _ := strings.Cut(entry, "=")
		if secret.IsToolSetting(name) {
			finder.AddSetting(value)
		} else if strings.HasSuffix(name, "_HOME") || strings.HasSuffix(name, "ROOT") {
			finder.AddPrefix(value)
		}
	}
	for _, file := range h.homeFiles {
		finder.AddSettingsFile(file.content)
	}
	finder.AddPythonSources(h.editableDirs, h.editableFinders)
	if h.cargoConfig == "" {
		// Cargo may find its settings by walking up from the worktree.
		finder.AddFile(filepath.Join(h.home, ".cargo", "config.toml"))
	}
	return append(finder.Paths(), h.linked()...)
}

// objectFolders returns a folder of git objects, and those that it borrows from.
func objectFolders(objects string) []string {
	dirs := []string{objects}
	for i := 0; i < len(dirs); i++ {
		alternates, _ := os.ReadFile(filepath.Join(dirs[i], "info", "alternates"))
		for line := range strings.Lines(string(alternates)) {
			dir := strings.TrimSpace(line)
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(dirs[i], dir)
			}
			if dir = disk.RealPath(dir); filepath.Base(dir) == "objects" && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// names reports whether the settings open this very folder.
func (h *host) names(dir string) bool {
	return slices.ContainsFunc(slices.Concat(h.read, h.write), func(allowed string) bool { return disk.RealPath(allowed) == disk.RealPath(dir) })
}

// resolve reads the paths of lead.yaml: absolute, from the home folder or from the project's root.
func (h *host) resolve(root string, names []string) []string {
	var paths []string
	for _, name := range names {
		if name = os.ExpandEnv(name); name == "~" || strings.HasPrefix(name, "~/") {
			name = h.home + name[1:]
		}
		if !filepath.IsAbs(name) {
			name = filepath.Join(root, name)
		}
		paths = append(paths, filepath.Clean(name))
	}
	return paths
}

// allows reports whether the settings open a credential. Naming the whole home
// folder does not, nor does naming a folder above the checkout.
func (h *host) allows(path, checkout string) bool {
	return slices.ContainsFunc(slices.Concat(h.read, h.write), func(allowed string) bool {
		return sandbox.Within(path, allowed) && !sandbox.Within(h.home, allowed) && !sandbox.Within(filepath.Dir(checkout), allowed)
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
