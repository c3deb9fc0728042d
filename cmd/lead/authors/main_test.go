package authors

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"lead/internal/cli"
	"lead/internal/sandbox"
	"lead/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"lead": func() {
		sandbox.Init()
		os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}})
}

// newProject writes files, and commits those in a folder once a shell text has
// prepared it. It returns the command that runs lead there as a new user.
func newProject(t *testing.T, files []txtar.File, folder, prepare string) func(args ...string) *exec.Cmd {
	work := t.TempDir()
	if err := txtar.Write(&txtar.Archive{Files: files}, work); err != nil {
		t.Fatal(err)
	}
	env := append(testkit.UserEnv(filepath.Join(work, "home")), "TMPDIR="+os.TempDir())
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = filepath.Join(work, folder), env
		return cmd
	}
	setup := command("bash", "-ec", "mkdir -p ~; TMPDIR=~\n"+prepare+
		"\nfind . -name '*.sh' -exec chmod +x {} +; git init -q -b main; git add -A; git commit -qm 'Start the project'")
	if output, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("making the project: %v\n%s", err, output)
	}
	return func(args ...string) *exec.Cmd { return command("lead", args...) }
}
