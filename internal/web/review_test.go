package web_test

import (
	_ "embed"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"lead/internal/fakemodel"
	"lead/internal/testkit"
	"lead/internal/testkit/githubtest"
)

//go:embed testdata/agent.sh
var greeter string

func (s *site) sh(line string) string {
	s.Helper()
	out, err := exec.Command("bash", "-c", line).CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

func (s *site) commit(name, content string) {
	s.write(name, content)
	s.sh("git add " + name + " && git commit -qm More")
}

func TestTheBrowserAloneTakesASentenceToALandedChangeOnPostgres(t *testing.T) {
	s := newSiteOn(t, testkit.StartPostgres(t).NewDatabase())
	s.commit("agent.sh", greeter)
	s.serveWith("bash agent.sh")
	b := s.browse("/")
	b.typeIn("#new-card", "Greet the user\r")
	b.press("#added button")
	b.sees("#needs", "lead kanban --spawn")
	b.press("#start-board button")
	b.press("#need-t1 .button")
	b.sees("#assumptions", "in English")
	b.sees("#questions", "their name")
	b.sees("#step-M1", "grep -q Hello greet.py")
	b.fitsAPhone("plan")
	s.get(200, "/runs/SPEC-T1-001", "Assumptions")

	b.typeIn("#amend textarea", "Say Howdy")
	b.press("#amend button")
	b.sees("#step-M1", "grep -q Howdy greet.py")
	b.press("#approve button")
	b.sees("#toast", "t1 is approved")
	b.press(".back")
	b.sees("#need-finished", "1 finished card")
	b.fitsAPhone("board-finished")
	b.press("#need-finished a")
	b.sees("#change", "def greet")
	b.sees("#finished-SPEC-T1-001", "Open a pull request")
	b.await(`document.querySelector("#finished-SPEC-T1-001 .badge").innerText === "1 PASS"`)
	b.fitsAPhone("finished")
	b.press("#land [value=merge]")
	b.sees("#all-landed", "Nothing waits")
	s.holds(s.sh("git show main:greet.py | tr '<' ' '"), "Howdy")
	s.get(200, "/", "none waits to land")
}

func TestCommentsOnLinesBecomeOneRevisionWhichThenLands(t *testing.T) {
	s := newSite(t)
	s.commit("agent.sh", greeter)
	s.lead(0, "run", "SPEC-ABC-001", "--agent-command", "bash agent.sh")
	b := s.browse("/")
	b.press("#need-run-SPEC-ABC-001 a")
	b.sees(".keyword", "def")
	b.sees(".string", `"Howdy <img src=x>"`)
	b.typeIn(`[data-path="greet.py"] [data-new="2"]`, "\rName it better")
	b.do(chromedp.Reload())
	b.typeIn(`[data-path="greet.py"] [data-new="3"]`, "\rNo markup")
	b.sees("#revise", "2 comments")
	b.fitsAPhone("review")
	b.press("#revise .actions button")
	b.sees(`[data-path="revised.txt"]`, "Name it better")
	b.sees(`[data-path="revised.txt"]`, "greet.py:3")
	b.await(`document.querySelectorAll(".milestones li").length === 3 && !document.querySelector(".remark")`)

	s.post(422, runPath+"/land", "commit=0123abc", "has changed since")
	s.commit("a.txt", "mine\n")
	b.press("#land [value=merge]")
	b.sees(".refused", "a.txt")
	s.sh("git reset -q --keep HEAD~")
	b.press("#land [value=pr]")
	b.await(`/remote|gh/.test(document.querySelector("#toast.bad").innerText)`)
	b.typeIn("#land [name=squash]", " ")
	b.press("#land [value=merge]")
	b.sees("#notices", "Landed: main has the work")
	s.holds(s.sh("git log -1 --format=%s && cat b.txt"), "Letters")
}

func TestAnAuthorMendsAConflictAtThePressOfAButton(t *testing.T) {
	s := newSite(t)
	s.commit("agent.sh", `cat >/dev/null; case $LEAD_MILESTONE in M2) echo b >b.txt ;; *) echo a >a.txt ;; esac`)
	s.lead(0, "run", "SPEC-ABC-001", "--agent-command", "bash agent.sh")
	s.commit("a.txt", "mine\n")
	b := s.browse(runPath)
	b.press("#land [value=merge]")
	b.press("#land [value=resolve]")
	b.sees("#notices", "Landed: main has the work")
	s.holds(s.sh("git show main:a.txt main:b.txt"), "a\nb\n")
}

func TestWorkThatFailsOnTheMergeCanBeMendedToo(t *testing.T) {
	s := newSite(t)
	s.write(specDir+"plan.md", "### M1 — Write a\nCriteria: AC-001\n")
	s.write(specDir+"acceptance.md", "### AC-001 — It says a\n```bash\ngrep -x a a.txt\ntest ! -e spoiler\n```\n")
	s.lead(0, "run", "SPEC-ABC-001", "--agent-command", "bash agent.sh")
	s.commit("spoiler", "")
	s.post(422, runPath+"/land", "commit="+strings.TrimSpace(s.sh("git rev-parse lead/SPEC-ABC-001")), "Nothing was landed")
	s.get(200, runPath, "does not pass once it is merged", "Have an author mend it")
}

func TestAPullRequestOpensAtThePressOfAButton(t *testing.T) {
	hub, s := githubtest.Start(t), newSite(t)
	for _, variable := range hub.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	s.commit("agent.sh", "cat >/dev/null; echo a >a.txt; echo b >b.txt")
	s.write(specDir+"plan.md", "### M1 — Write both\nCriteria: AC-001, AC-002\n")
	s.sh("git clone -q --bare . " + hub.Dir("shop") + " && git remote add origin " + githubtest.Home)
	s.lead(0, "run", "SPEC-ABC-001", "--agent-command", "bash agent.sh")
	b := s.browse(runPath)
	b.press("#land [value=pr]")
	b.sees("#notices", githubtest.Home+"/pull/101")
	hub.Do(func() { s.holds(hub.Git("shop", "show", hub.Tip(hub.PullRequests[0])+":b.txt"), "b") })
}

func TestAFixByHandIsCheckedFromThePage(t *testing.T) {
	s := newSite(t)
	s.block()
	b := s.browse(runPath)
	b.press("#by-hand [value=recheck]")
	b.sees("#toast.bad", "is still blocked")
	b.press("#by-hand [formaction]")
	b.sees("#toast", "Edit the files in")
	_, dir, _ := strings.Cut(must(chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.querySelector("#toast").textContent`))), "\n")
	s.write(dir+"/b.txt", "b\n")
	b.press("#by-hand [value=recheck]")
	b.sees("#toast.good", "Checked.")
	b.sees("#criterion-AC-002", "PASS")
}

func TestALargeFileHidesNoOther(t *testing.T) {
	s := newSite(t)
	s.write(specDir+"plan.md", "### M1 — Write both\nCriteria: AC-001, AC-002\n")
	s.lead(0, "run", "SPEC-ABC-001", "--agent-command", `seq -f '"line %g of a large file",' 45000 >a-lock.json; echo a >a.txt; echo b >b.txt`)
	want := []string{"3 files changed", "+45002", "1 file cut", "looks generated", "<code>&#43;b</code>"}
	s.get(200, runPath, want...)
	s.get(200, runPath+"/diff/M1", want...)
	s.get(200, runPath+"/diff/?file=a-lock.json", "line 20000 of")
	s.holds(string(must(os.ReadFile(strings.TrimSpace(s.lead(0, "report", "SPEC-ABC-001"))))), want...)
	s.holds(s.lead(0, "diff", "SPEC-ABC-001", "--json"), `lines left out`, `+b\n`)
}

func TestEachBlockerHasItsOwnHintAndItsEvidenceStaysLive(t *testing.T) {
	s := newSite(t)
	s.write(specDir+"plan.md", "### M1 — Write a\nFiles: `a.txt`\nCriteria: AC-001\n\n### M2 — Write b\nFiles: `b.txt`\nDepends on: none\nCriteria: AC-002\n")
	const hinted = `case $LEAD_MILESTONE$(cat) in M1*"Try an a"*) echo a >a.txt ;; M2*"Try a b"*) echo b >b.txt ;; *) echo no >$LEAD_MILESTONE.txt ;; esac`
	s.commit("agent.sh", hinted)
	s.lead(3, "run", "SPEC-ABC-001", "--attempts", "1", "--parallel", "2", "--agent-command", "bash agent.sh")
	b := s.browse(runPath)
	b.await(`[...document.querySelectorAll(".track [href*=attempt] rect")].filter((bar) => {
		bar.scrollIntoView({block: "center"});
		const r = bar.getBoundingClientRect();
		return document.elementFromPoint(r.x + r.width/2, r.y + r.height/2) === bar;
	}).length === 2`)
	b.fitsAPhone("blocked")
	b.typeIn("#retry-M2 [name=note]", "Try a b")
	b.typeIn("#retry-M1 [name=note]", "Try an a\r")
	b.press("#resume button")
	b.sees("#criterion-AC-001", "PASS")
	b.press("#retry-M2 button")
	b.sees("#standstill", "the blocker was answered")

	b.do(chromedp.Navigate(s.home + runPath + "/evidence/AC-002"))
	b.sees("h1", "FAIL")
	s.post(200, runPath+"/resume", "")
	b.sees("h1", "PASS")
}

func TestASignOffShowsItsWordsAndCanBeRefused(t *testing.T) {
	s := newSite(t)
	s.write(specDir+"plan.md", "### M1 — Write a\nCriteria: AC-001, AC-002\n")
	s.write(specDir+"acceptance.md", criterion("AC-001", "a")+"### AC-002 — Checkout\nIt fits.\nManual: open /checkout in Safari and sign off\n")
	s.block()
	b := s.browse(runPath)
	b.sees("#finding-AC-002", "open /checkout in Safari")
	b.fitsAPhone("signoff")
	b.press("[value=reject]")
	b.sees("#toast", "what is wrong with it")
	b.typeIn("#signoff-AC-002 textarea", "The total is cut off")
	b.press("[value=reject]")
	b.await(`document.querySelector("#resume") && document.querySelector("#milestone-M2").textContent.includes("The total is cut off")`)
}

func TestARealAgentsCostsAreShown(t *testing.T) {
	testkit.Need(t, "claude")
	s := newSite(t)
	work := fakemodel.Shell("echo a >a.txt; echo b >b.txt")
	work.Context = 50_000
	api := fakemodel.Start(fakemodel.Steps(work, fakemodel.Say(`{"status": "done"}`)))
	t.Cleanup(api.Close)
	s.write(specDir+"plan.md", "### M1 — Write both\nCriteria: AC-001, AC-002\n")
	run := exec.Command(must(os.Executable()), "run", "SPEC-ABC-001", "--agent", "claude")
	run.Env = append(testkit.UserEnv(os.Getenv("HOME")), "ANTHROPIC_BASE_URL="+api.URL, "CLAUDE_CODE_OAUTH_TOKEN=dummy-token",
		"HTTPS_PROXY="+api.URL, "NO_PROXY=127.0.0.1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	out, err := run.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cost := s.find(s.lead(0, "status", "SPEC-ABC-001"), `(\$\d\.\d\d)`)
	if cost == "$0.00" {
		t.Fatalf("nothing was spent:\n%s", out)
	}
	s.get(200, "/", `"figure">`+cost)
	s.get(200, runPath, `"figure">`+cost, "51k tokens", "Cost by milestone and role", "The most tokens that one agent held")
}
