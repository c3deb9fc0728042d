// Package review puts criteria and questions to the peer, and confirms the lines
// that it cites and the words that it quotes.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/record"
	"lead/internal/role"
	"lead/internal/site"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verdict"
)

// Peer is the reviewer of one SPEC's work.
type Peer struct {
	Repo  *git.Repo
	Crew  *crew.Crew
	Spec  *spec.Spec
	Words UserWords
}

// Request is one change, and what is to be asked about it.
type Request struct {
	verdict.Review
	// Milestone is zero when the finished work is reviewed as a whole.
	Milestone spec.Milestone
	Attempt   int
	Work      event.Submitted
	// Since is the commit after which the peer reads the change, and Changed the
	// one against which a cited line counts as the milestone's.
	Since, Changed string
	// Existing are files of which any line counts so.
	Existing []string
	// Objections are what a peer held against the previous attempt, by criterion.
	Objections map[string]string
	// Guards are the criteria whose proposed checks passed before any work. Those
	// in Feedback are judged by the diff, and need no citation.
	Guards, Feedback []string
}

// Answers hold an opinion for every criterion and a ruling for every question of a request.
type Answers struct {
	Opinions map[string]verdict.Opinion
	Rulings  map[string]verdict.Ruling
	Defects  []event.Finding
}

// Ask calls the peer. A reply that does not count gets one repair.
func (p Peer) Ask(ctx context.Context, req Request) (_ Answers, err error) {
	brief, err := p.brief(ctx, req)
	if err != nil {
		return Answers{}, err
	}
	place, err := p.Crew.Open(ctx, site.Read, req.Work.Commit)
	if err != nil {
		return Answers{}, err
	}
	defer func() { err = errors.Join(err, place.Close()) }()
	call := crew.Call{Brief: brief, Site: place, Milestone: req.Milestone.ID, Attempt: req.Attempt}
	for _, e := range req.Criteria {
		call.Criteria = append(call.Criteria, e.Criterion)
	}
	for _, q := range req.Questions {
		call.Questions = append(call.Questions, q.ID)
	}
	r := reading{Request: req, words: p.Words, citations: &citations{
		repo: p.Repo, spec: p.Spec, base: req.Changed, existing: req.Existing, commit: req.Work.Commit, worktree: place.Dir, files: map[string]citedFile{},
	}, spec: p.Spec}
	answer, err := crew.Ask(ctx, p.Crew, call, func(reply role.PeerReply) error {
		_, fault := r.read(ctx, reply)
		return fault
	})
	if err != nil {
		return Answers{}, err
	}
	answers, _ := r.read(ctx, answer.Reply)
	if answer.Fault != "" && answer.Reply.Verdicts == nil {
		for id := range answers.Opinions {
			answers.Opinions[id] = verdict.Opinion{Fault: "the peer " + answer.Fault}
		}
		for key := range answers.Rulings {
			answers.Rulings[key] = verdict.Ruling{Fault: "the peer " + answer.Fault}
		}
	}
	for _, id := range req.Feedback {
		o := answers.Opinions[id]
		o.Diff = brief.Diff
		answers.Opinions[id] = o
	}
	return answers, r.citations.err
}

// reading holds replies against one request.
type reading struct {
	Request
	spec      *spec.Spec
	words     UserWords
	citations *citations
}

// read returns what counts of a reply, and what the peer could mend in it. Once
// it has objected the work goes back anyway, and asking again could only talk
// the objection away.
func (r reading) read(ctx context.Context, reply role.PeerReply) (Answers, error) {
	answers := Answers{Opinions: map[string]verdict.Opinion{}, Rulings: map[string]verdict.Ruling{}}
	answers.Defects = defectsIn(reply)
	var faults []error
	objected, citesChange := slices.ContainsFunc(answers.Defects, event.Finding.Grave), false
	for _, e := range r.Criteria {
		o := r.opinion(ctx, e, reply)
		if answers.Opinions[e.Criterion] = o; o.Fault != "" {
			faults = append(faults, errors.New(o.Fault))
		}
		objected = objected || o.Objects()
		citesChange = citesChange || slices.ContainsFunc(o.Cites, func(c verdict.Citation) bool { return c.Changed })
	}
	if r.NeedsChangedLine && !citesChange {
		faults = append(faults, errors.New("no check went from red to green, so a PASS must cite a line that this change adds or alters"))
	}
	for _, q := range r.Questions {
		given, ok := reply.RulingOn(q.ID)
		ruling := verdict.Ruling{Allowed: given.Allowed, Quote: text.Line(given.Quote, 1000), Reason: text.Line(given.Reason, 1000)}
		switch {
		case !ok:
			ruling.Reason = "the peer gave none"
			faults = append(faults, fmt.Errorf("it has no ruling on %s", q.ID))
		case given.Allowed && !r.words.hold(given.Quote):
			ruling.Allowed, ruling.Reason = false, fmt.Sprintf("the peer quoted %q, which is no whole sentence or line of the user's", text.Line(given.Quote, 200))
			faults = append(faults, fmt.Errorf("on %s, %s", q.ID, ruling.Reason))
		case !given.Allowed:
			objected = true
		}
		answers.Rulings[q.Key] = ruling
	}
	if objected {
		return answers, nil
	}
	return answers, errors.Join(faults...)
}

// defectsIn returns a reply's findings as single lines, the grave ones first.
func defectsIn(reply role.PeerReply) []event.Finding {
	const mostDefects = 20
	var grave, lesser []event.Finding
	for _, found := range reply.Findings {
		switch defect := (event.Finding{Severity: cmp.Or(strings.ToLower(text.Line(found.Severity, 20)), "low"), Text: text.Line(found.Text, 1000)}); {
		case defect.Text == "":
		case defect.Grave():
			grave = append(grave, defect)
		default:
			lesser = append(lesser, defect)
		}
	}
	return slices.Concat(grave, lesser)[:min(len(grave)+len(lesser), mostDefects)]
}

func (r reading) opinion(ctx context.Context, e record.Evidence, reply role.PeerReply) verdict.Opinion {
	given, ok := reply.On(e.Criterion)
	if !ok {
		return verdict.Opinion{Fault: "the peer gave no verdict on " + e.Criterion}
	}
	cites, fault := r.citations.confirm(ctx, given.Cites)
	// Without a command, cited lines are all the evidence that there can be.
	c, _ := r.spec.Criterion(e.Criterion)
	switch mustCite := given.Verdict == check.Pass && len(c.Scripts) == 0 && !slices.Contains(r.Feedback, c.ID); {
	case mustCite && fault != nil:
		return verdict.Opinion{Fault: fmt.Sprintf("the peer's PASS on %s %v", e.Criterion, fault)}
	case mustCite && len(cites) == 0:
		return verdict.Opinion{Fault: fmt.Sprintf("the peer's PASS on %s cites no file and line", e.Criterion)}
	default:
		return verdict.Opinion{Verdict: given.Verdict, Reason: text.Clip(text.Plain(given.Reason), 2000), Cites: cites}
	}
}

// Stands reports whether what the peer based an earlier PASS on is still so in this evidence.
func Stands(ctx context.Context, repo *git.Repo, earlier verdict.EarlierPass, now record.Evidence) (bool, error) {
	switch {
	case earlier.Peer != check.Pass || earlier.Fingerprint != now.Fingerprint:
		return false, nil
	case !verdict.PeerDecides(now.Result) || earlier.Commit == now.Commit:
		return true, nil
	case earlier.OutputDigest != now.OutputDigest:
		return false, nil
	}
	changes, err := repo.Diffs.Changes(ctx, earlier.Commit, now.Commit)
	return err == nil && !slices.ContainsFunc(earlier.Cites, func(cite string) bool {
		file := parseCitation(cite, "").file
		return slices.ContainsFunc(changes, func(c git.Change) bool { return file == c.Path || file == c.OldPath })
	}), err
}
