package run

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"time"

	"lead/internal/event"
	"lead/internal/sandbox"
	"lead/internal/text"
)

const notifyTimeout = 30 * time.Second

// notify runs the user's own command when a run is done or blocked. What
// agents said reaches it only as data, and its failure changes nothing.
func (r *runner) notify(ctx context.Context) {
	s := r.state
	if r.cfg.Notify == "" || s.Status != event.StatusDone && s.Status != event.StatusBlocked {
		return
	}
	limited, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	report, _ := json.Marshal(s.Report()) // It holds nothing that JSON cannot.
	cmd := sandbox.Trusted(limited, "bash", "-c", r.cfg.Notify)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = r.project.Root, bytes.NewReader(report), time.Second
	cmd.Env = append(os.Environ(), "LEAD_SPEC="+s.Spec, "LEAD_STATE="+string(s.Status), "LEAD_REASON="+text.Line(s.Reason, 500))
	if output, err := cmd.CombinedOutput(); err != nil {
		_ = r.notice(ctx, "", "`notify` in lead.yaml failed (%v): %s", err, text.Line(string(output), 300))
	}
}
