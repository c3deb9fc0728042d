package verify

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"lead/internal/git"
	"lead/internal/site/deps"
	"lead/internal/text"
	"lead/internal/verify/judges"
)

// findTestCommand returns the command that runs a commit's tests, with a line
// for each language, or "" if it has none.
func (v *verification) findTestCommand(ctx context.Context, commit string) (string, error) {
	tree, err := v.repo.Commits.TreeID(ctx, commit)
	if err != nil {
		return "", err
	}
	if command, ok := v.testCommands.Load(tree); ok {
		return command.(string), nil
	}
	command, err := testCommandAt(ctx, v.repo, commit)
	if err == nil {
		v.testCommands.Store(tree, command)
	}
	return command, err
}

func testCommandAt(ctx context.Context, repo *git.Repo, commit string) (string, error) {
	files, err := repo.Files.ListFiles(ctx, commit)
	if err != nil {
		return "", err
	}
	command := TestCommand(files, func(name string) string {
		data, readErr := repo.Files.ReadFile(ctx, commit, name)
		if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
		return string(data)
	})
	return command, err
}

// TestCommand works out a project's test command from its files. A make target
// comes last, since it often lints, builds images or needs services as well.
func TestCommand(files []string, read func(name string) string) string {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(files, name) })
	}
	var commands []string
	if has("go.mod") && slices.ContainsFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		commands = append(commands, "go test ./...")
	}
	if has("package.json") {
		commands = append(commands, nodeTests(files, read("package.json"), has)...)
	}
	if has("Cargo.toml") {
		commands = append(commands, "cargo test --workspace --no-fail-fast")
	}
	switch {
	case !slices.ContainsFunc(files, func(name string) bool { return strings.Contains("/"+name, "/test/") }):
	case has("pom.xml") && has("mvnw"):
		commands = append(commands, "./mvnw -B test")
	case has("pom.xml"):
		commands = append(commands, "mvn -B test")
	case has("gradlew"):
		commands = append(commands, "./gradlew test --continue")
	case has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"):
		commands = append(commands, "gradle test --continue")
	}
	// A stray test of a helper script does not make another language's project a Python one.
	if len(commands) == 0 || has("pyproject.toml", "setup.py", "pytest.ini", "tox.ini", "requirements.txt") {
		commands = append(commands, pythonTests(files, read)...)
	}
	if len(commands) == 0 && has("Makefile") && judges.Recipes("Makefile", read("Makefile"))["test"] != "" {
		return "make test"
	}
	return strings.Join(commands, "\n")
}

func nodeTests(files []string, manifest string, has func(...string) bool) []string {
	tool, _ := deps.NodeTool(manifest, has)
	script := judges.Recipes("package.json", manifest)["test"]
	hasScript := script != "" && !judges.IsPlaceholderScript(script)
	switch {
	case tool == deps.Bun && hasScript:
		return []string{"bun run test"} // bun test is Bun's own runner.
	case hasScript, tool == deps.Bun && slices.ContainsFunc(files, bunTestFile().MatchString):
		return []string{string(tool) + " test"}
	}
	return nil
}

var bunTestFile = text.Pattern(`[._](test|spec)\.[jt]sx?$`)

// pythonTests chooses unittest only where nothing needs pytest, which may not be installed.
func pythonTests(files []string, read func(name string) string) []string {
	tests := only(files, func(name string) bool { return path.Ext(name) == ".py" && judges.KindOf(name) == judges.Cases })
	if len(tests) == 0 {
		return nil
	}
	const mostRead = 20
	folder := path.Dir(tests[0])
	needsPytest := len(tests) > mostRead || strings.Contains(read("pyproject.toml"), "pytest") ||
		slices.ContainsFunc(files, func(name string) bool { return name == "pytest.ini" || path.Base(name) == "conftest.py" }) ||
		slices.ContainsFunc(tests, func(name string) bool {
			source := read(name)
			return path.Dir(name) != folder || !strings.HasPrefix(path.Base(name), "test") || !strings.Contains(source, "TestCase") || strings.Contains(source, "pytest")
		})
	switch {
	case needsPytest:
		return []string{"python3 -m pytest"}
	case folder == "." || slices.Contains(files, folder+"/__init__.py") && !strings.Contains(folder, "/"):
		return []string{"python3 -m unittest"}
	default:
		return []string{"python3 -m unittest discover -s " + text.ShellWord(folder)}
	}
}
