package web_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"lead/internal/testkit"
	"lead/internal/web"
)

type browser struct {
	testing.TB
	ctx context.Context
}

// sharedBrowser is one Chromium for all tests, started by the first that needs it.
type sharedBrowser struct {
	ctx  context.Context
	ends []func()
}

var chromium sharedBrowser

func (c *sharedBrowser) start(t testing.TB) {
	program, home := testkit.Need(t, "chromium"), must(os.MkdirTemp("", "browser"))
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.Env("HOME="+home), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, end := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	c.ctx, c.ends = ctx, []func(){closeTab, end, func() { _ = os.RemoveAll(home) }}
	browser{t, ctx}.do(chromedp.Navigate("about:blank"))
}

func (c *sharedBrowser) close() {
	for _, end := range c.ends {
		end()
	}
}

// newBrowser opens a tab of the shared browser.
func newBrowser(t testing.TB) browser {
	if chromium.ctx == nil {
		chromium.start(t)
	}
	ctx, closeTab := chromedp.NewContext(chromium.ctx)
	t.Cleanup(closeTab)
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 800))
	return b
}

// browse opens a page of the site, and waits until it is live.
func (s *site) browse(path string) browser {
	b := newBrowser(s)
	b.do(chromedp.Navigate(s.access.Link()))
	if path != "/" {
		b.do(chromedp.Navigate(s.home + path))
	}
	b.sees("#connection", "Live")
	return b
}

// press works a control from the keyboard, and typeIn a field.
func (b browser) press(selector string) { b.Helper(); b.typeIn(selector, "\r") }

func (b browser) typeIn(selector, keys string) {
	b.Helper()
	b.await("document.readyState === 'complete' && document.querySelector(`" + selector + "`)?.matches(':not(:disabled)')")
	b.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

// middleOf returns where a mouse would press an element.
func (b browser) middleOf(selector string) (x, y float64) {
	b.await("document.querySelector(`" + selector + "`)")
	at := must(chromedp.Run(b.ctx, chromedp.Evaluate[[]float64]("(() => { const e = document.querySelector(`"+selector+"`); e.scrollIntoView({block: 'center'});"+
		"const r = e.getBoundingClientRect(); return [r.x + r.width/2, r.y + r.height/2] })()")))
	return at[0], at[1]
}

// fitsAPhone also saves pictures of the page at both widths, if LEAD_SCREENSHOTS names a folder.
func (b browser) fitsAPhone(name string) {
	b.Helper()
	for _, width := range []int64{380, 1280} {
		b.do(chromedp.EmulateViewport(width, 800))
		b.await(fmt.Sprint("document.documentElement.scrollWidth <= ", width, " && document.images.length === 0"))
		if dir := os.Getenv("LEAD_SCREENSHOTS"); dir != "" {
			must(0, os.WriteFile(fmt.Sprintf("%s/%s-%d.png", dir, name, width), must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100))), 0o666))
		}
	}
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
	b := s.browse("/")
	b.await(`!location.href.includes("token") && document.cookie === ""`)

	// Unlike a keyboard, chromedp also types a shortcut whose default is prevented.
	b.do(chromedp.KeyEvent("n\bHalf a "))
	s.block()
	b.sees("#needs", "AC-002")
	s.stop()
	b.sees("#connection", "Offline")
	b.do(chromedp.KeyEvent("\r"))
	b.sees("#toast", "The server is away")
	s.lead(0, "card", "add", "Meanwhile "+markup)
	s.serve(web.Options{})
	b.sees("#card-t1", markup)
	b.await(`document.querySelector("#toast").innerText === ""`)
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
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"}))
	b.sees("body", "command: cat b.txt")
	b.sees("#criteria", "Good enough")
}
