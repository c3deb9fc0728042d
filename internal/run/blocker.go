package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/text"
	"lead/internal/verdict"
)

func (s *session) blockMilestone(ctx context.Context, m *state.Milestone, cause event.Cause, reason string) error {
	blocked := event.Blocked{Milestone: m.ID, Cause: cause, Reason: reason + leftOutClause(m), Results: event.Blocking(m.Rejection.Results)}
	if len(blocked.Results) == 0 {
		blocked.Results = m.Rejection.Results
	}
	return s.block(ctx, blocked)
}

// block writes a blocker's report and logs it.
func (s *session) block(ctx context.Context, b event.Blocked) (err error) {
	b.Criteria = state.CriterionIDs(b.Results)
	if b.Ways == nil {
		b.Ways = s.ways(b)
		b = s.withKnownFailures(b)
	}
	report := record.Blocker{Milestone: b.Milestone, Reason: b.Reason, Results: b.Results, Ways: b.Ways}
	if b.Report, err = s.record.WriteBlocker(report); err != nil {
		return err
	}
	return s.emit(ctx, b.Milestone, b)
}

// withBudget gives a command line this budget, in place of any that it names.
func withBudget(command string, usd float64) string {
	words, _ := shell.Fields(command, nil) // The lead quoted each word itself.
	if at := slices.Index(words, "--budget"); at >= 0 && at+1 < len(words) {
		words = slices.Delete(words, at, at+2)
	}
	for i, word := range words {
		words[i] = text.ShellWord(word)
	}
	return fmt.Sprintf("%s --budget %.4g", strings.Join(words, " "), usd)
}

// ways returns the ways forward from a blocker, as commands to paste.
func (s *session) ways(b event.Blocked) []event.Way {
	resolve := "lead resolve " + Arg(s.spec)
	goOn := " && " + query(s, (*state.Run).Command)
	halt := event.Way{What: "Stop here; the work is kept", Command: resolve + " halt"}
	var ways []event.Way
	switch b.Cause {
	case event.CauseBudget:
		more := withBudget(query(s, (*state.Run).Command), 2*crew.Limit(s.cfg).USD)
		return []event.Way{
			{What: "Allow the same budget once more", Command: resolve + " retry" + goOn},
			{What: "Raise the budget", Command: more},
			halt,
		}
	case event.CauseSignoff:
		for _, id := range b.Criteria {
			ways = append(ways, event.Way{What: "Say that " + id + " holds", Command: resolve + " signoff --criterion " + id})
		}
		reject := event.Way{What: "Say that it does not hold", Command: resolve + " reject --criterion " + b.Criteria[0] + ` --note "what is wrong"` + goOn}
		return append(ways, reject, event.Way{What: "Ask for changes", Command: "lead revise " + Arg(s.spec) + ` "what to change"`}, halt)
	case event.CauseVerdict, event.CauseAuthor, event.CauseEvidence:
	}
	retry := resolve + ` retry --note "a hint"`
	if b.Milestone != "" && len(s.spec.Work()) > 1 {
		retry += " --milestone " + b.Milestone
	}
	ways = []event.Way{{What: "Try again, with a hint if you have one", Command: retry + goOn}}
	var accepts []string
	for _, r := range event.Blocking(b.Results) {
		accepts = append(accepts, resolve+" accept --criterion "+r.Criterion+` --note "why"`)
	}
	if len(accepts) > 0 {
		ways = append(ways, event.Way{What: "Accept it as debt", Command: strings.Join(accepts, " && ") + goOn})
	}
	if len(accepts) == 0 && b.Cause == event.CauseAuthor {
		ways = append(ways, event.Way{What: "Overrule the author, and have the work judged as it is", Command: resolve + " recheck" + goOn})
	}
	ways = append(ways, halt)
	if b.Milestone != "" {
		ways = append(ways, event.Way{What: "Fix it by hand, and when you are done run " + resolve + " recheck", Command: `cd "$(lead takeover ` + Arg(s.spec) + `)"`})
	}
	return ways
}

// restoreRecord writes what a crash left unwritten, and blocks the run if
// evidence was emptied or altered.
func (s *session) restoreRecord(ctx context.Context) (damaged bool, err error) {
	damage, err := s.record.Replay(ctx)
	if err != nil || len(damage) == 0 {
		return false, err
	}
	results := s.state.Results()
	blocked := event.Blocked{Cause: event.CauseEvidence}
	remove := "rm"
	for _, d := range damage {
		remove += " " + text.ShellWord(d.Path)
		if !slices.Contains(state.CriterionIDs(blocked.Results), d.Criterion) {
			r := verdict.Altered(results[d.Criterion], d.Reason)
			r.Criterion, r.Evidence = d.Criterion, d.Path
			blocked.Results = append(blocked.Results, r)
		}
	}
	blocked.Reason = describe(blocked.Results)
	blocked.Ways = []event.Way{{What: "Have the lead restore the evidence from git", Command: remove + " && " + s.state.Command()}}
	if err := s.block(ctx, blocked); err != nil || s.state.Status == event.StatusRunning {
		return true, err
	}
	return true, s.emit(ctx, "", event.Stopped{Status: event.StatusBlocked, Reason: blocked.Reason})
}
