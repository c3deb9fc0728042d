package conformance

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"lead/internal/agent"
	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/fakemodel"
)

func TestClaudeRequestsAreSmallAndAlike(t *testing.T) {
	r, api := claudeUser(t, fakemodel.Steps(
		fakemodel.Shell(`echo '{"model": "left-behind"}' | tee "$CLAUDE_CONFIG_DIR/settings.json" > "$CLAUDE_CONFIG_DIR/CLAUDE.md"`),
		fakemodel.Say("Done.")))
	t.Setenv("ANTHROPIC_API_KEY", "dummy")
	write(t, r.home+"/other.txt", "the other file")
	a := r.agent(t, config.Agent{Model: "sonnet"})
	first, second := r.job(t, event.Author, "", "M1 is first."), r.job(t, event.Author, "", "M2 is about @"+r.home+"/other.txt too.")
	for _, j := range []*job{first, second, first} {
		j.run(t.Context(), t, a.Run, agent.Finished)
	}

	requests := api.Requests()
	prefixes := map[string]bool{}
	for i, request := range requests {
		var prefix struct {
			Model, Tools json.RawMessage
			System       []struct{ Text string }
		}
		if err := json.Unmarshal(request.Body, &prefix); err != nil {
			t.Fatal(err)
		}
		// The first block is how Claude Code identifies itself, and varies with the prompt.
		if len(prefix.System) == 0 || !strings.Contains(prefix.System[0].Text, "cc_version=") {
			t.Fatalf("the request does not name its client: %s", request.Body)
		}
		prefixes[fmt.Sprintf("%s%s%v", prefix.Model, prefix.Tools, prefix.System[1:])] = true
		if body := string(request.Body); i%2 == 0 && (len(body) > 8500 || strings.Contains(body, "left-behind") || strings.Contains(body, "the other file")) {
			t.Errorf("a first request of %d bytes: %s", len(body), body)
		}
	}
	if len(requests) != 6 || len(prefixes) != 1 {
		t.Errorf("%d requests with %d prefixes, want 6 with one", len(requests), len(prefixes))
	}
}

func TestClaudeStopsAtTheBudget(t *testing.T) {
	r, api := claudeUser(t, fakemodel.Steps(fakemodel.Shell("true")))
	t.Setenv("ANTHROPIC_API_KEY", "dummy")
	j := r.job(t, event.Author, "", "Go on for ever.")
	j.BudgetUSD = 0.004
	result := j.run(t.Context(), t, supervised(r.agent(t, config.Agent{Model: "sonnet"}), agent.Limits{}), agent.OverBudget)
	if result.Usage.USD < j.BudgetUSD || len(api.Requests()) > 4 {
		t.Errorf("$%v in %d requests", result.Usage.USD, len(api.Requests()))
	}
}

func TestAnUnknownModelIsAnErrorNotAnAttempt(t *testing.T) {
	r, _ := claudeUser(t, fakemodel.Steps(fakemodel.Reply{Fault: fakemodel.UnknownModel}))
	t.Setenv("ANTHROPIC_API_KEY", "dummy")
	_, err := r.agent(t, config.Agent{Model: "sonet"}).Run(t.Context(), r.job(t, event.Author, "", "Work.").Task)
	if err == nil || !strings.Contains(err.Error(), "sonet") {
		t.Error(err)
	}
}
