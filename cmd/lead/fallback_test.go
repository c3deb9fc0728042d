package main

import (
	"testing"
	"time"

	"lead/internal/fakemodel"
)

func TestAFallbackCarriesOnWhileClaudeIsRateLimited(t *testing.T) {
	t.Parallel()
	limit := fakemodel.Reply{Fault: fakemodel.RateLimit, ResetAt: time.Now().Add(time.Hour)}
	p := newClaudeProject(t, twoFiles(), fakemodel.Steps(fakemodel.Write("first.txt", "one"), limit))
	p.sh(2, `echo 'fallback: {agent_command: no-such-agent}' >lead.yaml; lead run SPEC-TWO-001`, "the fallback in lead.yaml")
	p.sh(0, `echo 'fallback: {agent_command: grep -q "cut short" && test -e first.txt && echo two >second.txt, model: spare}' >lead.yaml
		CLAUDE_CODE_MAX_RETRIES=0 lead run SPEC-TWO-001 --attempts 1`,
		`claude has to wait until .*, so command \(spare\) carries on`, `AC-001.*PASS`, `(?m)^command spare +1 +1 +1 of 1`, `(?m)^claude.* 0 +0 +0 of 0 +\d+ tokens`)
}
