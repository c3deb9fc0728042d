package web_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"lead/internal/testkit"
	"lead/internal/web"
)

type browser struct {
	testing.TB
	ctx context.Context
}

func newBrowser(t testing.TB) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testkit.Need(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, giveUp := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(giveUp)
	ctx, end := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(end)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// await returns once a JavaScript condition holds, on whichever page.
func (b browser) await(condition string) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("!!("+condition+")")); holds {
			return
		}
	}
	shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	b.Fatalf("it never held that %s, on:\n%s", condition, shown)
}

func (b browser) sees(selector, words string) {
	b.Helper()
	b.await("document.querySelector(`" + selector + "`).innerText.includes(`" + words + "`)")
}

func TestAnOperatorWorksFromTheKeyboardAcrossUpdatesAndARestart(t *testing.T) {
	s := newSite(t)
	b := newBrowser(t)
	b.do(chromedp.Navigate(s.access.Link()))
	b.sees("#connection", "Live")
	b.await(`!location.href.includes("token") && document.cookie === ""`)

	// Unlike a keyboard, chromedp also types a shortcut whose default is prevented.
	b.do(chromedp.KeyEvent("n\bHalf a "))
	s.block()
	b.sees("#needs", "AC-002")
	s.stop()
	b.sees("#connection", "Offline")
	s.lead(0, "card", "add", "Meanwhile "+markup)
	s.serve(web.Options{})
	b.sees("#card-t1", markup)
	b.do(chromedp.KeyEvent("thought\r"))
	b.sees("#card-t2", "Half a thought")
	b.do(chromedp.Focus(chromedp.CSS("#card-t2 button")), chromedp.KeyEvent("\r"))
	b.sees("#card-t2", "picked")
	b.await(`document.activeElement.closest("#card-t2")`)
	b.do(chromedp.KeyEvent("/\bmeanwhile"))
	b.await(`document.querySelectorAll(".card").length === 1`)

	b.do(chromedp.EmulateViewport(380, 800), chromedp.Focus(chromedp.CSS("#home")), chromedp.KeyEvent("j\r"))
	b.sees(".seen", markup)
	b.await(`document.images.length === 0 && document.documentElement.scrollWidth <= 380`)
	b.sees("#connection", "Live")
	b.do(chromedp.Focus(chromedp.CSS("#accept-M2 [name=note]")), chromedp.KeyEvent("Good enough\r"))
	b.sees("#criterion-AC-002", "Good enough")
	b.do(chromedp.Focus(chromedp.CSS("#resume button")), chromedp.KeyEvent("\r"))
	b.sees("h1", "done")
	b.sees("#toast", "SPEC-ABC-001 is done")

	b.do(chromedp.Navigate("file://" + strings.TrimSpace(s.lead(0, "report", "SPEC-ABC-001"))))
	b.await(`!document.body.innerText.includes("What the lead ran")`)
	b.do(chromedp.Focus(chromedp.CSS("#criterion-AC-001 a")), chromedp.KeyEvent("\r"))
	b.sees("body", "command: cat a.txt")
}
