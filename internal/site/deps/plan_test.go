package deps

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// project reads entries of the form "name" or "name=content".
func project(root string, entries ...string) Project {
	tree := fstest.MapFS{}
	for _, entry := range entries {
		name, content, _ := strings.Cut(entry, "=")
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return Project{FS: tree, Files: slices.Sorted(maps.Keys(tree)), Root: root}
}

func TestPlan(t *testing.T) {
	const needsMs = `{"dependencies": {"ms": "2"}}`
	for name, test := range map[string]struct {
		project     Project
		setup, want string
	}{
		"nothing to download": {
			project: project(".", "go.mod", "Cargo.toml", "Cargo.lock=[[package]]", "package.json={}", "requirements.txt=# none\r\n"),
		},
		"vendored": {
			project: project(".", "go.mod", "go.sum", "vendor/modules.txt", "package.json", "package-lock.json", "node_modules/ms/index.js"),
		},
		"a monorepo": {
			project: project(".", "package.json", "pnpm-lock.yaml", "web/package.json="+needsMs, "api/pyproject.toml", "api/uv.lock",
				"api/requirements.txt=flask", "jobs/requirements-dev.txt=pytest", "cli/go.mod", "cli/go.sum", "core/Cargo.toml", "core/Cargo.lock=x\r\nsource = y"),
			want: "pnpm:. uv:api go:cli cargo:core pip:jobs",
		},
		"samples and test data": {
			project: project(".", "docs/requirements.txt=sphinx", "a/testdata/go.mod", "a/testdata/go.sum", "__fixtures__/package.json", "__fixtures__/yarn.lock"),
		},
		"a member of a workspace further up": {
			project: project("apps/web", "package.json", "yarn.lock", "apps/web/package.json="+needsMs, "apps/api/requirements.txt=flask"),
			want:    "yarn:.",
		},
		"a project that is itself a sample": {project: project("examples/a", "examples/a/package.json="+needsMs), want: "npm:examples/a"},
		"two lock files": {
			project: project(".", "package.json=\ufeff"+`{"packageManager": "npm@10"}`, "pnpm-lock.yaml", "package-lock.json"),
			want:    "npm:.",
		},
		"Bun, Poetry, and the tops of Maven and Gradle builds": {
			project: project(".", "package.json", "bun.lock", "yarn.lock", "pyproject.toml", "poetry.lock", "a/pom.xml", "a/core/pom.xml",
				"b/settings.gradle.kts", "b/app/build.gradle.kts", "android/build.gradle"),
			want: "bun:. poetry:. mvn:a gradle:b",
		},
		"manifests with no lock": {
			project: project(".", "Cargo.toml=[dev-dependencies]\r\nitoa = \"1\"", "fuzz/Cargo.toml=[dependencies]\nx = \"1\"",
				"pyproject.toml=[project]\nname = 'a'", "src/a/__init__.py", "flat/pyproject.toml=[project]\nname = 'b'"),
			want: "cargo:. pip:.",
		},
		"a setup line": {project: project(".", "go.mod", "go.sum", "package.json", "yarn.lock"), setup: "make deps", want: "go:. setup:."},
	} {
		var got []string
		for _, step := range test.project.Plan(test.setup) {
			got = append(got, string(step.Tool)+":"+step.Dir)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestKeyFollowsAllThatShapesAnInstall(t *testing.T) {
	base := []string{
		`package.json={"scripts": {"postinstall": "npm run fix", "fix": "node tools/fix", "test": "node t.js"}, "dependencies": {"own": "file:own"}}`,
		"package-lock.json", "tools/fix.js", "t.js", "own/index.js", "patches/ms.patch", "src/a.js",
		"api/requirements.txt=-r pins.in\n./lib[fast]\n-e ./live", "api/pins.in", "api/lib/a.py", "api/live/a.py", "setup.sh",
	}
	for _, test := range []struct {
		step           Step
		matter, others string
	}{
		{Step{Tool: NPM, Dir: "."}, "package.json package-lock.json .npmrc a/package.json tools/fix.js own/index.js patches/ms.patch", "t.js src/a.js api/pins.in"},
		{Step{Tool: Pip, Dir: "api"}, "api/requirements.txt api/pins.in api/lib/a.py", "api/live/a.py api/main.py requirements.txt"},
		{Step{Tool: Setup, Dir: ".", Line: "sh ./setup.sh"}, "setup.sh Gemfile.lock api/requirements.txt package-lock.json", "src/a.js Makefile"},
	} {
		before := project(".", base...).Key(test.step)
		for name := range strings.FieldsSeq(test.matter + " " + test.others) {
			changed := project(".", append(slices.Clone(base), name+"=other")...).Key(test.step) != before
			if changed != slices.Contains(strings.Fields(test.matter), name) {
				t.Errorf("%s: editing %s changes the key: %v", test.step.Tool, name, changed)
			}
		}
	}
}

func TestKeyIgnoresWhatAManifestSaysOfTests(t *testing.T) {
	const hooked = `package.json={"scripts": {"prepare": "run-s build:*", "build:a": "a", "test": "t"}}`
	for _, test := range []struct {
		tool          Tool
		before, after string
		same          bool
	}{
		{NPM, `package.json={"a": 1, "b": 2}`, "package.json={\r\n\"b\": 2, \"a\": 1}", true},
		{NPM, `package.json={}`, `package.json={"scripts": {"test": "jest"}, "jest": {"bail": true}}`, true},
		{NPM, hooked, strings.Replace(hooked, `"t"`, `"u"`, 1), true},
		{NPM, hooked, strings.Replace(hooked, `"a"`, `"b"`, 1), false},
		{NPM, hooked, strings.Replace(hooked, `"test"`, `"prebuild:a"`, 1), false},
		{NPM, `package.json={}`, `package.json={"scripts": {"postinstall": "x"}}`, false},
		{NPM, `package.json={}`, `package.json={"overrides": {"ms": "1"}}`, false},
		{Setup, `package.json={}`, `package.json={"scripts": {"gen": "x"}}`, false},
		{UV, "pyproject.toml=[project]\n", "pyproject.toml=[project]\n[tool.pytest.ini_options]\naddopts = '-q'\n", true},
		{UV, "pyproject.toml=[project]\n", "pyproject.toml=[project]\n[tool.uv]\npackage = false\n", false},
	} {
		step := Step{Tool: test.tool, Dir: "."}
		if same := project(".", test.before).Key(step) == project(".", test.after).Key(step); same != test.same {
			t.Errorf("%s: %s and %s have the same key: %v", test.tool, test.before, test.after, same)
		}
	}
}

func TestCargoDefaultsLeaveAProjectsOwnChoiceAlone(t *testing.T) {
	const both, one = "CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=1", "CARGO_INCREMENTAL=0"
	for _, c := range []struct {
		files []string
		want  string
	}{
		{[]string{"go.mod"}, ""},
		{[]string{"Cargo.toml=[profile.release]\ndebug = 2"}, both},
		{[]string{"core/Cargo.toml=[profile.dev]\r\ndebug = false"}, one},
		{[]string{"Cargo.toml", ".cargo/config.toml=profile.dev.debug = 2"}, one},
	} {
		p := project(".", c.files...)
		if got := strings.Join(p.CargoDefaults(p.BuildFolders()), " "); got != c.want {
			t.Errorf("%q: got %q, want %q", c.files, got, c.want)
		}
	}
}
