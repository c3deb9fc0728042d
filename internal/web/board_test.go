package web_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/store"
	"lead/internal/web"
)

func (s *site) addCards(texts ...string) *board.Board {
	cards := board.New(s.project.Store, s.project.Repo.StateDir)
	for _, text := range texts {
		must(cards.Add(s.Context(), board.Draft{Text: text}))
	}
	return cards
}

func TestASecondClickDoesNotReachTheNextCard(t *testing.T) {
	s := newSite(t)
	cards := s.addCards("One", "Two", "Three")
	b := s.browse("/")
	// The page's clock stands still, so that a slow machine cannot make two clicks of the pair.
	b.await(`performance.now = () => 1`)
	x, y := b.middleOf("#card-t1 .drop")
	b.do(chromedp.MouseClickXY(x, y))
	b.await(fmt.Sprintf(`document.elementFromPoint(%f, %f).matches("#card-t2 .drop")`, x, y))
	b.do(chromedp.MouseClickXY(x, y))
	b.await(`document.activeElement.closest(".card")`)

	b.press("#card-t3 [name=before]")
	b.await(`document.querySelector(".card").id === "card-t3"`)
	if card := must(cards.Card(t.Context(), "t2")); card.State != board.Queued {
		t.Errorf("the next card is %s", card.State)
	}
	b.await(`performance.now = () => 10000`)
	x, y = b.middleOf("#card-t2 .drop")
	b.do(chromedp.MouseClickXY(x, y))
	b.sees("#card-t2", "dropped")
}

func TestCardsAreTypedFoundAndEdited(t *testing.T) {
	s := newSite(t)
	s.addCards(append([]string{"Cap the\ncart at ten", "\u110c\u1161\u11bc\u1107\u1161\u1100\u116e\u1102\u1175 비우기"}, strings.Fields(strings.Repeat("Filler ", 24))...)...)
	b := s.browse("/cards/t1")
	b.do(chromedp.KeyEvent("n"))
	b.await(`document.activeElement.id === "new-card" && document.querySelector("#connection.good")`)
	b.do(chromedp.KeyEvent("First\rSecond\r"))
	b.await(`/Second\s+t28/.test(document.querySelector("#added").innerText) && document.querySelector("#columns").offsetTop < 500`)
	for _, query := range []string{"TEN cap", "the cart", "장바구니", "first"} {
		if found := strings.Count(s.get(200, "/?q="+url.QueryEscape(query)), "<article"); found != 1 {
			t.Errorf("%q finds %d cards", query, found)
		}
	}
	b.typeIn("#filter", "nothing")
	b.sees("#no-match", "No card matches")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.await(`document.querySelectorAll(".card").length === 25`)

	b.press("#card-t1 a")
	b.press("#editing summary")
	b.typeIn("#edit [name=text]", "Now ")
	b.typeIn("#edit [name=needs]", "t2\r")
	b.sees("#heading", "needs t2")
	b.sees("#card .prose", "Now ")
	b.fitsAPhone("card")
	b.press("#pick button")
	b.press(".back")
	b.sees("#card-t1", "needs t2, which is not picked")
	b.fitsAPhone("board")
	b.do(chromedp.EmulateViewport(380, 800))
	b.await(`[...document.querySelectorAll(".card button")].every((button) => button.offsetHeight >= 44)`)

	s.stop()
	s.serve(web.Options{NewToken: true})
	b.sees("#connection", "new link")
	b.press("#card-t2 button")
	b.sees("#toast", "This link has ended")
}

func TestRetryingACardAnswersItsRun(t *testing.T) {
	s := newSite(t)
	s.lead(0, "card", "add", "Letters", "--spec", "SPEC-ABC-001")
	s.lead(0, "card", "pick", "t1", "--approve")
	lead := func() string {
		return s.lead(3, "factory", "1", "--spawn", "--until-idle", "--attempts", "1", "--agent-command", "bash agent.sh")
	}
	lead()
	s.get(200, "/", `id="need-run-SPEC-ABC-001"`)
	s.post(200, runPath+"/resolve", "answer=halt")
	lead()
	s.get(200, "/", `id="need-t1"`, "is halted")
	s.post(200, "/cards/t1/retry", "", "tried again")
	lead()
	s.get(200, runPath, "after 2 attempts")
	s.post(200, "/cards/t1/unpick", "")
	if html := s.get(200, "/"); strings.Contains(html, `id="needs"`) {
		t.Errorf("a card that is not picked needs the user:\n%s", html)
	}
}

func TestACardIsNotWithALaneThatIsGone(t *testing.T) {
	s := newSite(t)
	s.addCards("One")
	must(0, s.project.Store.Write(t.Context(), func(tx store.Tx) error {
		_, err := tx.ExecContext(t.Context(), "UPDATE cards SET state = 'working', col = 'run', lane = 'lane-1'")
		return err
	}))
	s.get(200, "/", "left by lane-1")
	s.get(200, "/cards/t1", "left by lane-1")
	s.holds(s.lead(0, "card", "list"), "left by lane-1")
}

func TestATranscriptFollowsItsAgent(t *testing.T) {
	s := newSite(t)
	transcript := s.project.Repo.StateDir + "/said.txt"
	said := "===== prompt =====\n\n===== agent =====\n" + strings.Repeat("a line\n", 200)
	s.write(transcript, said)
	log := func(body event.Body) {
		must(s.project.Store.Append(t.Context(), event.Event{Spec: "SPEC-ABC-001", Body: body}))
	}
	log(event.Launched{Host: "elsewhere"})
	log(event.AgentStarted{Call: "c1", Role: event.Author, Transcript: "said.txt"})
	b := s.browse(runPath + "/transcript/c1")
	s.write(transcript, said+strings.Repeat("another\n", 200)+"the last\n")
	log(event.AgentWorked{Call: "c1"})
	b.sees("#document", "the last")
	b.await(`scrollY + innerHeight >= document.documentElement.scrollHeight - 1`)
}
