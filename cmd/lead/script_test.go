package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"lead/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"lead": main, "relay": relay})
}

// TestScripts runs each folder of testdata/script as a suite of its own.
func TestScripts(t *testing.T) {
	suites, err := filepath.Glob("testdata/script/*")
	if err != nil {
		t.Fatal(err)
	}
	for _, dir := range suites {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, suite(dir))
		})
	}
}

func suite(dir string) testscript.Params {
	return testscript.Params{
		Dir:                 dir,
		Setup:               freshUser,
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   exits,
			"called":  called,
			"fixture": fixture,
			"reports": reports,
			"gitinit": gitInit,
			"shop":    shop,
			"needs":   needs,
			"term":    term,
		},
	}
}

// freshUser gives a script an empty home folder and a git identity.
func freshUser(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, ".home")
	env.Setenv("HOME", home)
	// This keeps the worktrees in the folder that goes with the script.
	env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, "user-cache"))
	// Scripted agents keep their files beside the repository.
	env.Setenv("LEAD_SANDBOX_READ", env.WorkDir)
	env.Setenv("LEAD_TOOL_CACHE", testkit.ToolCache())
	env.Setenv("RUSTUP_HOME", testkit.RustupHome())
	env.Values[scriptTest{}] = env.T()
	env.Vars = append(env.Vars, testkit.GitEnv()...)
	return os.Mkdir(home, 0o700)
}

// exits runs a program and requires its exit status: exits 3 lead run SPEC.
func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM [ARG...]")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// gitInit makes the current folder a repository with all its files in one commit on main.
func gitInit(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("bash", "-c", "git init -q -b main && git add -A && git commit -q --allow-empty -m 'Start the project'"))
}

// needs skips the script when one of the programs is absent.
func needs(ts *testscript.TestScript, _ bool, programs []string) {
	for _, program := range programs {
		testkit.Need(ts.Value(scriptTest{}).(testscript.T), program)
	}
}

// scriptTest is the key under which a script finds its test.
type scriptTest struct{}
