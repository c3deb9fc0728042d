package web_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/testkit"
	"lead/internal/web"
)

func TestOnlyTheOperatorsBrowserGetsIn(t *testing.T) {
	s := newSite(t)
	for name, spoil := range map[string]func(*http.Request){
		"another host": func(r *http.Request) {
			r.Host = "example.com"
			r.AddCookie(&http.Cookie{Name: "lead", Value: s.access.Token})
		},
		"another origin": func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:1") },
		"another port":   func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "same-site") },
	} {
		r := s.form("/cards", "text=x")
		spoil(r)
		if status, _ := s.send(r); status != http.StatusForbidden {
			t.Errorf("%s: status %d", name, status)
		}
	}
	s.post(400, "/cards", "text="+strings.Repeat("x", 1<<18), "too long")
	s.client.Jar = nil
	s.post(401, "/cards", "text=x", "lead web")
	s.get(401, "/")
	s.get(401, "/events")
	s.expect(must(http.NewRequest(http.MethodGet, s.access.Origin()+"/?token=wrong", nil)), 401, nil)
	s.holds(s.lead(0, "card", "list", "--json"), "[]")
}

func TestTheLinkOutlivesTheServerAndStaysOutOfFiles(t *testing.T) {
	s := newSite(t)
	first := s.access
	s.holds(s.lead(0, "web"), first.Link())
	s.lead(2, "web", "--new-token")
	must(exec.Command("bash", "-c", `"$0" web >web.log 2>&1`, must(os.Executable())).Output())
	if log := string(must(os.ReadFile("web.log"))); strings.Contains(log, first.Token) || !strings.Contains(log, first.Origin()) {
		t.Errorf("the log holds: %s", log)
	}
	s.stop()
	if s.serve(web.Options{}); s.access != first {
		t.Errorf("the access changed from %v to %v", first, s.access)
	}
	s.stop()
	if s.serve(web.Options{NewToken: true}); s.access.Token == first.Token {
		t.Error("the token stayed")
	}
}

func TestCardsChangeAsTheCommandsWouldChangeThem(t *testing.T) {
	s := newSite(t)
	s.post(200, "/cards", "text=장바구니 "+markup, "t1")
	s.post(422, "/cards", "text= ", "a card needs a text")
	s.post(200, "/cards/t1/pick", "")
	s.post(200, "/cards/t1/approve", "")
	s.get(200, "/", "장바구니 &lt;img", "no lead is live", "lead kanban --spawn")
	s.post(200, "/cards/t1/drop", "reason=Not now")
	for path, fields := range map[string]string{"/cards/t1/pick": "", "/cards": "text=x&check=true", "/cards/t1/move": ""} {
		if said := s.expect(s.form(path, fields), 422, nil); strings.Contains(said, "lead card") || strings.Contains(said, "--c") {
			t.Errorf("%s speaks of the command line: %s", path, said)
		}
	}
	s.get(200, "/cards/t1", "dropped: Not now", "approved")
	s.get(404, "/cards/t2", "there is no card t2")
}

func TestARunShowsItsBlockerAndLeadsToTheProof(t *testing.T) {
	s := newSite(t)
	s.block()
	s.get(200, "/", "Decide", "AC-002")
	html := s.get(200, runPath, "M2 is blocked", "PASS: claim &lt;img", "The lead saw", "1&nbsp;PASS · 1&nbsp;FAIL")
	s.get(200, runPath+"/evidence/AC-002", "cat b.txt", "&lt;img")
	s.get(200, runPath+"/diff/M2", "b.txt", "<code>&#43;&lt;img")
	s.get(200, runPath+"/diff/", "a.txt")
	s.get(200, runPath+s.find(html, `(/attempt/\d+)`), "verdict: FAIL")
	s.get(200, runPath+s.find(html, `(/transcript/[^"]+)`), "Write a")
	s.get(404, runPath+"/evidence/..%2F..%2Fagent.sh")
	s.get(404, runPath+"/transcript/..%2Fweb.json")

	path := strings.TrimSpace(s.lead(0, "report", "SPEC-ABC-001"))
	report := string(must(os.ReadFile(path)))
	s.holds(report, `href="#evidence-AC-002"`, `id="evidence-AC-002"`, "cat b.txt", "<code>&#43;&lt;img", "Content-Security-Policy")
	for _, live := range []string{"<form", "<script", s.access.Token, strings.TrimPrefix(s.home, s.access.Origin()), "do not trust"} {
		if strings.Contains(report, live) {
			t.Errorf("the report holds %s", live)
		}
	}

	output := must(filepath.Glob(".moai/state/verify/*/M1.AC-001.out"))[0]
	s.write(output, "altered\n")
	s.get(200, runPath+"/evidence/AC-001", "Do not trust this file")
	s.get(200, runPath, "1&nbsp;GAP", "do not trust")
	s.get(200, "/", "0/2")
	s.lead(0, "report", "SPEC-ABC-001")
	s.holds(string(must(os.ReadFile(path))), "do not trust what follows")
	s.write(specDir+"acceptance.md", criterion("AC-001", "z")+criterion("AC-002", "b"))
	s.get(200, runPath, "it has changed since it was checked")
}

func TestASandboxedAgentCannotAcceptItsOwnDebt(t *testing.T) {
	curl := testkit.Need(t, "curl")
	s := newSite(t)
	s.block()
	// The agent is even told the page's path. Outside a sandbox, that is enough.
	accept := `token=$(sed 's/.*"token":"\([^"]*\)".*/\1/' '` + s.project.Repo.StateDir + `/web.json')
` + curl + ` -s --noproxy '*' -w ' status %{http_code}\n' -b "lead=$token" -d 'answer=accept&criterion=AC-002&note=mine' ` + s.home + runPath + `/resolve`
	s.post(200, runPath+"/resolve", "answer=retry")
	s.lead(3, "run", "SPEC-ABC-001", "--attempts", "1", "--agent-command", "("+accept+") >b.txt")
	s.get(200, runPath+"/evidence/AC-002", "status 401")
	s.get(200, runPath, "1&nbsp;FAIL")

	s.holds(string(must(exec.Command("bash", "-c", accept).Output())), "status 200")
	s.get(200, runPath, "1&nbsp;DEBT")
}

func TestASignOffFinishesARun(t *testing.T) {
	s := newSite(t)
	s.write(specDir+"plan.md", "### M1 — Write a\nCriteria: AC-001, AC-002\n")
	s.write(specDir+"acceptance.md", criterion("AC-001", "a")+"### AC-002 — It looks right\nVerification: manual\n")
	s.block()
	s.get(200, runPath, "waits for your sign-off")
	s.post(422, runPath+"/resolve", "answer=signoff", "needs the criterion")
	s.post(200, runPath+"/resolve", "answer=signoff&criterion=AC-002", "is done")
	s.get(200, runPath, "Your word", "2&nbsp;PASS")
}

func TestAFailedAuditIsShownAndCanBeAccepted(t *testing.T) {
	s := newSite(t)
	const agent = `case $LEAD_ROLE in
author) echo a >a.txt; echo b >b.txt ;;
auditor) echo '{"scores": {"functionality": 1, "security": 0, "craft": 1, "consistency": 1}, "findings": [{"severity": "high", "text": "` + markup + `"}]}' ;;
esac`
	s.write(specDir+"plan.md", "### M1 — Write both\nCriteria: AC-001, AC-002\n")
	s.lead(0, "run", "SPEC-ABC-001", "--agent-command", agent)
	s.lead(3, "sync", "SPEC-ABC-001", "--agent-command", agent)
	s.get(200, "/", "Not ready to land")
	if html := s.get(200, runPath, "Not ready to land: its audit failed", "high: &lt;img", `id="accept-audit"`); strings.Contains(html, "merge it") {
		t.Error("the page says to merge it")
	}
	s.post(200, runPath+"/resolve", "answer=accept&criterion=audit&note=Harmless")
	s.get(200, runPath, "Ready to land, with 2 notices", "Harmless", "merge it")
	s.lead(0, "land", "SPEC-ABC-001")
	if html := s.get(200, runPath, "Landed: main has the work"); strings.Contains(html, "merge it") {
		t.Error("the page still says to merge it")
	}
}
