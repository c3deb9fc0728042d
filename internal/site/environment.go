package site

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"lead/internal/sandbox"
	"lead/internal/site/secret"
)

// pointsAtUsersFolders reports whether a variable would send a tool to the user's
// repository, or to a folder of theirs that cannot be written from a site.
func pointsAtUsersFolders(entry string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
	switch name {
	case "OLDPWD", "PWD", "_", "HOME", "PATH", "PORT", "TMPPREFIX", ToolCacheVariable, ReadVariable,
		"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
		"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR", "TMP", "TEMP", "TMPDIR",
		"GOCACHE", "GOCACHEPROG", "GOMODCACHE", "GOPATH", "GOBIN", "GOTMPDIR",
		"CARGO_HOME", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR",
		"NPM_CONFIG_CACHE", "NPM_CONFIG_USERCONFIG", "NPM_CONFIG_STORE_DIR", "YARN_CACHE_FOLDER", "PNPM_HOME",
		"PIP_CACHE_DIR", "UV_CACHE_DIR", "UV_PROJECT_ENVIRONMENT", "PYTHONPYCACHEPREFIX":
		return true
	}
	return false
}

// environment is the scrubbed environment, turned towards this site.
func (s *Site) environment(firstOnPath []string) []string {
	host := s.sites.host()
	path := slices.Clone(firstOnPath)
	for _, venv := range s.venvs {
		path = append(path, filepath.Join(venv, "bin"))
	}
	var defaults []string
	if s.use == Check {
		defaults = s.checkDefaults
	}
	env := append(slices.Concat(defaults, host.env),
		"PATH="+strings.Join(append(path, s.checkout.path...), ":"),
		"HOME="+s.Home,
		"TMPDIR="+s.Temp,
		// Where zsh keeps here-documents. It does not look at TMPDIR.
		"TMPPREFIX="+filepath.Join(s.Temp, "zsh"),
		"PWD="+s.Dir,
		"PORT="+strconv.Itoa(s.lease.port),
		"GOPATH="+filepath.Join(s.Home, "go"),
		"npm_config_update_notifier=false",
		// A hard link would let an edit in the tree reach the shared cache.
		"UV_LINK_MODE=copy",
	)
	if len(s.venvs) > 0 {
		env = append(env, "VIRTUAL_ENV="+s.venvs[0])
	}
	for _, name := range []string{"PYTHONPATH", "NODE_PATH", "GOWORK"} {
		entries := s.intoTree(os.Getenv(name))
		if name == "PYTHONPATH" {
			entries = append(entries, s.checkout.pythonPath...)
		}
		if len(entries) > 0 {
			env = append(env, name+"="+strings.Join(entries, ":"))
		}
	}
	return env
}

// ShowsPort reports whether output has the value of $PORT, other than in the paths that are named after it.
func (s *Site) ShowsPort(output []byte) bool {
	port := strconv.Itoa(s.lease.port)
	return bytes.Count(output, []byte(port)) > bytes.Count(output, []byte("/"+port))
}

// Withheld returns those of the named variables that a site does not pass by itself,
// apart from the plain credentials, which only sandbox.env passes.
func (s *Site) Withheld(names []string) (env []string) {
	for _, name := range s.sites.host().withheld {
		if value := os.Getenv(name); slices.Contains(names, name) && !secret.IsCredential(name, value) {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// intoTree moves the entries of a search path from the user's checkout to the
// worktree, so that the code under test is the commit's.
func (s *Site) intoTree(searchPath string) []string {
	entries := filepath.SplitList(searchPath)
	for i, entry := range entries {
		if top := s.sites.repo.Top; sandbox.Within(entry, top) {
			entries[i] = s.Tree.Top + entry[len(top):]
		}
	}
	return entries
}
