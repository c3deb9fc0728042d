package stages

import (
	"strings"
	"testing"

	"lead/internal/store"
)

func TestLaneSendsNoAttemptWithASecretAndNoDiscardedRun(t *testing.T) {
	home, lane := twoClones(t)
	lane.write(".env", "SHOP_KEY=Zq8vT3nLw0Rk5YbH\n")
	lane.sh(`keep() { git add work; git update-ref refs/lead/` + specID + `/$1 $(git commit-tree -p HEAD -m work $(git write-tree)); }
		cp .env work; keep work/M1-1; echo honest >work; keep work/M1-2; echo discarded >work; keep past/earlier/M1-1`)
	must(t, lane.sendTo(home))
	if sent := lane.sh("git -C ../remote cat-file --batch-all-objects --batch"); strings.Contains(sent, "Zq8vT3") || strings.Contains(sent, "discarded") {
		t.Errorf("the remote holds:\n%s", sent)
	}
	if got := home.sh("git cat-file blob refs/lead/" + specID + "/work/M1-2:work"); got != "honest" {
		t.Errorf("the honest attempt arrived as %q", got)
	}
}

func TestLaneKeepsACopyOfEditsThatItReplaces(t *testing.T) {
	home, lane := twoClones(t)
	home.write(folder+"plan.md", "### M1 — Theirs\n")
	must(t, home.sendTo(lane))
	must(t, lane.sendTo(home))
	lane.write(folder+"acceptance.md", "edited by hand")
	lane.write(folder+"plan.md", "edited too")
	home.sh("rm " + folder + "plan.md; echo More. >>" + folder + "spec.md")
	must(t, home.sendTo(lane))

	if got := lane.sh("cd .git/lead/saved/*/" + folder + "; grep '' *"); got != "acceptance.md:edited by hand\nplan.md:edited too" {
		t.Errorf("the copies are:\n%s", got)
	}
	events, err := lane.project.Store.Events(t.Context(), store.Filter{Card: lane.task.ID})
	must(t, err)
	if len(events) != 1 || !strings.Contains(events[0].Body.Line(), "acceptance.md") {
		t.Errorf("the user was told %v", events)
	}
}
