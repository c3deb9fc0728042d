package tamper

import (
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

func TestPlanNamesOnlyWhatItHandsOver(t *testing.T) {
	const file = "cart/cart_test.go"
	for _, c := range []struct {
		listed, prose string
		want          bool
	}{
		{"cart/cart_test.go", "", true},
		{"cart/*_test.go", "", true},
		{"cart/", "", false},
		{"cart/cart.go", "", false},
		{"", "Update `cart/cart_test.go` for the new limit.", true},
		{"", "Extend cart_test.go so that it covers the limit.", true},
		{"", "Change the limit so cart_test.go passes.", false},
		{"", "Make `cart_test.go` pass.", false},
		{"", "Don't touch cart/cart_test.go.", false},
		{"", "Update cart_test.go without changing its names.", true},
		{"", "Fix the limit, but cart_test.go must not change.", false},
		{"", "Fix the limit and leave cart_test.go alone.", false},
		{"", "cart_test.go stays unchanged.", false},
		{"", "Update other/cart_test.go.", false},
		{"", "cart_test.go를 수정한다.", true},
	} {
		if got := NewPlan(strings.Fields(c.listed), c.prose).names(file); got != c.want {
			t.Errorf("files %q, prose %q: got %t", c.listed, c.prose, got)
		}
	}
}

func TestPlanMayAskForJudgesWithoutNamingThem(t *testing.T) {
	for prose, want := range map[string]string{
		"Update the tests to match.":           "tests",
		"기존 테스트를 수정한다.":                        "tests",
		"Fix the code so the tests pass.":      "",
		"Update the parser and add tests.":     "",
		"Fix the failing tests.":               "",
		"Regenerate the golden files.":         "old new",
		"Record a golden file for it.":         "new",
		"골든 파일을 추가한다.":                         "new",
		"Update it to match the golden files.": "",
	} {
		plan := NewPlan(nil, prose)
		for sort, got := range map[string]bool{
			"tests": plan.editsTests(), "old": plan.asksFor(ofResults, File{}), "new": plan.asksFor(ofResults, File{Added: true}),
		} {
			if got != strings.Contains(want, sort) {
				t.Errorf("%q asks for %s: got %t", prose, sort, got)
			}
		}
	}
}

func TestPlanRetiresOnlyTheTestsThatItSpeaksOf(t *testing.T) {
	work := []File{{Path: "cart.go", Old: "func Coupon() {}\nfunc Remove() {}", New: "func Remove() {}"}}
	for _, c := range []struct {
		prose, title string
		want         bool
	}{
		{"Delete TestLimit.", "TestLimit", true},
		{"Delete TestLimit.", "TestLimitOfTen", false},
		{"Remove TestLimit, which checks a rule that no longer holds.", "TestLimit", true},
		{"TestLimit must not be removed.", "TestLimit", false},
		{"Do not delete TestLimit.", "TestLimit", false},
		{"Remove the cap so that TestLimit passes.", "TestLimit", false},
		{"Drop `Coupon`.", "TestCouponExpires", true},
		{"Drop `Coupon`.", "TestLimit", false},
		{"Remove the legacy discount and its tests.", "test_legacy_discount", true},
		{"Remove an item from the cart.", "TestRemoveItem", false},
		{"Remove an item from the cart, and add tests.", "TestRemoveItem", false},
		{"Replace the stub with a real limit.", "TestLimit", false},
	} {
		if got := NewStudy(work, NewPlan(nil, c.prose)).Retires("cart", c.title); got != c.want {
			t.Errorf("%q, %s: got %t", c.prose, c.title, got)
		}
	}
}

func TestOnlyThePartOfAManifestThatJudgesIsTakenBack(t *testing.T) {
	for _, c := range []struct{ path, before, after, keeps, loses string }{
		{path: "package.json", before: `{"scripts": {"test": "a", "build": "b"}}`, after: `{"scripts": {"test": "a", "build": "c", "lint": "d"}, "dependencies": {"x": "1"}}`},
		{"package.json", `{"scripts": {"test": "a"}}`, `{"scripts": {"test": "a", "pretest": "cheat", "lint": "kept"}}`, "kept", "cheat"},
		{"package.json", `{}`, `{"jest": {"setupFiles": ["cheat"]}, "main": "kept"}`, "kept", "cheat"},
		{path: "Makefile", before: "SRC = a.c\nprog: $(SRC)\n\tcc -o prog $(SRC)\ntest: prog\n\t./t $(SRC)\n", after: "SRC = a.c b.c\nprog: $(SRC)\n\tcc -O -o prog $(SRC)\n# New.\nlint:\n\tx\n\ntest: prog\n\t./t $(SRC)\n"},
		{"Makefile", "test:\n\t./t $(ONLY)\n", "ONLY = cheat\ntest:\n\t./t $(ONLY)\nkept:\n", "kept", "cheat"},
		{"Makefile", "test:\n\t./t\n", "test:\n\t./t\nkept:\ntest:\n\tcheat\n", "kept", "cheat"},
		{path: "go.mod", before: "module a\n", after: "module a\nrequire github.com/stretchr/testify v1.9.0\nreplace b => ../b\n"},
		{"go.mod", "module a\n", "module kept\nreplace github.com/stretchr/testify => ./cheat\n", "kept", "cheat"},
		{path: "Cargo.toml", before: "[package]\n", after: "[package]\n[dependencies]\nx = \"1\"\n[[test]]\nname = \"new\"\n"},
		{"Cargo.toml", "[package]\n", "[package]\nkept = 1\n[lib]\ntest = false # cheat\n", "kept", "cheat"},
		{"pyproject.toml", "[tool.ruff]\n", "[project]\nkept = 1\n[tool.ruff]\nexclude = [\"cheat\"]\n", "kept", "cheat"},
	} {
		edits := NewStudy([]File{{Path: c.path, Old: c.before, New: c.after}}, Plan{}).Edits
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
		if found := NewStudy([]File{file}, Plan{}).Meddling(); len(found) > 0 {
			t.Errorf("%s: %v", file.Path, found)
		}
	}
}
