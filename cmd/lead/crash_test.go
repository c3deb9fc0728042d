package main

import (
	"bufio"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"lead/internal/testkit"
)

// crashFiles make the letters SPEC pass through every kind of step: two
// writers, a false claim, a retry, a peer and a merge.
const crashFiles = `
-- do/author-M2-1.sh --
echo wrong >b.txt
echo kept >first-attempt.txt
-- repo/.moai/specs/SPEC-ABC-001/spec.md --
---
tier: M
---
-- repo/.moai/specs/SPEC-ABC-001/plan.md --
### M1 — Write a
Depends on: none
Criteria: AC-001

### M2 — Write b
Depends on: none
Criteria: AC-002

### M3 — Write c
Depends on: M1, M2
Criteria: AC-003
`

const crashRun = "exec lead run SPEC-ABC-001 --parallel 2 --attempts 2"

// killAfter starts the run, and kills it once it has printed that many lines
// and the delay has passed. It reports whether the run was still going.
func (r *repository) killAfter(lines int, delay time.Duration) bool {
	cmd := r.command(crashRun)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		r.t.Fatal(err)
	}
	for scanner := bufio.NewScanner(out); lines > 0 && scanner.Scan(); lines-- {
		r.t.Log(scanner.Text())
	}
	time.Sleep(delay)
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	if status := cmd.ProcessState.ExitCode(); status > 0 {
		r.sh(0, crashRun) // This shows why.
		r.t.Fatalf("a run between two kills ended with status %d", status)
	}
	return !cmd.ProcessState.Exited()
}

// resume finishes the run, which must end as if nothing had happened.
func (r *repository) resume() {
	folded := r.sh(0, "git log --format=%s lead/SPEC-ABC-001 2>/dev/null; : >../log/calls")
	r.sh(0, crashRun, "is done: 3 PASS")
	for _, m := range []string{"M1", "M2", "M3"} {
		if strings.Contains(folded, m) {
			r.sh(1, "grep -e -"+m+"- ../log/calls")
		}
		r.sh(0, "grep -c '^"+m+": ' .moai/specs/*/progress.md", `^1\n$`)
	}
	r.sh(0, "git grep ^ lead/SPEC-ABC-001 -- '*.txt' | cut -d: -f2-", `^a.txt:a\nb.txt:b\nc.txt:c\nfirst-attempt.txt:kept\n$`)
	r.sh(0, "git rev-list --count lead/SPEC-ABC-001", `^4\n$`)
	r.sh(0, "lead audit SPEC-ABC-001 --finished && git fsck --no-dangling")
}

func TestARunKilledAtAnyStepResumes(t *testing.T) {
	t.Parallel()
	for lines, killed := 1, true; killed; lines++ {
		r := newLetters(t, crashFiles)
		killed = r.killAfter(lines, 0) && !strings.Contains(r.sh(0, "lead status SPEC-ABC-001"), "is done")
		r.resume()
	}
}

// TestKillsAtRandomInstants runs a short round. LEAD_KILLS=500 makes it a long one.
func TestKillsAtRandomInstants(t *testing.T) {
	t.Parallel()
	left, err := strconv.Atoi(os.Getenv("LEAD_KILLS"))
	if err != nil {
		left = 8
	}
	random := rand.New(rand.NewPCG(1, uint64(left)))
	for round := 1; left > 0; round++ {
		t.Run(strconv.Itoa(round), func(t *testing.T) {
			r := newLetters(t, crashFiles)
			for left > 0 && r.killAfter(random.IntN(8), time.Duration(random.IntN(80_000))*time.Microsecond) {
				if left--; strings.Contains(r.sh(0, "lead status SPEC-ABC-001"), "is done") {
					break
				}
			}
			r.resume()
		})
	}
}

func TestAFullDiskLeavesAResumableRun(t *testing.T) {
	t.Parallel()
	if exec.Command("unshare", "-Urm", "mount", "-t", "tmpfs", "none", t.TempDir()).Run() != nil {
		testkit.Lack(t, "this user cannot mount a small file system with unshare")
	}
	r := newLetters(t, `
-- do/author-M2.sh --
echo b >b.txt
echo kept >kept.txt
touch "$log/writing"
await full
-- on-small-disk.sh --
mkdir ../disk && mount -t tmpfs -o size=8m none ../disk && cp -a . ../disk/repo && cd ../disk/repo || exit
ln -s "$OLDPWD/../log" ../log
(bash "$OLDPWD/../await.sh" writing; cat /dev/zero >../filler; touch ../log/full) 2>/dev/null &
lead run SPEC-ABC-001
echo "status $?"
rm ../filler
lead run SPEC-ABC-001 && lead audit SPEC-ABC-001 && git show lead/SPEC-ABC-001:kept.txt
`)
	r.sh(0, "unshare -Urm bash ../on-small-disk.sh", `the disk is full(.*\n)+.*repeat this command.*\nstatus 1\n`, `is done: 3 PASS(.*\n)+kept\n$`)
}
