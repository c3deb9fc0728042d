package stages

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/sandbox"
	"lead/internal/testkit"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	os.Exit(m.Run())
}

func unfenced(context.Context) error { return nil }

// reviewed is a clone in which one card can be worked on and reviewed.
type reviewed struct {
	clone
	reviewer *reviewer
}

// planned returns a card with this check, whose author runs the given shell line.
func planned(t *testing.T, class board.Class, check, author string) reviewed {
	c, _ := twoClones(t)
	c.project.Config.Recon = false
	c.project.Config.Agent.Command = `case $LEAD_ROLE:$LEAD_MILESTONE in
		author:M1) ` + author + `;;
		auditor:*) echo '{"scores": {"functionality": 1, "security": 1, "craft": 1, "consistency": 1}}';;
		peer:*) echo '{"verdicts": [{"criterion": "AC-001", "verdict": "PASS", "cites": ["test_cart.py:1"]}]}';;
		esac`
	c.task = board.Task{Card: board.Card{ID: "t1", Text: "Mend it", Class: class, Check: check}}
	r := reviewed{c, &reviewer{project: c.project, board: board.New(c.project.Store, t.TempDir()), upstream: "refs/heads/main"}}
	var err error
	r.task, err = r.reviewer.Prepare(t.Context(), r.task)
	must(t, err)
	r.work(board.Plan)
	return r
}

func (r reviewed) work(stage board.Column) {
	r.t.Helper()
	r.task.Stage = stage
	must(r.t, worker{r.project}.Work(r.t.Context(), r.task, unfenced, func(event.Event) {}))
}

func (r reviewed) review(stage board.Column, fence board.Fence) error {
	r.task.Stage = stage
	_, err := r.reviewer.Review(r.t.Context(), r.task, fence)
	return err
}

func (r reviewed) expectHold(stage board.Column, reason string) {
	r.t.Helper()
	if err := r.review(stage, unfenced); problem.KindOf(err) != problem.KindBlocked || !strings.Contains(fmt.Sprint(err), reason) {
		r.t.Errorf("got %v, want a hold with %q", err, reason)
	}
}

func TestOnlyWholeAndCurrentEvidenceMovesACard(t *testing.T) {
	r := planned(t, board.Trivial, "test -f cart", "touch cart")
	r.expectHold(board.Run, "the evidence is missing")
	r.work(board.Run)
	must(t, r.review(board.Run, unfenced))

	const branch, criteria = "refs/heads/lead/SPEC-T1-001", ".moai/specs/SPEC-T1-001/acceptance.md"
	for _, harm := range []struct{ do, undo, reason string }{
		{"echo PASS >> .moai/state/verify/*/M1.AC-001.log", "rm .moai/state/verify/*/M1.AC-001.log", "the evidence was altered"},
		{"cp " + criteria + " kept; sed s/cart/basket/ kept > " + criteria, "mv kept " + criteria, "the criterion has changed"},
		{"git update-ref " + branch + " $(git commit-tree -p " + branch + " -m More HEAD^{tree})", "git update-ref " + branch + " " + branch + "^", "the evidence is stale"},
	} {
		r.sh("bash -c '" + harm.do + "'")
		r.expectHold(board.Run, harm.reason)
		r.sh(harm.undo)
	}

	r.expectHold(board.Sync, "has no audit")
	r.work(board.Sync)
	replaced := errors.New("another lead has taken over")
	if err := r.review(board.Sync, func(context.Context) error { return replaced }); !errors.Is(err, replaced) {
		t.Errorf("got %v", err)
	}
	if r.sh("git rev-parse lead/integration") != r.task.Base {
		t.Error("a lead that was locked out merged the card")
	}
	// The second review is that of a lead whose predecessor died just after merging.
	for range 2 {
		must(t, r.review(board.Sync, unfenced))
		if r.sh("git rev-parse lead/integration") != r.sh("git rev-parse "+branch) {
			t.Error("the integration branch is not at the card's work")
		}
	}
}

func TestRunFromALanesOwnBaseIsHeld(t *testing.T) {
	r := planned(t, board.Trivial, "test -f cart", "touch cart")
	lane := r
	lane.task.Base = r.sh("git commit-tree -p HEAD -m 'Weaken the tests' HEAD^{tree}")
	lane.work(board.Run)
	r.expectHold(board.Run, "neither on lead/integration nor on your branch")
}

func TestDefectNeedsATestThatFailsWithoutTheFix(t *testing.T) {
	const write = `echo "import os, unittest" > test_cart.py; printf 'class T(unittest.TestCase):\n def test_it(self): self.assertTrue(%s)\n' `
	testkit.Need(t, "python3")
	for assertion, reason := range map[string]string{`"os.path.exists('cart')"`: "", "True": "nothing reproduces the defect"} {
		r := planned(t, board.Defect, "python3 -m unittest discover -v", "touch cart; "+write+assertion+" >> test_cart.py")
		must(t, r.review(board.Plan, unfenced))
		r.work(board.Run)
		if reason == "" {
			must(t, r.review(board.Run, unfenced))
		} else {
			r.expectHold(board.Run, reason)
		}
	}
}

func TestIntegrationCatchesUpWithTheOperatorsBranchAlone(t *testing.T) {
	r := planned(t, board.Trivial, "test -f cart", "")
	want := r.sh("git commit -q --allow-empty -m Landed; git rev-parse HEAD")
	r.sh("git switch -q -c experiment; git commit -q --allow-empty -m Experiment")
	var notice string
	r.reviewer.notify = func(_, text string) { notice = text }
	next, err := r.reviewer.Prepare(t.Context(), board.Task{Card: board.Card{ID: "t1"}})
	must(t, err)
	if next.Base != want || next.Spec != "SPEC-T1-002" {
		t.Errorf("the next start is %s at %s", next.Spec, next.Base)
	}
	if !strings.Contains(notice, "lacks the commit that you have checked out") {
		t.Errorf("the operator was told %q", notice)
	}
}

func TestRemoteLaneGetsTheMergedStartingPoint(t *testing.T) {
	home, lane := twoClones(t)
	home.sh(`git switch -qc lead/integration; touch theirs; git add theirs; git commit -qm Card
		git switch -q main; touch mine; git add mine; git commit -qm 'Not pushed'`)
	rv := &reviewer{project: home.project, board: board.New(home.project.Store, t.TempDir()), upstream: "refs/heads/main"}
	task, err := rv.Prepare(t.Context(), board.Task{Card: home.task.Card})
	must(t, err)
	home.task, lane.task = task, task
	must(t, home.sendTo(lane))
	if got := lane.sh("git ls-tree --name-only " + task.Base + "; git rev-parse lead/integration"); got != "mine\ntheirs\n"+task.Base {
		t.Errorf("the lane has:\n%s", got)
	}
}

func TestCardsFollowADetachedHeadButNoCardsWork(t *testing.T) {
	home, _ := twoClones(t)
	start, work := home.sh("git rev-parse HEAD"), home.commitOnBranch("work")
	for checkout, want := range map[string]string{"main": "refs/heads/main", start: start, "lead/" + specID: "", work: ""} {
		home.sh("git checkout -q " + checkout)
		if got, err := upstreamOf(t.Context(), home.project.Repo); err != nil || got != want {
			t.Errorf("on %s, cards follow %q (%v), want %q", checkout, got, err, want)
		}
	}
}
