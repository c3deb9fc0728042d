package site

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"lead/internal/site/deps"
)

// The folders of the tool cache. What an agent can write, no check reads.
const (
	authorCache = "author"
	readerCache = "reader"
	// installCache is written by the install steps of checks, and by no check.
	installCache = "install"
	// checkCache holds only Go's build cache, without which each check would compile
	// the standard library. Every other cache of a check starts empty.
	checkCache = "check"
)

// caches is where the tools of one command keep what they build and download.
type caches struct {
	env            []string
	write, discard []string
}

func (h *host) makeCaches() error {
	for _, name := range []string{authorCache, readerCache, installCache, checkCache} {
		if err := os.MkdirAll(filepath.Join(h.tools, name), 0o700); err != nil {
			return err
		}
	}
	return nil
}

// workCaches are the caches of agents, checks and services.
func (s *Site) workCaches() caches {
	tools := s.sites.host().tools
	switch s.use {
	case Write:
		return s.withModules(cachesIn(filepath.Join(tools, authorCache)))
	case Read:
		return s.withModules(cachesIn(filepath.Join(tools, readerCache)))
	case Check:
	}
	own, installed := filepath.Join(tools, checkCache), filepath.Join(tools, installCache)
	c := caches{write: []string{own}, env: []string{"GOCACHE=" + filepath.Join(own, "go-build")}}
	if s.installsWith(deps.Cargo) {
		c.env = append(c.env, "CARGO_HOME="+filepath.Join(installed, "cargo"))
	}
	if s.installsWith(deps.PNPM, deps.Yarn, deps.UV, deps.Setup) {
		c.env = append(c.env, storesIn(installed)...)
	}
	if len(c.env) > 1 {
		c.discard = []string{installed}
	}
	return s.withModules(c)
}

// installCaches are the caches of an install step.
func (s *Site) installCaches() caches {
	if s.use == Write {
		return s.workCaches()
	}
	return s.withModules(cachesIn(filepath.Join(s.sites.host().tools, installCache)))
}

func cachesIn(dir string) caches {
	return caches{write: []string{dir}, env: append(storesIn(dir),
		"XDG_CACHE_HOME="+dir,
		"GOCACHE="+filepath.Join(dir, "go-build"),
		"GOMODCACHE="+filepath.Join(dir, "go-mod"),
		"CARGO_HOME="+filepath.Join(dir, "cargo"),
		"npm_config_cache="+filepath.Join(dir, "npm"),
		"PIP_CACHE_DIR="+filepath.Join(dir, "pip"),
	)}
}

// storesIn names the folders that installed dependencies go on pointing to.
func storesIn(dir string) []string {
	env := []string{
		"npm_config_store_dir=" + filepath.Join(dir, "pnpm"),
		"pnpm_config_store_dir=" + filepath.Join(dir, "pnpm"),
		"YARN_GLOBAL_FOLDER=" + filepath.Join(dir, "yarn-berry"),
		"COREPACK_HOME=" + filepath.Join(dir, "corepack"),
	}
	if os.Getenv("UV_PYTHON_INSTALL_DIR") == "" && !exists(os.ExpandEnv("$HOME/.local/share/uv/python")) {
		env = append(env, "UV_PYTHON_INSTALL_DIR="+filepath.Join(dir, "uv-python"))
	}
	return env
}

// withModules adds the user's Go module cache, which the install step has filled.
// Where it would be read-only an author keeps a cache of its own, so that go get
// works, unless the modules can be had only with the user's credentials.
func (s *Site) withModules(c caches) caches {
	goEnv := s.sites.host().goEnv
	ownCache := s.use == Write && !s.sites.box.Guarantees().Discard && !goEnv.private && s.sites.cfg.Sandbox.Network
	if s.installsWith(deps.Go) && !ownCache {
		c.env = append(c.env, "GOMODCACHE="+goEnv.modules)
		c.discard = append(c.discard, goEnv.modules)
	}
	return c
}

func (s *Site) installsWith(tools ...deps.Tool) bool {
	return slices.ContainsFunc(s.steps, func(step deps.Step) bool { return slices.Contains(tools, step.Tool) })
}

// goEnv is what "go env" would say, read without starting it.
type goEnv struct {
	// file holds what "go env -w" wrote. homeName is its place in a private home.
	file, homeName string
	modules, sumdb string
	// private is set when some modules do not come from a public proxy.
	private bool
}

func readGoEnv(home string) goEnv {
	g := goEnv{homeName: ".config/go/env"}
	if runtime.GOOS == "darwin" {
		g.homeName = "Library/Application Support/go/env"
	}
	config, _ := os.UserConfigDir()
	g.file = cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env"))
	written, _ := os.ReadFile(g.file)
	get := func(name string) string {
		_, rest, _ := strings.Cut("\n"+string(written), "\n"+name+"=")
		value, _, _ := strings.Cut(rest, "\n")
		return cmp.Or(os.Getenv(name), value)
	}
	goPath, _, _ := strings.Cut(cmp.Or(get("GOPATH"), filepath.Join(home, "go")), ":")
	g.modules = cmp.Or(get("GOMODCACHE"), filepath.Join(goPath, "pkg", "mod"))
	g.sumdb = filepath.Join(goPath, "pkg", "sumdb")
	g.private = get("GOPRIVATE")+get("GONOPROXY") != "" || get("GOPROXY") == "off" || strings.Contains(get("GOPROXY"), "@")
	return g
}
