package site

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/disk"
	"lead/internal/sandbox"
	"lead/internal/sandbox/gocache"
	"lead/internal/site/deps"
	"lead/internal/text"
	"lead/internal/wait"
)

// A check's Go build cache has two layers. The private one goes with its site.
// The shared one is written only by precompile, which runs the compiler on a
// clean tree and never what it compiled.

// maxVariants bounds what precompile does for one commit.
const maxVariants = 6

func (s *Site) privateGoCache() string { return filepath.Join(s.Home, ".cache", "go-build") }

func (h *host) sharedGoCache() string { return filepath.Join(h.tools, compiledCache, "go-build") }

// precompile fills the shared layer with the commit's packages, built as earlier
// checks built them. It must run before any code of the project does, since that
// could change a file between the moment Go hashes it and the moment Go compiles it.
// What fails to compile is left for the check to meet.
func (s *Site) precompile(ctx context.Context) {
	if s.use != Check || len(s.goModules) == 0 || s.throwaway && exists(s.sites.host().sharedGoCache()) {
		return
	}
	variants := s.sites.goVariants()
	if len(variants) == 0 {
		variants = []gocache.Variant{""}
	}
	record, state := filepath.Join(s.Tree.Private, "precompiled"), s.Tree.Commit()
	if s.smallGoKey != "" {
		record, state = s.sites.smallGoRecord(), s.smallGoKey
	}
	lineOf := func(variant gocache.Variant) string { return state + " " + string(variant) + "\n" }
	var done []byte
	allDone := func() bool {
		if done, _ = os.ReadFile(record); !strings.HasPrefix(string(done), state) || !exists(s.sites.host().sharedGoCache()) {
			done = nil
		}
		variants = slices.DeleteFunc(variants, func(v gocache.Variant) bool { return strings.Contains(string(done), lineOf(v)) })
		return len(variants) == 0
	}
	if allDone() {
		return
	}
	// Two go commands on a cold cache would each compile the standard library.
	unlock, err := wait.LockAs(ctx, filepath.Join(s.sites.repo.CacheDir, "go-precompile.lock"), wait.Tests, "waiting for another worktree's Go build")
	if err != nil {
		return
	}
	defer unlock()
	if allDone() {
		return
	}
	defer wait.Announce(ctx, wait.Tests, "compiling the Go packages and their tests")()
	for _, variant := range variants {
		for _, module := range s.goModules {
			s.precompileModule(ctx, filepath.Join(s.Tree.Top, module), variant)
		}
		if done = append(done, lineOf(variant)...); ctx.Err() == nil {
			_ = disk.ReplaceFile(record, done) // Without it the work is only repeated.
		}
	}
}

// A check compiles this much source of its own sooner than precompile could start
// the go command, so for such a project only what it imports is worth sharing.
const (
	smallGoSource = 128 << 10
	// maxPrivateGoCache is more than such a project compiles to. A check that wrote more met a new import.
	maxPrivateGoCache = 12 << 20
)

func (s *Sites) smallGoRecord() string { return filepath.Join(s.repo.CacheDir, "go-precompiled") }

// smallGoKey names the dependencies of a small Go project. It is empty for any other.
func smallGoKey(project deps.Project) string {
	var size int64
	for _, file := range project.Files {
		if !strings.HasSuffix(file, ".go") {
			continue
		}
		if info, err := fs.Stat(project.FS, file); err == nil {
			size += info.Size()
		}
		if size > smallGoSource {
			return ""
		}
	}
	return project.Key(deps.Step{Tool: deps.Go, Dir: "."})
}

// noticeColdGoBuild has a small project precompiled again after a check had to compile much.
func (s *Site) noticeColdGoBuild() {
	var size int64
	_ = filepath.WalkDir(s.privateGoCache(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil && !entry.IsDir() {
				size += info.Size()
			}
		}
		return nil
	})
	if size > maxPrivateGoCache {
		_ = os.Remove(s.sites.smallGoRecord())
	}
}

const goPackageFields = "-json=ImportPath,Dir,ForTest,DepOnly,Incomplete,CgoFiles,SFiles,HFiles,Deps,SwigFiles,SwigCXXFiles"

// goPackage is part of what "go list -json" prints.
type goPackage struct {
	ImportPath, Dir, ForTest       string
	DepOnly, Incomplete            bool
	CgoFiles, SFiles, HFiles, Deps []string
	SwigFiles, SwigCXXFiles        []string
}

func (s *Site) precompileModule(ctx context.Context, dir string, variant gocache.Variant) {
	command, flags, env := variant.Settings()
	// Either of these could have the go command run a program that the project names.
	flags = append(flags, "-toolexec=", "-buildvcs=false")
	run := func(verb string, args ...string) string {
		return s.runCompiler(ctx, dir, env, slices.Concat([]string{"go", verb}, flags, args))
	}
	pattern := []string{"-test", "./..."}
	if command == gocache.Tool {
		pattern = []string{"tool"}
	}
	tested, built := s.cacheable(run("list", append([]string{"-e", "-deps", goPackageFields}, pattern...)...))
	switch {
	case len(tested) == 0:
	case command == gocache.Tool:
		built = append(built, tested...)
	case command == gocache.Vet:
		run("vet", tested...)
	default:
		// Only go test makes the results of vet that a later go test looks for.
		// With -V the linker prints its version and links nothing.
		run("test", append([]string{"-c", "-o", os.DevNull, "-ldflags=-V"}, tested...)...)
	}
	if len(built) > 0 {
		run("list", append([]string{"-e", "-export", "-f", "{{/**/}}"}, built...)...)
	}
}

// cacheable sorts the output of "go list" into the module's packages, whose tests
// are compiled too, and those that only a package which was passed over imports.
// It passes over all that depends on a package with inputs that Go does not hash.
func (s *Site) cacheable(listing string) (tested, built []string) {
	var packages []goPackage
	unhashed := map[string]bool{}
	for decoder := json.NewDecoder(strings.NewReader(listing)); ; {
		var p goPackage
		if decoder.Decode(&p) != nil {
			break
		}
		packages = append(packages, p)
		unhashed[p.ImportPath] = sandbox.Within(p.Dir, s.Tree.Top) && p.mayIncludeOtherFiles()
	}
	passedOver := map[string]bool{}
	for _, p := range packages {
		if p.Incomplete || unhashed[p.ImportPath] || slices.ContainsFunc(p.Deps, func(dep string) bool { return unhashed[dep] }) {
			// The main package of a test is named after the package that it tests.
			passedOver[p.ImportPath], passedOver[strings.TrimSuffix(p.ImportPath, ".test")] = true, true
		}
	}
	for _, p := range packages {
		switch name := p.ImportPath; {
		case passedOver[name] || p.ForTest != "" || strings.HasSuffix(name, ".test") || strings.HasPrefix(name, "-"):
		case !p.DepOnly:
			tested = append(tested, name)
		case len(passedOver) > 0:
			built = append(built, name)
		}
	}
	return tested, built
}

var (
	includeLine   = text.Pattern(`(?m)^.*\binclude\b.*"`)
	siblingHeader = text.Pattern(`^#include "\w+\.h"$`)
)

// mayIncludeOtherFiles reports whether the package's C or assembly can include a
// file from another folder. Go would not compile it again when that file changes.
func (p goPackage) mayIncludeOtherFiles() bool {
	if len(p.CgoFiles)+len(p.SwigFiles)+len(p.SwigCXXFiles) > 0 {
		return true
	}
	return slices.ContainsFunc(slices.Concat(p.SFiles, p.HFiles), func(name string) bool {
		source, _ := os.ReadFile(filepath.Join(p.Dir, name))
		return slices.ContainsFunc(includeLine().FindAll(source, -1), func(line []byte) bool { return !siblingHeader().Match(line) })
	})
}

// runCompiler runs a go command that can write the shared layer and not the tree.
// It has a home folder of its own, and nothing of the project's on its PATH.
func (s *Site) runCompiler(ctx context.Context, dir string, env, args []string) (stdout string) {
	isolated, remove, err := s.withOwnFolders(dir)
	if err != nil {
		return ""
	}
	defer remove()
	host := s.sites.host()
	shared := filepath.Dir(host.sharedGoCache())
	c := s.withModules(caches{write: []string{shared}, env: []string{"GOCACHE=" + host.sharedGoCache()}})
	policy := isolated.policy(Command{}, c)
	policy.Read, policy.Write = append(policy.Read, s.Tree.Top), []string{isolated.Temp, isolated.Home, shared}
	trusted := slices.DeleteFunc(slices.Clone(s.checkout.path), s.owns)

	var out strings.Builder
	_, _ = s.sites.box.Run(ctx, sandbox.Command{
		Args: args, Dir: dir, Stdout: &out, Policy: policy,
		Env: slices.Concat(isolated.environment(nil), c.env, env, []string{"PATH=" + strings.Join(trusted, ":")}),
	})
	return out.String()
}

func (s *Sites) goVariantsFile() string { return filepath.Join(s.repo.CacheDir, "go-variants") }

// goVariants returns how the checks of this repository have built Go code, the latest first.
func (s *Sites) goVariants() (variants []gocache.Variant) {
	data, _ := os.ReadFile(s.goVariantsFile())
	for line := range strings.Lines(string(data)) {
		variants = append(variants, gocache.ParseVariant(line))
	}
	return variants
}

// rememberGoVariants notes how the go commands of this site built, for later precompiles.
func (s *Site) rememberGoVariants() error {
	used := gocache.Used(s.privateGoCache())
	if s.use != Check || len(used) == 0 {
		return nil
	}
	s.noticeColdGoBuild()
	var lines []string
	for _, variant := range append(used, s.sites.goVariants()...) {
		if line := string(variant) + "\n"; !slices.Contains(lines, line) && len(lines) < maxVariants {
			lines = append(lines, line)
		}
	}
	return disk.ReplaceFile(s.sites.goVariantsFile(), []byte(strings.Join(lines, "")))
}
