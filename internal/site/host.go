package site

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/config"
	"lead/internal/git"
	"lead/internal/sandbox"
	"lead/internal/site/secret"
)

// ToolCacheVariable names the folder for build and download caches. By default
// it lies beside the worktrees, and all of a user's repositories share it.
const ToolCacheVariable = "LEAD_TOOL_CACHE"

// host is what all sites take from the user's machine and settings.
type host struct {
	home string
	// env is what passes of the environment; withheld names the credentials that do not.
	env, withheld []string
	path          []string
	// credentials are hidden. protected is read-only wherever it lies.
	credentials, protected []string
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

func newHost(repo *git.Repo, cfg config.Config, redactor *secret.Redactor) *host {
	h := &host{home: filepath.Clean(cmp.Or(os.Getenv("HOME"), "/nonexistent")), scratch: scratchRoot()}
	h.tools, _ = filepath.Abs(cmp.Or(os.Getenv(ToolCacheVariable), filepath.Join(filepath.Dir(repo.CacheDir), "tools")))
	h.env, h.withheld = secret.Scrub(slices.DeleteFunc(os.Environ(), pointsAtUsersFolders), cfg.Sandbox.Env)
	// A relative entry would find programs in the worktree.
	h.path = slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	h.editableDirs, h.editableFinders = findEditableInstalls(h.path, h.home)
	h.downloads = filepath.Join(repo.CacheDir, "downloads", "shared")
	h.read, h.write = h.resolve(repo.Root, cfg.Sandbox.Read), h.resolve(repo.Root, cfg.Sandbox.Write)
	h.goEnv, h.cargoConfig = readGoEnv(h.home), findCargoConfig(h.home, repo.CacheDir)

	usual := slices.Concat(secret.Files(h.home, os.Getenv), secret.ProjectFiles(repo.Top), secret.ProjectFiles(repo.Root), []string{h.npmrc()})
	for _, path := range usual {
		if h.allows(path) {
			learnFiles(redactor, path)
		} else {
			h.credentials = append(h.credentials, path)
		}
	}

	lines := append(slices.Clone(h.env), cfg.Agent.Command, cfg.Notify)
	for _, agent := range cfg.Roles {
		lines = append(lines, agent.Command)
	}
	h.protected = slices.Concat([]string{h.home, repo.Top, repo.CommonDir, repo.CacheDir, h.tools}, namedInTemp(lines))
	h.homeFiles = h.planHome()
	return h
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

// allows reports whether lead.yaml opens a path that is hidden by default.
// Naming the whole home folder does not.
func (h *host) allows(path string) bool {
	return slices.ContainsFunc(slices.Concat(h.read, h.write), func(allowed string) bool {
		return sandbox.Within(path, allowed) && !sandbox.Within(h.home, allowed)
	})
}

// namedInTemp returns the paths in /tmp that shell lines or variables name, such
// as an agent's script. The policy lists them, which keeps them in view and unchanged.
func namedInTemp(lines []string) []string {
	var paths []string
	for _, line := range lines {
		if !strings.Contains(line, "/tmp/") {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>=:,'\"", r) }) {
			if strings.HasPrefix(word, "/tmp/") {
				entry, _, _ := strings.Cut(strings.TrimPrefix(word, "/tmp/"), "/")
				paths = append(paths, "/tmp/"+entry)
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return filepath.Clean(path) == "/tmp" })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
