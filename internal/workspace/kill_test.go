package workspace_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"lead/internal/workspace"
)

// victimRepo names the repository in which the test binary is to work until it is killed.
const victimRepo = "WORKSPACE_TEST_VICTIM"

var kills = flag.Int("kills", 25, "how often TestKillsAtRandomInstantsLoseNothing kills")

// workUntilKilled folds and lands one file after another, and prints the name
// of each once it is written.
func workUntilKilled(dir string) {
	ctx := context.Background()
	repo := must(workspace.Open(ctx, dir))
	for n := 0; ; n++ {
		name := fmt.Sprintf("f%d-%d", os.Getpid(), n)
		tip, _, err := repo.Resolve(ctx, branch)
		tree := must(repo.Acquire(ctx, "write", must(tip, err)))
		ref := "refs/lead/S/work/" + name
		must(0, tree.Guard(ref, tip))
		must(0, os.WriteFile(filepath.Join(tree.Dir, name), []byte(name), 0o666))
		fmt.Println(name)
		work := must(tree.Snapshot(ctx, workspace.Snapshot{Parent: tip, Message: name, Ref: ref}))
		must(0, tree.Release())
		must(0, repo.UpdateRefs(ctx, both(tip, work)...))
		must(0, repo.Advance(ctx, workspace.Advance{Branch: "main", From: must(repo.Head(ctx)), To: work, Reason: "land"}))
	}
}

func TestKillsAtRandomInstantsLoseNothing(t *testing.T) {
	t.Parallel()
	f := setup(t, usualFiles)
	ctx := t.Context()
	ok(t, f.UpdateRefs(ctx, both("", f.base)...))
	f.user("echo mine >src/a.txt; git add src/a.txt")
	random := rand.New(rand.NewPCG(1, 2))

	for range *kills {
		written := killVictim(t, f.Top, time.Duration(random.IntN(120_000))*time.Microsecond)

		ok(t, f.Rescue(ctx))
		for _, name := range written {
			equal(t, "saved work", string(must(f.ReadFile(ctx, "refs/lead/S/work/"+name, name))), name)
		}
		tip := f.at(branch)
		equal(t, "the evidence ref", f.at(evidence), tip)
		tree := f.acquire(tip)
		equal(t, "the worktree", sh(t, tree.Dir, "git status --porcelain --ignored"), "")
		ok(t, tree.Release())
		ok(t, f.Advance(ctx, workspace.Advance{Branch: "main", From: f.at("main"), To: tip, Reason: "land"}))
		equal(t, "the user's checkout", f.user("git status --porcelain"), "M  src/a.txt")
	}
}

// killVictim kills the victim and its git this long after its first file, and
// returns the files that it wrote.
func killVictim(t *testing.T, dir string, after time.Duration) (written []string) {
	t.Helper()
	victim := exec.Command(os.Args[0])
	var stderr strings.Builder
	victim.Env, victim.Stderr = append(os.Environ(), victimRepo+"="+dir), &stderr
	victim.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lines := bufio.NewScanner(must(victim.StdoutPipe()))
	ok(t, victim.Start())
	for lines.Scan() {
		if written = append(written, lines.Text()); len(written) == 1 {
			defer time.AfterFunc(after, func() { _ = syscall.Kill(-victim.Process.Pid, syscall.SIGKILL) }).Stop()
		}
	}
	fails(t, fmt.Errorf("%w\n%s", victim.Wait(), &stderr), "signal: killed")
	return written
}
