package stages

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/board"
	"lead/internal/config"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/testkit"
)

const (
	specID     = "SPEC-CART-001"
	folder     = ".moai/specs/" + specID + "/"
	acceptance = "### AC-001 — The cart exists\n```bash\ntest -f cart\n```\n\n### AC-002 — It is tidy\nThe cart is tidy.\n"
)

type clone struct {
	*transport
	t    *testing.T
	task board.Task
}

// twoClones returns the lead's clone, which has a SPEC, and a lane's that has received it.
func twoClones(t *testing.T) (home, lane clone) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	testkit.Export()
	dir := t.TempDir()
	shell(t, dir, `git init -q -b main home && git -C home commit -q --allow-empty -m Start &&
		git clone -q --bare home remote && git -C home remote add origin ../remote && git clone -q remote lane`)
	open := func(name string) clone {
		p, err := project.Open(t.Context(), filepath.Join(dir, name), config.Default())
		must(t, err)
		t.Cleanup(func() { must(t, p.Close()) })
		task := board.Task{Card: board.Card{ID: "t1", Spec: specID}, Base: shell(t, p.Root, "git rev-parse HEAD")}
		return clone{&transport{project: p, clone: name, home: name == "home"}, t, task}
	}
	home, lane = open("home"), open("lane")
	home.write(folder+"spec.md", "---\nid: "+specID+"\nstatus: draft\n---\nA cart.\n")
	home.write(folder+"acceptance.md", acceptance)
	must(t, home.sendTo(lane))
	return home, lane
}

func (c clone) sendTo(other clone) error {
	must(c.t, c.Send(c.t.Context(), c.task))
	return other.Fetch(c.t.Context(), other.task, c.clone)
}

func (c clone) write(name, content string) {
	path := filepath.Join(c.project.Root, name)
	must(c.t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(c.t, os.WriteFile(path, []byte(content), 0o600))
}

func (c clone) sh(line string) string { return shell(c.t, c.project.Root, line) }

func (c clone) spec() *spec.Spec {
	s, err := loadSpec(c.project, c.task)
	must(c.t, err)
	return s
}

func (c clone) propose(criterion string) {
	s := c.spec()
	existing, _ := os.ReadFile(s.ChecksPath)
	must(c.t, os.WriteFile(s.ChecksPath, load.AppendChecks(existing, s, []load.Proposal{{Criterion: criterion, Script: "test -f anything"}}), 0o600))
}

// commitOnBranch adds an empty commit to the card's branch.
func (c clone) commitOnBranch(message string) string {
	return c.sh(`ref=refs/heads/lead/` + specID + `; parent=$(git rev-parse -q --verify $ref || git rev-parse HEAD)
		git update-ref $ref $(git commit-tree -p $parent -m ` + message + ` HEAD^{tree}); git rev-parse $ref`)
}

func TestLaneMayChangeTheStatusAndBindButNotRewrite(t *testing.T) {
	home, lane := twoClones(t)
	lane.propose("AC-002")
	lane.write(folder+"spec.md", "---\nid: "+specID+"\nstatus: in-progress\n---\nA cart.\n")
	lane.write(folder+"acceptance.md", strings.Replace(acceptance, "test -f cart", "test -d .", 1))
	lane.write(folder+"plan.md", "### M1 — Nothing\n")
	must(t, lane.sendTo(home))

	if got := home.sh("cd " + folder + "; cat acceptance.md; test ! -e plan.md && grep status spec.md"); got != acceptance+"status: in-progress" {
		t.Errorf("the lead's SPEC is now:\n%s", got)
	}
	if origin := home.spec().Criteria[1].Origin; origin != spec.Proposed {
		t.Errorf("the check of AC-002 is %s", origin)
	}
}

func TestLanesProposalForAJudgedCriterionIsKept(t *testing.T) {
	for _, checksFile := range []string{"", "\ufeff# My checks\r\n\r\n\r\n"} {
		home, lane := twoClones(t)
		home.write(folder+"acceptance.md", acceptance+"```bash\ncat cart\n# expect: a list that reads well\n```\n")
		if checksFile != "" {
			home.write(folder+"checks.md", checksFile)
		}
		must(t, home.sendTo(lane))
		if kind := lane.spec().Criteria[1].Kind(); kind != spec.Judged {
			t.Fatalf("AC-002 is %s", kind)
		}
		lane.propose("AC-002")
		must(t, lane.sendTo(home))
		if got := home.spec().Criteria[1]; got.Origin != spec.Proposed || got.Fingerprint() != lane.spec().Criteria[1].Fingerprint() {
			t.Errorf("with the checks file %q, the lead has the check of the %s, and not the lane's", checksFile, got.Origin)
		}
	}
}

func TestLaneCannotChangeAPinnedCheck(t *testing.T) {
	for how, change := range map[string]func(lane clone){
		"through the checks file": func(lane clone) {
			lane.write(relative(lane.spec(), lane.spec().ChecksPath), "### AC-001\n```bash\ntest -d .\n```\n")
		},
		"with a line that looks like a status": func(lane clone) {
			lane.write(folder+"acceptance.md", strings.Replace(acceptance, "test -f", "status: || touch cart\ntest -f", 1))
		},
	} {
		home, lane := twoClones(t)
		pinned := home.spec().Criteria[0].Fingerprint()
		if change(lane); lane.spec().Criteria[0].Fingerprint() == pinned {
			t.Fatalf("a change %s had no effect even in the lane", how)
		}
		must(t, lane.sendTo(home))
		if home.spec().Criteria[0].Fingerprint() != pinned {
			t.Errorf("the lane changed the check %s", how)
		}
	}
}

func TestLaneMovesOnlyTheRefsOfItsCard(t *testing.T) {
	home, lane := twoClones(t)
	work := lane.commitOnBranch("work")
	forged := bundle{refs: map[string]string{record.BranchRef(specID): work, integrationRef: work, "refs/heads/other": work}}
	commit, err := forged.commit(t.Context(), lane.project.Repo, "Forged", lane.task.Base)
	must(t, err)
	lane.sh("git push -q origin " + commit + ":" + outboxRef("lane", "t1"))
	must(t, home.Fetch(t.Context(), home.task, "lane"))
	if got := home.sh("git for-each-ref --format='%(refname)' --points-at " + work); got != record.BranchRef(specID) {
		t.Errorf("moved:\n%s", got)
	}
}

func TestOperatorsWorkIsNeverOverwritten(t *testing.T) {
	home, lane := twoClones(t)
	home.write(folder+"progress.md", "my notes\n")
	lane.write(folder+"progress.md", "the lane's\n")
	mine := home.commitOnBranch("mine")
	lane.commitOnBranch("theirs")
	if err := lane.sendTo(home); problem.KindOf(err) != problem.KindBlocked {
		t.Errorf("got %v", err)
	}
	if got := home.sh("cat " + folder + "progress.md; git rev-parse " + record.BranchRef(specID)); got != "my notes\n"+mine {
		t.Errorf("got:\n%s", got)
	}
}

func TestLaneForgetsAFileThatTheOperatorRemoved(t *testing.T) {
	home, lane := twoClones(t)
	lane.propose("AC-002")
	must(t, lane.sendTo(home))
	must(t, os.Remove(home.spec().ChecksPath))
	must(t, home.sendTo(lane))
	if kind := lane.spec().Criteria[1].Kind(); kind != spec.Unbound {
		t.Errorf("AC-002 is %s in the lane", kind)
	}
}

func TestMissingRemoteIsNamed(t *testing.T) {
	home, _ := twoClones(t)
	home.sh("git remote remove origin")
	if err := home.Send(t.Context(), home.task); problem.KindOf(err) != problem.KindBlocked || !strings.Contains(err.Error(), "git remote add origin") {
		t.Errorf("got %v", err)
	}
}

func shell(t *testing.T, dir, line string) string {
	t.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
