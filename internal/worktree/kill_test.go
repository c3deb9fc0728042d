package worktree_test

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

	"lead/internal/git"
	"lead/internal/testkit/gittest"
	"lead/internal/worktree"
)

// victimRepo names the repository in which the test binary is to work until it is killed.
const victimRepo = "WORKSPACE_TEST_VICTIM"

var kills = flag.Int("kills", 25, "how often TestKillsAtRandomInstantsLoseNothing kills")

func TestMain(m *testing.M) {
	if repo := os.Getenv(victimRepo); repo != "" {
		workUntilKilled(repo)
	}
	os.Exit(gittest.Run(m))
}

// workUntilKilled folds and lands one file after another, and prints the name
// of each once it is written.
func workUntilKilled(dir string) {
	ctx := context.Background()
	repo := gittest.Must(git.Open(ctx, dir))
	pool := worktree.NewPool(repo)
	for n := 0; ; n++ {
		name := fmt.Sprintf("f%d-%d", os.Getpid(), n)
		tip, _, err := repo.Refs.Resolve(ctx, gittest.Branch)
		tree := gittest.Must(pool.Acquire(ctx, "write", gittest.Must(tip, err)))
		ref := "refs/lead/S/work/" + name
		gittest.Must(0, tree.MarkUnsaved(ref, tip))
		gittest.Must(0, os.WriteFile(filepath.Join(tree.Dir, name), []byte(name), 0o666))
		fmt.Println(name)
		work := gittest.Must(tree.Snapshot(ctx, worktree.Snapshot{Parent: tip, Message: name, Ref: ref}))
		gittest.Must(0, tree.Release())
		gittest.Must(0, repo.Refs.Update(ctx, gittest.Both(tip, work)...))
		gittest.Must(0, repo.Checkout.Advance(ctx, git.Advance{Branch: "main", From: gittest.Must(repo.Refs.Head(ctx)), To: work, Reason: "land"}))
	}
}

func TestKillsAtRandomInstantsLoseNothing(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, gittest.UsualFiles)
	ctx := t.Context()
	gittest.OK(t, f.Refs.Update(ctx, gittest.Both("", f.Base)...))
	f.Shell("echo mine >src/a.txt; git add src/a.txt")
	random := rand.New(rand.NewPCG(1, 2))

	for range *kills {
		written := killVictim(t, f.Top, time.Duration(random.IntN(120_000))*time.Microsecond)

		gittest.OK(t, f.Pool.SaveAbandoned(ctx))
		for _, name := range written {
			gittest.Equal(t, "saved work", string(gittest.Must(f.Files.ReadFile(ctx, "refs/lead/S/work/"+name, name))), name)
		}
		tip := f.At(gittest.Branch)
		gittest.Equal(t, "the evidence ref", f.At(gittest.Evidence), tip)
		tree := f.Tree(tip)
		gittest.Equal(t, "the worktree", gittest.Sh(t, tree.Dir, "git status --porcelain --ignored"), "")
		gittest.OK(t, tree.Release())
		gittest.OK(t, f.Checkout.Advance(ctx, git.Advance{Branch: "main", From: f.At("main"), To: tip, Reason: "land"}))
		gittest.Equal(t, "the user's checkout", f.Shell("git status --porcelain"), "M  src/a.txt")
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
	lines := bufio.NewScanner(gittest.Must(victim.StdoutPipe()))
	gittest.OK(t, victim.Start())
	for lines.Scan() {
		if written = append(written, lines.Text()); len(written) == 1 {
			defer time.AfterFunc(after, func() { _ = syscall.Kill(-victim.Process.Pid, syscall.SIGKILL) }).Stop()
		}
	}
	gittest.Fails(t, fmt.Errorf("%w\n%s", victim.Wait(), &stderr), "signal: killed")
	return written
}
