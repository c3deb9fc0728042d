package worktree

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"lead/internal/disk"
	"lead/internal/git"
	"lead/internal/text"
)

// ignoreRule is a line of an ignore file.
type ignoreRule struct{ file, line, pattern string }

// matchingRules returns, by path, the rule that has g ignore each of the candidates that it does.
func matchingRules(ctx context.Context, g git.Command, candidates []found) (map[string]ignoreRule, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	names := make([]string, len(candidates))
	for i, f := range candidates {
		// Without the prefix, a name that starts with a colon is pathspec magic.
		names[i] = "./" + f.path
	}
	fields, err := g.InputList(names).List(ctx, "check-ignore", "--no-index", "--verbose", "-z", "--stdin")
	if err != nil && !git.AnsweredNo(err) {
		return nil, err
	}
	rules := map[string]ignoreRule{}
	for match := range slices.Chunk(fields, 4) {
		if !strings.HasPrefix(match[2], "!") {
			rules[strings.TrimPrefix(match[3], "./")] = ignoreRule{match[0], match[1], match[2]}
		}
	}
	return rules, nil
}

// withoutIgnored drops what the repository's own rules ignore: its .gitignore files and info/exclude.
func (w *work) withoutIgnored(ctx context.Context, candidates []found) ([]found, error) {
	rules, err := matchingRules(ctx, w.repo.User().At(w.top).Set("core.excludesFile="+os.DevNull), candidates)
	return slices.DeleteFunc(candidates, func(f found) bool {
		rule, ignored := rules[f.path]
		if ignored && !isBuildOutput(w.top, f) && w.holdsWork(f) {
			if filepath.IsAbs(rule.file) {
				rule.file = ".git/info/exclude"
			}
			w.leaveOut(f.path, fmt.Sprintf("ignored by `%s` in %s:%s", text.Line(rule.pattern, 80), rule.file, rule.line))
		}
		return ignored
	}), err
}

// holdsWork reports whether f is a file, or a folder with any file that no tool made.
func (w *work) holdsWork(f found) bool {
	if !f.is(unix.S_IFDIR) {
		return true
	}
	var inside []found
	err := eachIn(w.top, f, func(f found, _ *unix.Stat_t) { inside = append(inside, f) })
	return err != nil || slices.ContainsFunc(inside, func(f found) bool { return !w.isNoWork(f) && !isBuildOutput(w.top, f) && w.holdsWork(f) })
}

// withoutPersonal drops the files that the user's global ignore file matches,
// apart from source. That file was written for every repository, so its `lib/`
// or `*.sql` says nothing about this one, while its `.env` or `*.pem` does.
func (w *work) withoutPersonal(ctx context.Context, m manifest, files []found) ([]found, error) {
	rules, err := matchingRules(ctx, w.repo.User().At(w.top), files)
	if len(rules) == 0 {
		return files, err
	}
	// For a file in an ignored folder git names only the folder's rule, so its bare name is asked about too.
	var bareNames []found
	for name := range rules {
		bareNames = append(bareNames, found{path: path.Base(name)})
	}
	ownRules, err := matchingRules(ctx, w.repo.User().At(w.top), bareNames)
	if err != nil {
		return nil, err
	}
	kinds := map[string]bool{}
	for _, e := range m {
		kinds[path.Ext(e.path)] = true
	}
	return slices.DeleteFunc(files, func(f found) bool {
		rule, ignored := rules[f.path]
		if !ignored {
			return false
		}
		if own := ownRules[path.Base(f.path)]; own.singlesOut(f.path) && own.file == rule.file {
			rule = own
		}
		hidden := false
		for name := f.path; name != "" && !m.holdsFolder(name); name = disk.Parent(name) {
			part := found{name, unix.S_IFDIR}
			if name == f.path {
				part = f
			}
			if isBuildOutput(w.top, part) {
				return true
			}
			hidden = hidden || strings.HasPrefix(path.Base(name), ".")
		}
		ext := path.Ext(f.path)
		if !hidden && (isSourceExtension(ext) || ext != "" && kinds[ext] && !rule.singlesOut(f.path)) {
			return false
		}
		w.leaveOut(f.path, fmt.Sprintf("ignored by `%s` in your global ignore file", text.Line(rule.pattern, 80)))
		return true
	}), nil
}

// singlesOut reports whether the rule is about the file's own name, as
// `secrets.json` is, and not about its folder or its whole kind.
func (r ignoreRule) singlesOut(name string) bool {
	last := path.Base(r.pattern)
	matched, _ := path.Match(last, path.Base(name))
	return matched && !strings.HasSuffix(r.pattern, "/") && strings.Trim(strings.TrimSuffix(last, path.Ext(name)), "*") != ""
}

// isSourceExtension reports whether files of a kind are programs, even in a project that has none of them yet.
func isSourceExtension(ext string) bool {
	return slices.Contains(strings.Fields(`.c .cc .cjs .clj .cpp .cs .css .dart .erl .ex .exs .go .h .hpp .hs .html .java .js .jsx .kt .kts .lua
		.m .mjs .ml .php .pl .proto .py .pyi .r .rb .rs .scala .scss .sh .sql .svelte .swift .tf .ts .tsx .vue .zig`), strings.ToLower(ext))
}

// isBuildOutput reports whether an ignored file or folder is what a build or a test run makes.
func isBuildOutput(top string, f found) bool {
	base := path.Base(f.path)
	if f.is(unix.S_IFDIR) {
		return slices.ContainsFunc(manifestsThatBuild(base), func(manifest string) bool {
			return disk.Exists(filepath.Join(top, disk.Parent(f.path), manifest))
		})
	}
	switch path.Ext(base) {
	case ".o", ".class", ".log", ".out", ".tsbuildinfo", ".swp":
		return true
	}
	return f.is(unix.S_IFREG) && f.mode&0o100 != 0 && isBinary(filepath.Join(top, f.path))
}

// manifestsThatBuild returns the files whose tool, by default, writes to a folder of this name beside them.
func manifestsThatBuild(folder string) []string {
	python := []string{"pyproject.toml", "setup.py"}
	switch folder {
	case "target":
		return []string{"Cargo.toml", "pom.xml", "build.sbt", "project.clj"}
	case "build", ".gradle":
		return append(python, "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts", "CMakeLists.txt", "pubspec.yaml")
	case "dist", "htmlcov":
		return append(python, "package.json")
	case "coverage", "test-results", "playwright-report", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".cache":
		return []string{"package.json"}
	case "_build", ".build":
		return []string{"mix.exs", "dune-project", "Package.swift"}
	}
	return nil
}

// isBinary applies git's test: a NUL among the first 8000 bytes.
func isBinary(file string) bool {
	content, err := os.Open(file)
	if err != nil {
		return false
	}
	defer content.Close()
	start, _ := io.ReadAll(io.LimitReader(content, 8000))
	return slices.Contains(start, 0)
}
