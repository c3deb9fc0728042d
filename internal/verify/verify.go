// Package verify turns a commit and its pinned checks into verdicts and evidence.
//
// A check that succeeds is only the start. Its tests must really have run, none
// that ran on the base may be missing, and it must still succeed once the
// author's changes to whatever judges it are taken back.
package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/record"
	"lead/internal/site"
	"lead/internal/spec"
	"lead/internal/verify/probe"
	"lead/internal/workspace"
)

// Verifier runs checks, each at most once on one tree. It is safe for concurrent use.
type Verifier struct {
	repo  *workspace.Repo
	sites *site.Sites
	cfg   config.Config
	kit   func() (probe.Kit, error)
	runs  memo
}

// New returns a verifier that remembers no earlier check.
func New(repo *workspace.Repo, sites *site.Sites, cfg config.Config) *Verifier {
	kit := sync.OnceValues(func() (probe.Kit, error) { return probe.Install(repo.CacheDir) })
	return &Verifier{repo: repo, sites: sites, cfg: cfg, kit: kit}
}

// Request asks for verdicts on one commit.
type Request struct {
	Spec     *spec.Spec
	Criteria []spec.Criterion
	Commit   string
	// Base is what the work started from. It may equal Commit.
	Base string
	// Origin is the base of the whole run, and $LEAD_BASE. An earlier milestone
	// may have weakened what judges a later one, so both bases are compared with.
	Origin string
	// Milestone is the one whose work lies between Base and Commit, if it is one.
	// Only its own part of the plan excuses a change to what judges.
	Milestone string
	// Planned and PlanText are the files and prose of the milestones between Origin and Commit.
	Planned  []string
	PlanText string
	// Vouched are versions of files that are the user's word, oldest first. They are never tampering.
	Vouched []workspace.Change
	Claims  []Claim
	// Final makes slow checks run too. Otherwise they are PENDING.
	Final bool
}

// Verify returns the evidence for each criterion, in order. A PASS whose method
// is the peer's means only that nothing contradicts it.
func (v *Verifier) Verify(ctx context.Context, req Request) ([]record.Evidence, error) {
	q := v.inquire(req)
	defer q.close()
	q.runAhead(ctx)
	evidence := make([]record.Evidence, len(req.Criteria))
	for i, c := range req.Criteria {
		var err error
		if evidence[i], err = q.decide(ctx, c); err != nil {
			return nil, fmt.Errorf("checking %s: %w", c.ID, err)
		}
	}
	return evidence, nil
}

// Warm runs the checks on the base, so that Verify need not. It blocks.
func (v *Verifier) Warm(ctx context.Context, req Request) {
	q := v.inquire(req)
	defer q.close()
	for _, c := range req.Criteria {
		if len(c.Scripts) == 0 || v.slow(c) && q.Base != q.Origin {
			continue
		}
		// Verify meets the same error again if it needs this run.
		if _, err := q.run(ctx, job{scripts: c.Scripts, commit: q.Base}); err != nil {
			return
		}
	}
}

// Try runs one script on a commit, to see whether it is fit to be a check.
func (v *Verifier) Try(ctx context.Context, s *spec.Spec, script check.Script, commit string) (record.Evidence, error) {
	c := spec.Criterion{Scripts: []check.Script{script}, Origin: spec.Proposed}
	evidence, err := v.Verify(ctx, Request{Spec: s, Criteria: []spec.Criterion{c}, Commit: commit, Final: true})
	if err != nil {
		return record.Evidence{}, err
	}
	return evidence[0], nil
}

const gatePrefix = "gate-"

// Gates returns the commands that lead.yaml demands at every milestone, as criteria.
func Gates(cfg config.Config) ([]spec.Criterion, error) {
	var gates []spec.Criterion
	for i, command := range cfg.Gates {
		script, err := check.Parse(command)
		if err != nil {
			return nil, problem.Input("%s: the gate %q cannot be run: %w", config.FileName, command, err).
				Fix("write it as one shell command, such as: go vet ./...")
		}
		gates = append(gates, spec.Criterion{
			ID: fmt.Sprint(gatePrefix, i+1), Title: command,
			Scripts: []check.Script{script}, ScriptFile: config.FileName, Timing: spec.Always,
		})
	}
	return gates, nil
}

func (v *Verifier) slow(c spec.Criterion) bool {
	return slices.ContainsFunc(v.cfg.Slow, func(command string) bool {
		return slices.ContainsFunc(c.Scripts, func(s check.Script) bool { return strings.Contains(s.Source, command) })
	})
}

func methodOf(c spec.Criterion, needsReading bool) event.Method {
	switch {
	case len(c.Scripts) == 0:
		return event.ByPeerInspection
	case needsReading || c.Kind() == spec.Judged:
		return event.ByPeerReading
	case c.Origin == spec.Proposed:
		return event.ByProposedCommand
	}
	return event.ByCommand
}
