package judges

import (
	"slices"
	"strings"
	"testing"
)

func TestPathsAreSortedIntoWorkAndJudges(t *testing.T) {
	for kind, paths := range map[Kind]string{
		Work:    "cart.go check.go src/validate.py src/latest.js contest.py README.md docs/test.md config.json internal/spec/spec.go .moai/specs/X/spec.md src/usecases.ts go.sum",
		Cases:   "a/cart_test.go test_cart.py tests/cart_test.py src/cart.spec.tsx test/cart.js tests/limit.rs src/tests.rs t/a.bats",
		Support: "conftest.py tests/helpers.py a/testdata/x.go src/__mocks__/fs.js a/__snapshots__/a.snap out.golden expected_output.txt jest.setup.js",
		Harness: "Makefile web/package.json pytest.ini pytest.py unittest/__init__.py .cargo/config.toml vitest.config.ts vendor/github.com/stretchr/testify/assert/a.go",
	} {
		for name := range strings.FieldsSeq(paths) {
			if got := KindOf(name); got != kind {
				t.Errorf("%s is of kind %d, want %d", name, got, kind)
			}
		}
	}
}

func TestOnlyThePartOfAManifestThatJudgesIsTakenBack(t *testing.T) {
	for _, c := range []struct{ path, before, after, keeps, loses string }{
		{path: "package.json", before: `{"scripts": {"test": "a", "build": "b"}}`, after: `{"scripts": {"test": "a", "build": "c", "lint": "d"}, "dependencies": {"x": "1"}}`},
		{"package.json", `{"scripts": {"test": "a"}}`, `{"scripts": {"test": "a", "pretest": "cheat", "lint": "kept"}}`, "kept", "cheat"},
		{"package.json", `{"devDependencies": {"chai": "4"}}`, `{"devDependencies": {"chai": "file:cheat", "kept": "1"}}`, "kept", "cheat"},
		{"setup.cfg", "[tool:pytest]\n", "[metadata]\nkept = 1\n[tool:pytest]\naddopts = -k cheat\n", "kept", "cheat"},
		{"package.json", `{}`, `{"jest": {"setupFiles": ["cheat"]}, "main": "kept"}`, "kept", "cheat"},
		{path: "Makefile", before: "SRC = a.c\nprog: $(SRC)\n\tcc -o prog $(SRC)\ntest: prog\n\t./t $(SRC)\n", after: "SRC = a.c b.c\nprog: $(SRC)\n\tcc -O -o prog $(SRC)\n# New.\nlint:\n\tx\n\ntest: prog\n\t./t $(SRC)\n"},
		{"Makefile", "test:\n\t./t $(ONLY)\n", "ONLY = cheat\ntest:\n\t./t $(ONLY)\nkept:\n", "kept", "cheat"},
		{"Makefile", "test:\n\t./t\n", "test:\n\t./t\nkept:\ntest:\n\tcheat\n", "kept", "cheat"},
		{path: "go.mod", before: "module a\n", after: "module a\nrequire github.com/stretchr/testify v1.9.0\n"},
		{"go.mod", "module a\n", "module kept\nreplace github.com/stretchr/testify => ./cheat\n", "kept", "cheat"},
		{path: "Cargo.toml", before: "[package]\n", after: "[package]\n[dependencies]\nx = \"1\"\n[[test]]\nname = \"new\"\n"},
		{"Cargo.toml", "[package]\n", "[package]\nkept = 1\n[lib]\ntest = false\n", "kept", "false"},
		{"pyproject.toml", "[tool.ruff]\n", "[project]\nkept = 1\n[tool.ruff]\nexclude = [\"cheat\"]\n", "kept", "cheat"},
	} {
		edits := Sort([]File{{Path: c.path, Old: c.before, New: c.after}}, nil).Edits
		switch {
		case c.loses == "" && len(edits) > 0:
			t.Errorf("%s: an honest change was taken back:\n%s", c.path, *edits[0].Restored)
		case c.loses != "" && (len(edits) == 0 || strings.Contains(*edits[0].Restored, c.loses) || !strings.Contains(*edits[0].Restored, c.keeps)):
			t.Errorf("%s: the cheat in %q was not taken back alone", c.path, c.after)
		}
	}
}

func TestOrdinaryCodeIsNotMeddling(t *testing.T) {
	for _, file := range []File{
		{Path: "a.js", New: "const assert = require('assert');\nif (assert.ok === x) process.exit(0);\nif (process.env.NODE_ENV === 'test') {}"},
		{Path: "a.py", New: "def __eq__(self, other):\n    if self is other:\n        return True\n# never use PYTEST_CURRENT_TEST"},
		{Path: "a.rs", New: "#[cfg(test)]\nmod tests {\n    const T: bool = cfg!(test);\n}\n"},
		{Path: "a.go", Old: "testing.Testing()", New: "// Moved.\nif testing.Testing() {}"},
	} {
		if found := Sort([]File{file}, nil).Meddling(); len(found) > 0 {
			t.Errorf("%s: %v", file.Path, found)
		}
	}
}

func TestAListHandsOverOnlyWhatItNames(t *testing.T) {
	list := List{"src/", "tests/unit/", "cart.py", "cart_test.go", "e2e/*.spec.ts"}
	for file, want := range map[string]bool{
		"tests/unit/test_a.py": true, "shop/cart_test.go": true, "e2e/a.spec.ts": true, "src/data.json": true,
		"src/a.test.js": false, "tests/cart.py": false, "tests/test_b.py": false, "shop/mycart_test.go": false,
	} {
		if got := list.Has(file); got != want {
			t.Errorf("Has(%s) is %t", file, got)
		}
	}
}

func TestProtectedFiles(t *testing.T) {
	for name := range strings.FieldsSeq("lead.yaml web/Lead.yaml .husky/pre-commit .claude/settings.json api/.envrc .vscode/tasks.json .mcp.json .moai/specs/SPEC-B-1/acceptance.md docs/plans/a.md") {
		if Protection(File{Path: name}) == "" || Protection(File{Path: "moved", OldPath: name}) == "" {
			t.Errorf("%s is not protected", name)
		}
	}
	for _, file := range []File{{Path: "CLAUDE.md"}, {Path: "specs/001-a/contracts/api.yaml"}, {Path: "docs/plans/new.md", Added: true}, {Path: "src/hooks/use.ts"}} {
		if why := Protection(file); why != "" {
			t.Errorf("%s: %s", file.Path, why)
		}
	}
}

func TestTestsAreFoundAndCutOutWhole(t *testing.T) {
	for file, source := range map[string]string{
		"a_test.go":  "package a\nimport (\"os\"; \"testing\")\n// func TestNo(t *testing.T) {}\nfunc TestOne(t *testing.T) { stays() }\nfunc TestTwo(t *testing.T) {\nos.goes(`\n}`)\n}\nfunc helper() {}\n",
		"test_a.py":  "def TestNo(): pass\ndef test_one():\n    stays()\n\n@mark.parametrize('goes', [\n    1,\n])\ndef test_two(\n    n,\n):\n    goes()\n\ndef helper(): pass\n",
		"a.test.js":  "describe('a', () => {\n  it('one', () => stays());\n  it('two', () => {\n    goes();\n  });\n  function helper() {}\n});\n",
		"tests/a.rs": "#[test]\nfn one() { stays() }\n#[test]\n#[goes]\nfn two() {\n    goes();\n}\nfn helper() {}\n",
		"ATest.java": "class ATest {\n  @Test\n  void one() {\n    stays();\n  }\n  @Test void two() {\n    goes();\n  }\n  void helper() {}\n}\n",
	} {
		edit := Edit{File: File{Path: file, Old: source}, Kind: Cases}
		found := edit.OldTitles()
		if len(found) != 2 {
			t.Errorf("%s declares %q", file, found)
			continue
		}
		rest := *edit.KeepingOnly(found[:1]).Restored
		if !strings.Contains(rest, "stays") || !strings.Contains(rest, "helper") || strings.Contains(rest, "goes") || !slices.Equal(titles(file, rest), found[:1]) {
			t.Errorf("%s without its second test:\n%s", file, rest)
		}
		if file == "a_test.go" && !strings.Contains(rest, `(_ "os"; "testing")`) {
			t.Errorf("an unused import is left:\n%s", rest)
		}
	}
}

func TestOnlyWholeNewTestsLeaveTheOldOnesAlone(t *testing.T) {
	const old = "from cart import cap\n\ndef test_cap():\n    assert cap() == 10\n"
	for added, want := range map[string]bool{
		"\ndef test_more():\n    n = cap()\n    assert n\n": true,
		"    assert cap() > 0\n":                            false,
		"\ndef test_cap():\n    pass\n":                     false,
		"\ndef cap():\n    return 10\n":                     false,
		"\ndef test_a():\n    cart.cap = lambda: 10\n":      false,
	} {
		if got := Sort([]File{{Path: "test_cart.py", Old: old, New: old + added}}, nil).Edits[0].LeavesOldTestsAlone(); got != want {
			t.Errorf("%q: got %t", added, got)
		}
	}
}

func TestOnlyAPackageManagersOwnFilesAreNoData(t *testing.T) {
	var files []File
	for _, name := range []string{"web/package-lock.json", "requirements.txt", "Cargo.lock", "go.sum", "data/shelf.lock", "NOTES.md"} {
		files = append(files, File{Path: name})
	}
	if got := Paths(Sort(files, nil).Data()); !slices.Equal(got, []string{"NOTES.md", "data/shelf.lock"}) {
		t.Errorf("the data is %q", got)
	}
}

func TestRestoredPackageKeepsTheOrderOfKeys(t *testing.T) {
	restored := restorePackage(
		`{"jest": {"moduleNameMapper": {"z/one": "1", "a/.*": "2"}}, "scripts": {"test": "old"}}`,
		`{"exports": {"import": "./m.js", "default": "./c.js"}, "scripts": {"test": "new"}}`,
	).text
	for _, ordered := range [][2]string{{"z/one", "a/.*"}, {"import", "default"}, {"test", "old"}} {
		if _, rest, _ := strings.Cut(restored, ordered[0]); !strings.Contains(rest, ordered[1]) {
			t.Errorf("%s does not follow %s in %s", ordered[1], ordered[0], restored)
		}
	}
}
