// Package verify runs a commit's pinned checks and returns facts and evidence.
// It reads no prose, and gives no verdict.
//
// A check that succeeds is only the start. Further experiments show whether its
// tests really ran, whether any that ran on the base are missing, whether it
// still succeeds with the old tests and settings put back, and whether it
// failed without the work.
package verify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/record"
	"lead/internal/site"
	"lead/internal/spec"
	"lead/internal/verify/probe"
)

// Verifier runs checks, each at most once on one tree. It is safe for concurrent use.
type Verifier struct {
	repo  *git.Repo
	sites *site.Sites
	cfg   config.Config
	kit   func() (probe.Kit, error)
	runs  memo
	// heldOut is set on a verifier that serves this one test alone.
	heldOut *HeldOutTest
	// results is nil unless they are kept for other processes.
	results *results
	// slowSuites holds the test commands that overran slowSuite on a run's first commit.
	slowSuites sync.Map
	// testCommands holds the test command of each tree that was asked about.
	testCommands sync.Map
	// unsetsPort says, for the commands that were tried without $PORT, whether they do better so.
	unsetsPort sync.Map
	// readingOrigin keeps authors who start together from each taking a checkout for that.
	readingOrigin sync.Mutex
}

// New returns a verifier that remembers no earlier check.
func New(repo *git.Repo, sites *site.Sites, cfg config.Config) *Verifier {
	kit := sync.OnceValues(func() (probe.Kit, error) { return probe.Install(repo.CacheDir) })
	return &Verifier{repo: repo, sites: sites, cfg: cfg, kit: kit}
}

// Request asks for the facts about one commit.
type Request struct {
	Spec     *spec.Spec
	Criteria []spec.Criterion
	Commit   string
	// Origin is the commit from which the run began, and $LEAD_BASE.
	Origin string
	// Work is nil when the commit's changes are taken on trust, and only the commands are run.
	Work *Work
	// TestGate adds the project's own tests. They may fail as they do on Origin or on a commit of Known.
	TestGate bool
	Known    []string
	// Final makes the checks run that are otherwise put off.
	Final bool
	// Provisional leaves out the trials whose result is easy to foresee, and assumes it.
	// A peer may start on such facts, but no fold may rest on them.
	Provisional bool
}

// Work says how a commit came about, so that its changes to judges can be tried.
type Work struct {
	// Milestone is the one whose work lies between Base and the commit. It is
	// empty, and Base is the commit, when the whole branch is checked.
	Milestone, Base string
	// Start is the commit from which the author began. Base is later if other milestones folded meanwhile.
	Start string
	// Folds are the run's so far. A check is also compared with the last commit
	// at which it held, since a milestone may weaken what only a later one runs.
	Folds []event.Folded
	// Vouched are versions of files that the user wrote or accepted, oldest first.
	Vouched []event.Edit
	Claims  []event.Claim
	// Built asks whether anything went from red to green.
	Built bool
}

// AtStart asks about criteria on the commit from which a run begins.
func AtStart(s *spec.Spec, base string, criteria []spec.Criterion) Request {
	return Request{Spec: s, Criteria: criteria, Commit: base, Origin: base}
}

// verification is the work on one request. It is not safe for concurrent use.
type verification struct {
	*Verifier
	Request
	// site is the checkout of the last run, kept for as long as no check can have changed it.
	site *site.Site
	// batch is set while the checks that only read files share a sandbox in that site.
	batch *site.Batch
	// spoiled is set while site is kept although a check may have changed it.
	spoiled   bool
	kept      keptBuild
	baselines map[baselineKey]*baseline
	overlays  map[[sha256.Size]byte]string
	folder    func() specFolder
	// passed are the runs of tests on the commit so far.
	passed []step
	// warming is set when the commit is about to be a base.
	warming bool
}

func (v *Verifier) begin(req Request) *verification {
	req.Origin = cmp.Or(req.Origin, req.Commit)
	folder := sync.OnceValue(func() specFolder { return readSpecFolder(req.Spec) })
	return &verification{Verifier: v, Request: req, baselines: map[baselineKey]*baseline{}, overlays: map[[sha256.Size]byte]string{}, folder: folder}
}

// base returns the commit that the work started from.
func (v *verification) base() string {
	if v.Work == nil {
		return v.Commit
	}
	return v.Work.Base
}

// Verify returns the facts of each criterion in order, and then those of the
// gates that the lead adds: the project's tests, and the files that changed.
func (v *Verifier) Verify(ctx context.Context, req Request) ([]Facts, error) {
	return v.begin(req).verify(ctx)
}

func (v *verification) verify(ctx context.Context) ([]Facts, error) {
	defer v.close()
	v.runAhead(ctx, v.Criteria, v.Commit)
	subjects, err := v.runCriteria(ctx)
	if err != nil {
		return nil, err
	}
	// The suite runs before any trial, while the criteria's build is still there.
	if err := v.runSuiteFirst(ctx, subjects); err != nil {
		return nil, err
	}
	for _, s := range subjects {
		if err := v.compare(ctx, s); err != nil {
			return nil, fmt.Errorf("checking %s: %w", s.Criterion.ID, err)
		}
		v.compareClaim(s)
	}
	suite, err := v.checkSuite(ctx, subjects)
	if err != nil {
		return nil, err
	}
	if err := v.findProgress(ctx, subjects); err != nil {
		return nil, err
	}
	files, err := v.checkFiles(ctx)
	if err != nil {
		return nil, err
	}
	subjects = only(append(subjects, suite, files), func(s *subject) bool { return s != nil })
	facts := make([]Facts, len(subjects))
	for i, s := range subjects {
		facts[i] = v.finish(ctx, s)
	}
	return facts, nil
}

// Warm runs the checks on the request's commit, so that Verify finds them done
// when that is the base. It blocks, and leaves errors for Verify to meet.
func (v *Verifier) Warm(ctx context.Context, req Request) { v.begin(req).warm(ctx) }

func (v *verification) warm(ctx context.Context) {
	v.warming = true
	defer v.close()
	v.readOrigin(ctx)
	var subjects []*subject
	for _, c := range v.Criteria {
		if len(c.Scripts) == 0 || v.markedSlow(c) && v.Commit != v.Origin || v.failedOnOrigin(ctx, c) {
			continue
		}
		s := v.newSubject(c)
		if s.head, _ = v.confirmed(ctx, s.on(v.Commit)); s.head == nil {
			return
		}
		subjects = append(subjects, s)
	}
	if suite, ok, _ := v.suiteBeyond(ctx, subjects); ok {
		if _, slow := v.slowSuites.Load(suite.Title); v.Commit == v.Origin || !slow && !v.markedSlow(suite) {
			_, _ = v.confirmed(ctx, job{scripts: suite.Scripts, commit: v.Commit})
		}
	}
}

// Try runs one script on a commit, to see whether it is fit to be a check. The
// evidence's verdict is only how its commands went.
func (v *Verifier) Try(ctx context.Context, s *spec.Spec, script check.Script, commit string) (record.Evidence, error) {
	c := spec.Criterion{Scripts: []check.Script{script}, Origin: spec.Proposed}
	facts, err := v.Verify(ctx, Request{Spec: s, Criteria: []spec.Criterion{c}, Commit: commit, Final: true})
	if err != nil {
		return record.Evidence{}, err
	}
	tried := facts[0].Evidence
	tried.Verdict, tried.Reason = facts[0].Outcome, facts[0].Reason
	return tried, nil
}

func (v *Verifier) markedSlow(c spec.Criterion) bool {
	return slices.ContainsFunc(v.cfg.Slow, func(command string) bool {
		return slices.ContainsFunc(c.Scripts, func(s check.Script) bool { return strings.Contains(s.Source, command) })
	})
}

func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func all[T any](items []T, hold func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !hold(item) })
}
