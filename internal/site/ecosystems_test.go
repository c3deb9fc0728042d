package site_test

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"lead/internal/site"
	"lead/internal/site/deps"
	"lead/internal/testkit"
)

// Each archive is a small project. Its comment has lines of the form "key: value":
// the programs that it needs, what the user runs before committing, and a line that
// must succeed for a check, for another on its build and for an author. Packages come
// from the real registries.
func TestOrdinaryProjects(t *testing.T) {
	archives, err := os.ReadDir("testdata")
	must(t, err)
	for _, entry := range archives {
		t.Run(strings.TrimSuffix(entry.Name(), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile("testdata/" + entry.Name())
			must(t, err)
			says, content := map[string]string{}, files{}
			for line := range strings.Lines(string(archive.Comment)) {
				key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
				says[key] = value
			}
			for _, file := range archive.Files {
				content[file.Name] = string(file.Data)
			}
			if testing.Short() {
				t.Skip("it starts real package managers")
			}
			for program := range strings.FieldsSeq(says["needs"]) {
				testkit.Need(t, program)
			}
			for name, inHome := range map[string]string{"RUSTUP_HOME": ".rustup", "PYENV_ROOT": ".pyenv"} {
				t.Setenv(name, cmp.Or(os.Getenv(name), os.ExpandEnv("$HOME/"+inHome)))
			}
			t.Setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC") // These halve the CPU time of a short build.
			eachMechanism(t, content, says)
		})
	}
}

// eachMechanism installs under the strictest sandbox, and uses the result under all.
func eachMechanism(t *testing.T, content files, says map[string]string) {
	f := setup(t, strictest(), content)
	t.Setenv(site.ToolCacheVariable, f.home+"/tools")
	f.user(cmp.Or(says["user"], "true"))
	f.commit(nil)
	if author := says["author"]; author != "" {
		f.once(site.Write, author)
	}
	for i, use := range slices.Backward(testkit.Sandboxes()) {
		f.useSandbox(use)
		check := f.open(site.Check)
		check.BeginBuild()
		f.run(check, says["check"])
		if i == 0 && says["again"] != "" {
			if !check.Renew(deps.Tool(strings.Fields(says["needs"])[0])) {
				t.Fatal("the check left no build that another could use")
			}
			f.run(check, says["again"])
		}
		if i == 0 && says["edit"] != "" {
			// A later commit in another worktree has the copy, and its own source.
			name, source, _ := strings.Cut(says["edit"], " ")
			f.attempt(f.head, files{name: source + "\n"})
			f.denied(f.open(site.Check), says["check"])
		}
	}
}
