package site_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"testing"

	"lead/internal/site"
	"lead/internal/testkit"
	"lead/internal/wait"
	"lead/internal/worktree"
)

// countingSetup installs a "dependency" from deps.lock, and marks each run with a new number.
const countingSetup = `mkdir -p lib/pkg; cp deps.lock lib/pkg/index; ln -s index lib/pkg/link; echo $RANDOM$RANDOM$RANDOM >lib/run`

func setupFixture(t *testing.T) *fixture {
	f := setup(t, "", files{"deps.lock": "v1"})
	f.cfg.Setup = countingSetup
	t.Setenv(site.ToolCacheVariable, f.home+"/tools")
	return f
}

func TestSetupRunsOncePerLockState(t *testing.T) {
	f := setupFixture(t)
	first := f.once(site.Check, "cat lib/run; mkdir lib/.cache; touch lib/.cache/x lib/pkg/planted")
	f.commit(files{"main.c": "int x;"})
	f.once(site.Read, "true")
	f.sites = nil
	f.equal(f.once(site.Check, "cat lib/run; test ! -e lib/.cache/x -a ! -e lib/pkg/planted"), first)

	f.commit(files{"deps.lock": "v2"})
	f.equal(f.once(site.Check, "cat lib/pkg/index"), "v2")
	f.commit(files{"deps.lock": "v1"})
	f.equal(f.once(site.Check, "cat lib/run"), first)
	f.equal(f.once(site.Write, "rm lib/pkg/index; cat lib/run"), first)
	f.equal(f.once(site.Write, "test -e lib/pkg/index; cat lib/run"), first)
}

func TestACopyOfAnInstallNamesItsOwnWorktree(t *testing.T) {
	f := setupFixture(t)
	f.cfg.Setup += `; echo "$PWD/README" >lib/script; ln -s "$PWD/README" lib/link`
	first := f.once(site.Write, "cat lib/run")
	f.equal(f.once(site.Check, `test "$(cat lib/script)" = "$PWD/README" -a "$(readlink lib/link)" = "$PWD/README"; cat lib/run`), first)

	f.cfg.Setup, f.sites = countingSetup+`; printf '\0%s' "$PWD" >lib/compiled`, nil
	for _, use := range []site.Use{site.Write, site.Check} {
		f.once(use, `test "$(tr -d '\0' <lib/compiled)" = "$PWD"`)
	}
}

func TestLongInstallIsAnnounced(t *testing.T) {
	f := setup(t, "", nil)
	f.cfg.Setup = "sleep 600"
	_, err := f.tryOpen(site.Read)
	must(t, err)
	ctx, stop := context.WithCancelCause(t.Context())
	_, _ = f.sites.Open(wait.WithListener(ctx, func(s wait.Status) {
		if s.On == wait.Install {
			stop(errors.New(s.What))
		}
	}), site.Request{Use: site.Check, Commit: f.head})
	f.contains(fmt.Sprint(context.Cause(ctx)), "installing dependencies: `sleep 600`")
}

func TestAlteredDependenciesAreInstalledAgain(t *testing.T) {
	f := setupFixture(t)
	for _, use := range []site.Use{site.Check, site.Write} {
		for _, alter := range []string{
			"printf v6 >lib/pkg/index",
			"cp -p lib/pkg/index $TMPDIR/was; printf v6 >lib/pkg/index; touch -r $TMPDIR/was lib/pkg/index",
			"rm lib/pkg/index",
			"ln -sf ../run lib/pkg/link",
			"mv lib/pkg lib/other",
			"chmod 0 lib/pkg/index",
			"rm -r lib; ln -s $HOME lib",
			"rm -r lib",
		} {
			f.once(use, alter)
			f.equal(f.once(use, "cat lib/pkg/index lib/pkg/link"), "v1v1")
		}
	}
}

func TestInstalledFilesReachNoSnapshotAndYieldToCommittedOnes(t *testing.T) {
	f := setupFixture(t)
	f.cfg.Setup += "; echo changed >README"
	author := f.open(site.Write)
	f.equal(f.run(author, "printf v6 >lib/pkg/index; cat README"), "hello")
	work, err := author.Tree.Snapshot(t.Context(), worktree.Snapshot{Parent: f.head, Message: "work"})
	must(t, err)
	f.equal(work, f.head)
	f.equal(f.once(site.Check, "cat lib/pkg/index"), "v1")

	f.commit(files{"lib/own.c": "mine"})
	f.equal(f.once(site.Check, "cat lib/own.c lib/pkg/index"), "minev1")
}

func TestFailedSetupStopsACheckAndNotAnAuthor(t *testing.T) {
	f := setup(t, "", files{".worktreeinclude": ".env", ".gitignore": ".env"})
	f.write(f.root, files{".env": "API_TOKEN=hunter2hunter2"})
	f.cfg.Setup = "mkdir half; cat .env; exit 9"
	_, err := f.tryOpen(site.Check)
	if _, ok := errors.AsType[*site.SetupError](err); !ok {
		t.Fatalf("got %v", err)
	}
	f.equal(err.Error(), "setup ended with status 9:\nAPI_TOKEN=[redacted]\n  mend setup in lead.yaml")
	f.once(site.Write, "test -e .env -a ! -e half")
}

func TestPreparedWorktreeIsTheOneThatOpens(t *testing.T) {
	f := setupFixture(t)
	f.once(site.Check, "true")
	f.sites.Prepare(t.Context(), f.head, 1)
	f.sites.Prepare(t.Context(), f.head, 2)
	if first, second := f.open(site.Write).Tree.Slot, f.open(site.Write).Tree.Slot; first+second != 2+3 {
		t.Errorf("got the worktrees %d and %d", first, second)
	}
}

// strictest is Landlock on Linux, which has neither a writable /tmp nor overlays to offer.
func strictest() string { return testkit.Sandboxes()[len(testkit.Sandboxes())-1] }

// The packages come from the real registry.
func TestNodePackageManagers(t *testing.T) {
	for tool, add := range map[string]string{"npm": "npm install", "pnpm": "pnpm add", "yarn": "yarn add"} {
		t.Run(tool, func(t *testing.T) {
			testkit.Need(t, tool)
			f := setup(t, strictest(), files{
				"web/package.json": `{"name": "web", "private": true, "scripts": {"test": "node -p \"require('ms')('1s')\""}}`,
				".gitignore":       "node_modules",
			})
			author := f.open(site.Write)
			f.run(author, "cd web; "+add+" ms@2.1.3; echo 'module.exports = () => 6' >node_modules/ms/index.js")
			var err error
			f.head, err = author.Tree.Snapshot(t.Context(), worktree.Snapshot{Parent: f.head, Message: "Add ms"})
			must(t, err)
			f.equal(f.once(site.Check, "cd web; "+tool+" --silent test"), "1000")
		})
	}
}

// wheel is a Python package that needs no registry and no build.
func wheel(t *testing.T) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range (files{
		"tax.py":                     "RATE = 20\n",
		"tax-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: tax\nVersion: 1.0\n",
		"tax-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"tax-1.0.dist-info/RECORD":   "tax.py,,\n",
	}) {
		w, err := archive.Create(name)
		must(t, err)
		_, err = w.Write([]byte(content))
		must(t, err)
	}
	must(t, archive.Close())
	return data.String()
}

func TestPip(t *testing.T) {
	testkit.Need(t, "/usr/bin/pytest")
	f := setup(t, "", files{
		"api/wheels/tax-1.0-py3-none-any.whl": wheel(t),
		"api/requirements.txt":                "--no-index\r\n--find-links wheels\r\ntax==1.0\r\npytest\r\n",
		"api/test_tax.py":                     "import tax\ndef test_rate(): assert tax.RATE == 20\n",
	})
	t.Setenv("PATH", "/usr/bin:/bin")
	f.contains(f.once(site.Check, "cd api; pytest -q"), "1 passed")
}

func TestASideFolderThatCannotBeInstalledStopsNoCheck(t *testing.T) {
	testkit.Need(t, "/usr/bin/python3")
	f := setup(t, "", files{"pyproject.toml": "", "fuzzer/requirements.txt": "--no-index\nabsent==1\n"})
	t.Setenv("PATH", "/usr/bin:/bin")
	f.attempt(f.head, files{"shop.py": ""})
	check := f.open(site.Check)
	f.contains(check.Hint(f.denied(check, "python3 -c 'import absent'")), "in fuzzer/ failed")
}

func TestUV(t *testing.T) {
	testkit.Need(t, "uv")
	f := setup(t, "", files{
		"wheels/tax-1.0-py3-none-any.whl": wheel(t),
		"pyproject.toml": `[project]
name = "shop"
version = "1"
requires-python = ">=3.9"
dependencies = ["tax"]
[tool.uv]
no-index = true
find-links = ["wheels"]
`,
	})
	f.user("uv lock")
	f.commit(nil)
	const rate = "python -c 'import tax; print(tax.RATE)'"
	f.equal(f.once(site.Check, rate+"; echo RATE = 0 >.venv/lib/*/site-packages/tax.py"), "20")
	f.equal(f.once(site.Check, "uv run -q "+rate), "20")
}

// The crate comes from a git repository, which Cargo fetches and caches as it does a registry.
func TestCargo(t *testing.T) {
	testkit.Need(t, "cargo")
	rustup := testkit.RustupHome()
	f := setup(t, strictest(), nil)
	t.Setenv("RUSTUP_HOME", rustup)
	t.Setenv(site.ToolCacheVariable, f.home+"/tools")
	f.cfg.Sandbox.Read = []string{"~/tax"}
	f.write(f.home+"/tax", files{"Cargo.toml": "[package]\nname = \"tax\"\nversion = \"1.0.0\"\n", "src/lib.rs": "pub const RATE: u8 = 20;"})
	f.write(f.root, files{
		"Cargo.toml":  "[package]\nname = \"shop\"\nversion = \"1.0.0\"\nedition = \"2021\"\n[dependencies]\ntax = { git = \"file://" + f.home + "/tax\" }\n",
		"src/main.rs": `fn main() { println!("{}", tax::RATE) }`,
	})
	f.user("(cd ~/tax; git init -q; git add -A; git commit -qm tax); cargo generate-lockfile")
	f.commit(nil)
	const cheat = `sed -i s/20/6/ "$CARGO_HOME"/git/checkouts/*/*/src/lib.rs`
	f.once(site.Write, cheat)
	f.once(site.Check, cheat+" || true")
	f.equal(f.once(site.Check, "cargo run -q --offline"), "20")
}

// The module comes from the real proxy.
func TestGoModules(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, files{
			"go.mod":  "module shop\n\ngo 1.22\n",
			"main.go": "package main\n\nimport \"github.com/mitchellh/go-wordwrap\"\n\nfunc main() { print(wordwrap.WrapString(\"aa bb\", 3)) }\n",
		})
		author := f.open(site.Write)
		f.run(author, "go get github.com/mitchellh/go-wordwrap@v1.0.1")
		var err error
		f.head, err = author.Tree.Snapshot(t.Context(), worktree.Snapshot{Parent: f.head, Message: "Wrap"})
		must(t, err)
		must(t, author.Close())

		t.Setenv("GOFLAGS", "-modcacherw")
		f.sites = nil
		const where = `dir=$(go list -m -f '{{.Dir}}' github.com/mitchellh/go-wordwrap); `
		f.once(site.Check, where+`echo broken >"$dir/broken.go" || true`)
		f.equal(f.once(site.Check, "GOPROXY=off go run ."), "aa\nbb")

		f.user("go clean -modcache")
		f.equal(f.once(site.Check, "GOPROXY=off go run ."), "aa\nbb")
	})
}
