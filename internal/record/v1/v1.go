// Package v1 migrates what was stored in format 1, on the evidence ref and in
// the event log. It converts as the data is read and rewrites nothing, so every
// clone agrees and no crash can leave a migration half done.
//
// Format 1 differs in two ways. Its fingerprints hashed the English in which
// expectations were displayed, and it kept some facts only inside sentences: the
// user's reason for a debt, and in the log an audit and a landing.
package v1

import (
	"context"
	"strconv"
	"strings"
	"sync"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/spec"
	"lead/internal/text"
)

// Format is the version of the ledger entries that this package migrates.
const Format = 1

// Migration converts the stored results of one SPEC.
type Migration struct {
	// fingerprints maps format 1 to the present one. What is not in it stays as
	// it is, matches no criterion, and so is checked again.
	fingerprints map[judged]string
}

// judged is a criterion as it read when it got a verdict.
type judged struct{ criterion, fingerprint string }

func isOld(fingerprint string) bool {
	return fingerprint != "" && !strings.HasPrefix(fingerprint, spec.FingerprintPrefix)
}

func (m Migration) fingerprint(criterion string, fingerprint *string) {
	if now, ok := m.fingerprints[judged{criterion, *fingerprint}]; ok {
		*fingerprint = now
	}
}

// debtSentence is how format 1 worded an accepted debt: the note, then the verdict and reason that it overruled.
var debtSentence = text.Pattern(`(?s)^accepted by the user: (.*?) \(it was (FAIL|PARTIAL|GAP|PENDING): (.*)\)$`)

// Result migrates r in place.
func (m Migration) Result(r *event.Result) {
	if r.Verdict == check.Debt && r.Method == event.ByUser && r.Accepted == nil {
		r.Accepted = &event.Acceptance{Note: r.Reason, Was: check.Fail}
		if parts := debtSentence().FindStringSubmatch(r.Reason); parts != nil {
			r.Accepted = &event.Acceptance{Note: parts[1], Was: check.Verdict(parts[2]), Reason: parts[3]}
		}
	}
	m.fingerprint(r.Criterion, &r.Fingerprint)
}

// Results migrates each of results in place.
func (m Migration) Results(results []event.Result) {
	for i := range results {
		m.Result(&results[i])
	}
}

// Log migrates events. It reads a SPEC's evidence ref only once it meets an event in format 1.
type Log struct {
	repo        *git.Repo
	evidenceRef func(spec string) string

	mu         sync.Mutex
	migrations map[string]Migration
}

// NewLog returns a Log that finds each SPEC's evidence in repo, at the ref that evidenceRef names.
func NewLog(repo *git.Repo, evidenceRef func(spec string) string) *Log {
	return &Log{repo: repo, evidenceRef: evidenceRef, migrations: map[string]Migration{}}
}

// Migrate brings an event that was just decoded up to date.
func (l *Log) Migrate(ctx context.Context, e *event.Event) error {
	var results []event.Result
	switch body := e.Body.(type) {
	case event.Pinned:
		return l.migratePinned(ctx, e.Spec, body.Criteria, body.Gates)
	case event.Resolved:
		if !isOld(body.Fingerprint) {
			return nil
		}
		m, err := l.migration(ctx, e.Spec)
		m.fingerprint(body.Criterion, &body.Fingerprint)
		e.Body = body
		return err
	case event.Notice:
		e.Body = noticeAsEvent(body)
	case event.Folded:
		results = body.Results
	case event.FinalChecked:
		results = body.Results
	case event.Rejected:
		results = body.Results
	case event.Reopened:
		results = body.Results
	case event.Blocked:
		results = body.Results
	}
	for i := range results {
		if !isOld(results[i].Fingerprint) {
			continue
		}
		m, err := l.migration(ctx, e.Spec)
		if err != nil {
			return err
		}
		m.Result(&results[i])
	}
	return nil
}

// The notices in which format 1 logged an audit and a landing.
var (
	auditSentence       = text.Pattern(`(?s)^the audit (passed|failed) with (\d\.\d\d)(?:: (.*))?$`)
	landingSentence     = text.Pattern(`^landed on (\S+) at ([0-9a-f]{7})$`)
	pullRequestSentence = text.Pattern(`^pushed [0-9a-f]{7} to the pull request (\S+)$`)
)

func noticeAsEvent(notice event.Notice) event.Body {
	if parts := auditSentence().FindStringSubmatch(notice.Text); parts != nil {
		score, _ := strconv.ParseFloat(parts[2], 64) // The pattern admits only a number.
		return event.Audited{Passed: parts[1] == "passed", Score: score, Reason: parts[3]}
	}
	if parts := landingSentence().FindStringSubmatch(notice.Text); parts != nil {
		return event.Landed{Onto: parts[1], Commit: parts[2]}
	}
	if parts := pullRequestSentence().FindStringSubmatch(notice.Text); parts != nil {
		return event.Landed{URL: parts[1]}
	}
	return notice
}

func (l *Log) migratePinned(ctx context.Context, id string, lists ...[]event.PinnedCriterion) error {
	for _, criteria := range lists {
		for i, c := range criteria {
			if !isOld(c.Fingerprint) {
				continue
			}
			m, err := l.migration(ctx, id)
			if err != nil {
				return err
			}
			m.fingerprint(c.ID, &criteria[i].Fingerprint)
		}
	}
	return nil
}

func (l *Log) migration(ctx context.Context, id string) (Migration, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if m, ok := l.migrations[id]; ok {
		return m, nil
	}
	m, err := Load(ctx, l.repo, l.evidenceRef(id))
	// A lane may fetch the ref later, so its absence is remembered only until then.
	if err == nil && m.fingerprints != nil {
		l.migrations[id] = m
	}
	return m, err
}
