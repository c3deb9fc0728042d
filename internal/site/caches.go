package site

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"lead/internal/sandbox"
	"lead/internal/sandbox/gocache"
	"lead/internal/site/deps"
	"lead/internal/wait"
)

// The folders of the tool cache. What an agent can write, no check reads.
const (
	authorCache = "author"
	readerCache = "reader"
	// compiledCache holds Go's build cache for checks, which they can only read.
	compiledCache = "compiled"
)

// caches is where the tools of one command keep what they build and download.
type caches struct {
	env            []string
	write, discard []string
}

func (h *host) makeCaches() error {
	return errors.Join(os.MkdirAll(filepath.Join(h.tools, compiledCache), 0o700),
		h.makeCache(filepath.Join(h.tools, authorCache)), h.makeCache(filepath.Join(h.tools, readerCache)), h.makeCache(h.downloads),
		h.makeCache(filepath.Join(h.tools, examinerCache)))
}

func (h *host) makeCache(dir string) error {
	cargoHome := filepath.Join(dir, "cargo")
	if err := os.MkdirAll(cargoHome, 0o700); err != nil {
		return err
	}
	if h.cargoConfig != "" {
		// It fails when the link is there already.
		_ = os.Symlink(h.cargoConfig, filepath.Join(cargoHome, "config.toml"))
	}
	return nil
}

// findCargoConfig returns the user's Cargo settings, unless Cargo finds them by
// itself in a folder above the worktrees.
func findCargoConfig(home, worktrees string) string {
	dir := cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo"))
	file := filepath.Join(dir, "config.toml")
	if !exists(file) || (filepath.Base(dir) == ".cargo" && sandbox.Within(worktrees, filepath.Dir(dir))) {
		return ""
	}
	return file
}

// workCaches are the caches of agents, checks and services.
func (s *Site) workCaches() caches {
	host := s.sites.host()
	switch s.use {
	case Write:
		return s.withModules(s.cachesIn(filepath.Join(host.tools, s.writerCache())))
	case Read:
		return s.withModules(s.cachesIn(filepath.Join(host.tools, readerCache)))
	case Check:
	}
	// A check writes no cache that outlasts its site.
	installed := s.downloads()
	c := caches{env: append(gocache.Env(s.sites.box.Program(), host.sharedGoCache(), s.privateGoCache()),
		"XDG_CACHE_HOME="+filepath.Join(s.Home, ".cache"))}
	if s.installsWith(deps.Cargo) {
		c.env = append(c.env, "CARGO_HOME="+filepath.Join(installed, "cargo"))
	}
	if s.installsWith(deps.NPM, deps.PNPM, deps.Yarn, deps.Bun, deps.UV, deps.Setup) {
		c.env = append(c.env, s.storesIn(installed)...)
	}
	c.env = append(c.env, s.javaCachesIn(s.Home)...)
	if s.installsWith(deps.Gradle) {
		c.env = append(c.env, "GRADLE_RO_DEP_CACHE="+filepath.Join(installed, "gradle", "caches"))
	}
	if slices.ContainsFunc(s.steps, func(step deps.Step) bool { return step.Tool != deps.Go && step.Tool != deps.Pip }) {
		c.discard = []string{installed}
	}
	return s.withModules(c)
}

// downloads is the cache that a check reads: that of the latest install on an
// author's commit, which began as a copy of the one before, or else the shared one.
func (s *Site) downloads() string {
	latest := deps.Install{Downloads: s.sites.host().downloads}
	for _, i := range s.installs {
		if i.RanOn != "" && i.At.After(latest.At) {
			latest = i
		}
	}
	return latest.Downloads
}

// seedAuthorCache gives authors what an install downloaded and their tools will
// look for, so that they need no install of their own.
func (s *Site) seedAuthorCache(ctx context.Context, downloads string) {
	defer wait.Announce(ctx, wait.Install, "copying downloads for the author")()
	for name := range strings.FieldsSeq("cargo/registry cargo/git maven gradle/wrapper gradle/caches/modules-2 yarn-berry corepack puppeteer cypress playwright") {
		// A tool downloads again what is lacking.
		_ = deps.CopyMissing(ctx, downloads, filepath.Join(s.sites.host().tools, s.writerCache()), name)
	}
}

func (s *Site) cachesIn(dir string) caches {
	return caches{write: []string{dir}, env: append(slices.Concat(s.storesIn(dir), s.javaCachesIn(dir)),
		"XDG_CACHE_HOME="+dir,
		"GOCACHE="+filepath.Join(dir, "go-build"),
		"GOMODCACHE="+filepath.Join(dir, "go-mod"),
		"CARGO_HOME="+filepath.Join(dir, "cargo"),
		"npm_config_cache="+filepath.Join(dir, "npm"),
		"BUN_INSTALL_CACHE_DIR="+filepath.Join(dir, "bun"),
		"PIP_CACHE_DIR="+filepath.Join(dir, "pip"),
	)}
}

// storesIn names the folders that installed dependencies go on pointing to.
func (s *Site) storesIn(dir string) []string {
	// Browsers and interpreters that the user has downloaded are used where they are.
	theirsOrOurs := func(variable, inHome, ours string) string {
		if theirs := filepath.Join(s.sites.host().home, inHome); exists(theirs) {
			return variable + "=" + cmp.Or(os.Getenv(variable), theirs)
		}
		return variable + "=" + cmp.Or(os.Getenv(variable), filepath.Join(dir, ours))
	}
	browsers := ".cache/ms-playwright"
	if runtime.GOOS == "darwin" {
		browsers = "Library/Caches/ms-playwright"
	}
	env := []string{
		"YARN_GLOBAL_FOLDER=" + filepath.Join(dir, "yarn-berry"),
		"COREPACK_HOME=" + filepath.Join(dir, "corepack"),
		"PUPPETEER_CACHE_DIR=" + filepath.Join(dir, "puppeteer"),
		"CYPRESS_CACHE_FOLDER=" + filepath.Join(dir, "cypress"),
		theirsOrOurs("PLAYWRIGHT_BROWSERS_PATH", browsers, "playwright"),
		theirsOrOurs("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", "uv-python"),
	}
	// npm prints a warning about each setting that it does not know.
	if s.installsWith(deps.PNPM) || strings.Contains(s.sites.cfg.Setup, "pnpm") {
		for _, prefix := range []string{"npm_config_", "pnpm_config_"} {
			// A hard link would let an edit in the tree reach the shared store.
			env = append(env, prefix+"store_dir="+filepath.Join(dir, "pnpm"), prefix+"package_import_method=clone-or-copy")
		}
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
