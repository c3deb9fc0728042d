package conformance

import (
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"lead/internal/agent"
	"lead/internal/event"
	"lead/internal/fakemodel"
	"lead/internal/testkit"
)

func TestAShortRateLimitIsSatOutInTheOpen(t *testing.T) {
	for _, p := range programs() {
		if p.choice.Name != "glm" && p.choice.Name != "gemini" {
			continue
		}
		t.Run(p.choice.Name, func(t *testing.T) {
			testkit.Need(t, p.binary)
			var requests atomic.Int32
			r, api := setup(t, nil), serve(t, func(fakemodel.Request) fakemodel.Reply {
				if requests.Add(1) == 1 {
					return fakemodel.Reply{Fault: fakemodel.RateLimit, ResetAt: time.Now()}
				}
				return fakemodel.Say("Done.")
			})
			p.install(t, r, api.URL)
			write(t, filepath.Join(r.home, ".gemini/settings.json"), "{}") // with its retries
			j := r.job(t, event.Author, "", "Work.")
			j.run(t.Context(), t, r.agent(t, p.choice).Run, agent.Finished)
			if !slices.ContainsFunc(j.told, func(p agent.Progress) bool { return !p.WaitUntil.IsZero() }) {
				t.Error("the wait was not told")
			}
		})
	}
}
