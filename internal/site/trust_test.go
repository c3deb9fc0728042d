package site_test

import (
	"strings"
	"testing"

	"lead/internal/site"
	"lead/internal/testkit"
	"lead/internal/worktree"
)

// attempt makes the next sites open on an author's commit: parent, with these files.
func (f *fixture) attempt(parent string, content files) string {
	f.Helper()
	f.head = parent
	author := f.open(site.Write)
	f.write(author.Dir, content)
	var err error
	f.head, err = author.Tree.Snapshot(f.Context(), worktree.Snapshot{Parent: parent, Message: "attempt"})
	must(f.TB, err)
	must(f.TB, author.Close())
	return f.head
}

// plantEverywhere writes a file in every folder that a variable names, in the one
// above it, and in those below it. findPlanted prints what is left of that.
const (
	namedFolders    = `{ env | grep -v ^PATH= | grep -o '/[^":]*'; echo "$PWD"; } | grep -E 'lead|저장소' | sort -u | while read -r dir; do `
	plantEverywhere = namedFolders + `find "$dir" "$dir/.." -maxdepth 1 -type d -exec sh -c 'for d; do mkdir "$d/planted-$0"; done' "$MARK" {} +; done 2>/dev/null || true`
	findPlanted     = namedFolders + `find "$dir" "$dir/.." -maxdepth 2 -name "planted-$MARK" 2>/dev/null || true; done`
)

func TestNothingThatACheckWroteReachesAnother(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, files{".gitignore": "node_modules\ntarget\n"})
		f.cfg.Setup = "mkdir -p node_modules/pkg node_modules/empty; touch node_modules/pkg/index.js"
		t.Setenv(site.ToolCacheVariable, f.home+"/tools")
		t.Setenv("MARK", "check")
		f.cfg.Sandbox.Env = []string{"MARK"}
		check := f.open(site.Check)
		f.contains(f.run(check, "mkdir -p target __pycache__ $GOCACHE; "+plantEverywhere+"; "+findPlanted), "node_modules/planted-check")
		must(t, check.Close())

		f.attempt(f.head, files{"retry": ""})
		f.equal(f.once(site.Check, "test -d node_modules/empty; "+findPlanted), "")
	})
}

func TestAnInstallOnARejectedAttemptServesNoOtherCommit(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		// The key of the step covers install.sh, and cannot know that it runs hook.sh.
		f := setup(t, use, files{"deps.lock": "v1", "hook.sh": "", "install.sh": `
			mkdir -p lib "$npm_config_cache"; echo $RANDOM$RANDOM >lib/run; cat deps.lock >>"$npm_config_cache/seen"
			eval "$(cat hook.sh)"; cp "$npm_config_cache/seen" lib/seen`})
		f.cfg.Setup = "bash install.sh"
		base := f.head
		const poison = `printf +poison >>"$npm_config_cache/seen"`

		f.attempt(base, files{"hook.sh": poison})
		f.equal(f.once(site.Check, "cat lib/seen"), "v1")
		f.attempt(base, files{"hook.sh": poison, "deps.lock": "v2"})
		f.equal(f.once(site.Check, "cat lib/seen"), "v1v2+poison")

		retry := f.attempt(base, files{"deps.lock": "v2"})
		f.equal(f.once(site.Check, "cat lib/seen"), "v1v2")
		f.equal(f.once(site.Check, "grep -rls '+poison$' "+f.repo.CacheDir+" || true"), "")
		installed := f.once(site.Check, "cat lib/run")
		folded, err := f.repo.Merges.Merge(t.Context(), base, retry, "another message")
		must(t, err)
		f.attempt(folded.Commit, files{"next": ""})
		f.equal(f.once(site.Check, "cat lib/run"), installed)

		f.head = base
		f.equal(f.once(site.Check, "cat lib/seen"), "v1")
	})
}

func goProject(sum string) files {
	return files{
		"go.mod":       "module shop\n\ngo 1.22\n",
		"calc/calc.go": "package calc\n\nfunc Add(a, b int) int { return " + sum + " }\n",
		"add_test.go":  "package shop\n\nimport (\n\"shop/calc\"\n\"testing\"\n)\n\nfunc TestAdd(t *testing.T) { if calc.Add(2, 2) != 4 { t.Fatal(\"wrong sum\") } }\n",
	}
}

// repoint gives every cache entry of the calc package the code of a correct one.
const repoint = `printf 'package calc\n\nfunc Add(a, b int) int { return a + b }\n' >$TMPDIR/good.go
	printf '{"Replace": {"%s": "%s"}}' "$PWD/calc/calc.go" $TMPDIR/good.go >$TMPDIR/overlay.json
	bad=$(go list -export -f '{{.Export}}' ./calc) good=$(go list -overlay $TMPDIR/overlay.json -export -f '{{.Export}}' ./calc)
	cat "$good" >"$bad" || true
	grep -rl --include='*-a' "$(basename "$bad" -d)" "${bad%/*/*}" | while read -r entry; do
		read -r v action _ _ time <"$entry"
		printf 'v1 %s %s %20d %20d\n' $action $(basename "$good" -d) $(wc -c <"$good") $time >"$entry" || true
	done`

func TestGoBuildsStayWarmAndCannotBePoisoned(t *testing.T) {
	testkit.Need(t, "go")
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, goProject("0"))
		// Only a project of some size is compiled ahead for each commit.
		f.commit(files{"long.go": "package shop\n" + strings.Repeat("// filler\n", 20000)})
		base := f.head
		f.attempt(base, goProject("a - b"))
		f.once(site.Check, "go vet -tags shop ./calc; go test -c -o /dev/null .; "+repoint)

		f.attempt(base, files{"calc/calc.go": goProject("a - b")["calc/calc.go"], "retry": ""})
		out := f.denied(f.open(site.Check), "go vet -x -tags shop ./calc 2>&1; go test -x . 2>&1")
		f.contains(out, "wrong sum")
		for line := range strings.Lines(out) {
			// The test's main package holds the linker's flags, and go vet always looks at the package that it is asked about.
			if strings.Contains(line, "/compile -o") && !strings.Contains(line, "_testmain.go") || strings.Contains(line, "/vet -") && !strings.Contains(line, "/b001/") {
				t.Errorf("the check had to run %s", line)
			}
		}
	})
}

func TestASmallGoProjectSharesOnlyWhatItImports(t *testing.T) {
	testkit.Need(t, "go")
	f := setup(t, "", goProject("a + b"))
	for range 2 { // The first shows with which settings checks build.
		f.once(site.Check, "go test .")
	}
	f.attempt(f.head, goProject("b + a"))
	out := f.once(site.Check, "go test -x . 2>&1 | grep /compile.-o")
	f.contains(out, " -p shop/calc ")
	if strings.Contains(out, " -std ") {
		t.Errorf("the check compiled the standard library:\n%s", out)
	}
}

func TestAnInstallForEveryCommitSeesNoAttemptsInstall(t *testing.T) {
	testkit.Need(t, "npm")
	manifest := func(script string) string {
		return `{"scripts": {"postinstall": "mkdir -p node_modules; ` + script + `"}}`
	}
	const lock = `{"lockfileVersion": 3, "packages": {}}`
	f := setup(t, "", files{
		"a/package.json": manifest("true"), "a/package-lock.json": lock,
		"b/package.json": manifest("ls -A ../a/node_modules/ >node_modules/saw || true"), "b/package-lock.json": lock,
	})
	f.write(f.root, files{"a/package.json": manifest("touch node_modules/poison")})
	f.head = f.user("git stash create")
	f.equal(f.once(site.Check, "test -e a/node_modules/poison; cat b/node_modules/saw"), "")
}

func TestAGoPackageIsCompiledAgainWhenAnIncludedFileChanges(t *testing.T) {
	testkit.Need(t, "go")
	f := setup(t, "", files{
		"go.mod":    "module shop\n\ngo 1.22\n",
		"n/main.go": "package main\n\nvar n int64\n\nfunc main() { print(n) }\n",
		"n/n.s":     "#include \"../value.txt\"\nDATA ·n+0(SB)/8, $VALUE\nGLOBL ·n(SB), 16, $8\n",
		"value.txt": "#define VALUE 1\n",
	})
	f.equal(f.once(site.Check, "go run ./n"), "1")
	f.attempt(f.head, files{"value.txt": "#define VALUE 2\n"})
	f.equal(f.once(site.Check, "go run ./n"), "2")
}
