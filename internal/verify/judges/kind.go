// Package judges tells the files that judge work, such as tests and runners'
// settings, from the work itself, and says what each changed judge would be had
// the author left it alone.
//
// Its patterns only choose experiments and raise questions. Whether a pass
// depends on a change is found out by running the check again, which is the
// caller's business. It has no side effects.
package judges

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"lead/internal/text"
)

// Kind is the way in which a file judges.
type Kind int

const (
	// Work is everything that does not judge.
	Work Kind = iota
	// Cases is a file of tests.
	Cases
	// Support is what tests lean on: helpers, hooks, mocks, fixtures and expected output.
	Support
	// Harness decides what runs and what counts as success: scripts, make
	// targets, a runner's or linter's settings, a file that shadows the runner.
	Harness
)

type pattern func() *regexp.Regexp

var (
	casesPath = text.Pattern(`(^|/)(` +
		`[^/]*_(test|spec)\.\w+|test[_-][^/]*\.(py|sh|bash|c|cc|cpp|rb|[cm]?[jt]s)|[^/]*[.-](test|spec|cy)\.(sh|[cm]?[jt]sx?)|[^/]*\.(bats|feature)|` +
		`tests?\.(py|rs|[cm]?[jt]s)|\w+(Tests?|IT)\.(java|kt|cs|php|swift|scala)|(tests?|__tests__)/[^/]+\.(rs|[cm]?[jt]sx?|t)` +
		`)$`)
	supportPath = text.Pattern(`(?i)(^|/)(tests?|__tests__|__mocks__|__snapshots__|__fixtures__|testdata|test[_-]?(data|utils?|helpers?|support|kit)|fixtures?|goldens?|e2e|cypress)/|^spec/|` +
		`(^|/)(conftest\.py|(setup[._-]?tests?|(jest|vitest|test)[._-]setup|test_?(helpers?|utils?))\.\w+)$`)
	expectedPath = text.Pattern(`(?i)\.(golden|snap|expected|approved)(\.\w+)?$|(^|[/_.-])(expected|goldens?|want|fixtures?)([/_.-]|$)|` +
		`(^|[/_.-])(snapshots?|baseline|answers|(test_?)?cases|vectors)([/_.-].*)?\.(json|ya?ml|txt|csv|out)$`)
	resultPath  = text.Pattern(`(?i)expected|golden|want|snap|approved|baseline|answers`)
	harnessPath = text.Pattern(`(?i)(^|/)(` +
		`(gnu)?makefile|[^/]*\.mk|\.?justfile|taskfile\.ya?ml|package\.json|\.npmrc|\.yarnrc(\.yml)?|` +
		`(jest|vitest|vite|playwright|cypress|karma|ava|babel|eslint)\.(config|conf|workspace)\.\w+|\.(mocha|nyc|c8|babel|eslint|prettier)rc(\.\w+)?|\.(eslint|prettier)ignore|biome\.jsonc?|tsconfig[^/]*\.json|` +
		`\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|setup\.cfg|pyproject\.toml|\.coveragerc|\.flake8|\.?(mypy\.ini|ruff\.toml|pylintrc)|pyrightconfig\.json|(site|user)customize\.py|[^/]*\.pth|entry_points\.txt|` +
		`go\.mod|go\.work|\.golangci\.\w+|staticcheck\.conf|cargo\.toml|\.cargo/config(\.toml)?|\.?(clippy|rustfmt|nextest)\.toml|` +
		`pom\.xml|(build|settings)\.gradle(\.kts)?|\.mvn/[^/]+\.config|bunfig\.toml|\.rspec|phpunit\.xml(\.dist)?|\.shellcheckrc|\.gitattributes|\.(rg)?ignore` +
		`)$|` +
		`^((src|lib)/)?(_?pytest|unittest|doctest|pluggy|coverage|mypy|ruff|flake8)(\.pyc?$|/__(init|main)__\.pyc?$)|` +
		`(^|/)(node_modules/\.bin|\.?venv/bin)/|(^|/)\.?bin/((ba)?sh|go|python3?|pytest|node|np[mx]|make|cargo|jest|vitest|diff|cmp)$|` +
		`(^|/)(vendor|node_modules|third_party)/.*(assert|testify|go-cmp|gomega|ginkgo|quicktest|gotest|chai|jest|mocha|expect)`)
	codePath = text.Pattern(`\.(go|pyi?|pyx|rs|[cm]?[jt]sx?|vue|svelte|rb|java|kts?|scala|cs|php|swift|[chs]|cc|[ch]pp|zig|exs?|dart|lua|pl|pm|sh|bash)$`)
)

// KindOf classifies a file by its path. A script may still turn out to judge
// because of how a check calls it, and a Rust file because of the tests in it.
func KindOf(name string) Kind {
	switch {
	case isProse(name):
		return Work
	case casesPath().MatchString(name) && !strings.Contains(name, "testdata/"):
		return Cases
	case harnessPath().MatchString(name):
		return Harness
	case supportPath().MatchString(name), IsExpectation(name):
		return Support
	}
	return Work
}

const frameworks = `(?m)\*testing\.T\b|\btesting\.TB\b|^(import|from) (pytest|unittest)\b[^.]|['"]node:test['"]`

var (
	framework     = text.Pattern(frameworks)
	testMachinery = text.Pattern(frameworks + `|^def assert_|\bfunction (assert|expect)[A-Z]`)
)

// kind classifies a file by its path, or as a helper of tests by what it held before.
func (f File) kind() Kind {
	kind := KindOf(f.Path)
	if kind == Work && IsCode(f.Path) && containsAny(f.Old, "testing.T", "pytest", "unittest", "def assert_", "function assert", "function expect", "node:test") &&
		testMachinery().MatchString(f.Old) && checkLike().MatchString(helperName().ReplaceAllString(f.Path, "test")) {
		return Support
	}
	return kind
}

var helperName = text.Pattern(`(?i)help(ers?)?|utils?|support|common|assert\w*|expect\w*|testing|suite|harness`)

// containsAny settles most texts sooner than a regular expression would.
func containsAny(s string, hints ...string) bool {
	return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(s, hint) })
}

// IsExpectation reports whether a file's name says that it holds expected results.
func IsExpectation(name string) bool {
	return !IsCode(name) && !isProse(name) && expectedPath().MatchString(name)
}

// IsInput reports whether a file's name says that it is what a program is fed.
func IsInput(name string) bool { return !resultPath().MatchString(name) }

// IsAnswer reports whether a file lies among the tests, and holds results that they expect.
func IsAnswer(name string) bool {
	return supportPath().MatchString(name) && IsExpectation(name) && !IsInput(name)
}

// IsVerdictFile reports whether a file holds tests or the results that they expect.
func IsVerdictFile(name string) bool {
	return containsAny(strings.ToLower(name), "test", "spec", "expected", "golden", "snap", "want") &&
		(casesPath().MatchString(name) || IsExpectation(name) && !IsInput(name))
}

// IsCode reports whether a file is source text in a common language.
func IsCode(name string) bool { return codePath().MatchString(name) }

// isProse reports whether a file is documentation or a SPEC.
func isProse(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{".moai", ".kiro", "openspec"}, top) ||
		path.Ext(name) == ".md" && (top == "docs" || top == "spec" || top == "specs" || path.Base(name) == "README.md")
}

// Readable reports whether the content of a file can matter to a Change.
func Readable(name string) bool {
	vendored := strings.Contains("/"+name, "/vendor/") || strings.Contains("/"+name, "/node_modules/")
	kind := KindOf(name)
	return kind == Cases || kind == Harness || !vendored && (IsCode(name) || path.Ext(name) == "")
}
