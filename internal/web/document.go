package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"lead/internal/board"
	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/land"
	"lead/internal/problem"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/text"
)

// documentKind is what a click on the run page leads to. A request names a
// criterion, an event, a milestone or a call, and never a file.
type documentKind string

const (
	evidenceDocument   documentKind = "evidence"
	attemptDocument    documentKind = "attempt"
	diffDocument       documentKind = "diff"
	transcriptDocument documentKind = "transcript"
)

// largestFile is how much of one file is shown.
const largestFile = 1 << 20

type document struct {
	Title, Summary string
	Verdict        check.Verdict
	Sections       []section
	Diff           *diffView
	// Revise is set on a diff that takes comments.
	Revise *reviseView
	// Anchor is its id in a report, and Back the address of its run.
	Anchor, Back, Spec string
	// Growing marks the transcript of an agent at work.
	Growing bool
}

// section is one file, or one part of it.
type section struct {
	Name, Detail, Warning string
	Folded                bool
	Passages              []passage
}

// passage is lines that look alike.
type passage struct{ Class, Text string }

func (s *server) documentPage(r *http.Request) (page, error) {
	st, err := s.history.loadedRun(r.Context(), r.PathValue("spec"))
	if err != nil {
		return page{}, err
	}
	kind, a := documentKind(r.PathValue("kind")), newDocuments(st, diffAskedBy(r))
	if kind == evidenceDocument || kind == attemptDocument {
		a.audit(r.Context())
	}
	d, err := a.open(r.Context(), kind, r.PathValue("name"))
	d.Back, d.Spec = s.runPath(st.Spec), st.Spec
	if err == nil && d.Diff != nil && st.Revisable() {
		var card *board.Card
		card, err = s.cardOf(r.Context(), st.Spec)
		d.Revise = s.newReviseView(st.Spec, card)
	}
	return page{template: "document", Title: d.Title, Content: d, Follows: st.Spec, Still: kind == transcriptDocument && !d.Growing}, err
}

// documents opens the documents of one run.
type documents struct {
	loadedRun
	results map[string]event.Result
	diffs   diffRequest
	damage  []record.Damage
}

func newDocuments(st loadedRun, diffs diffRequest) *documents {
	a := &documents{loadedRun: st, results: map[string]event.Result{}, diffs: diffs}
	for _, b := range st.Blockers() {
		for _, r := range b.Results {
			a.results[r.Criterion] = r // A gate is in no matrix.
		}
	}
	for _, c := range append(st.Criteria(), st.Gates()...) {
		if c.Evidence != "" {
			a.results[c.ID] = event.Result{Criterion: c.ID, Verdict: c.Verdict, Reason: cmp.Or(c.Reason, c.Title), Evidence: c.Evidence}
		}
	}
	return a
}

// audit compares the evidence files with git, since anybody can edit them. It
// skips a run under way, which is still writing them and audits them before it ends.
func (a *documents) audit(ctx context.Context) {
	if a.Status == event.StatusRunning {
		return
	}
	s, err := run.SpecOf(a.project, a.Plan)
	if err != nil {
		s, err = record.Pinned(ctx, a.project.Repo, a.Spec)
	}
	var found record.Audit
	if err == nil {
		found, err = record.New(a.project.Repo, s).Audit(ctx)
	}
	if a.damage = found.Damage; err != nil {
		a.damage = append(a.damage, record.Damage{Path: record.EvidenceRef(a.Spec), Reason: err.Error()})
	}
}

func (a *documents) open(ctx context.Context, kind documentKind, name string) (document, error) {
	switch kind {
	case evidenceDocument:
		if r := a.results[name]; r.Evidence != "" {
			return document{Title: "Evidence for " + name, Verdict: r.Verdict, Summary: r.Reason, Sections: a.evidence(r.Evidence)}, nil
		}
		// An open page must not keep a verdict that has lapsed.
		if slices.ContainsFunc(a.Plan.Criteria, func(c event.PinnedCriterion) bool { return c.ID == name }) {
			return document{Title: "Evidence for " + name, Verdict: check.Pending, Summary: "It has not been checked as it now reads."}, nil
		}
	case attemptDocument:
		if i := slices.IndexFunc(a.events, func(e event.Event) bool { return strconv.FormatInt(e.Seq, 10) == name }); i >= 0 {
			if rejected, ok := a.events[i].Body.(event.Rejected); ok {
				return a.attempt(a.events[i].Milestone, rejected), nil
			}
		}
	case diffDocument:
		return a.diff(ctx, name)
	case transcriptDocument:
		if i := slices.IndexFunc(a.Calls, func(c *state.Call) bool { return c.Call == name }); i >= 0 {
			return a.transcript(a.Calls[i]), nil
		}
	}
	return document{}, problem.Input("%s has no %s for %q", a.Spec, kind, name)
}

func (a *documents) diff(ctx context.Context, milestone string) (d document, err error) {
	work, err := land.WorkOf(ctx, a.project.Repo, a.Run, milestone)
	if err != nil {
		return d, err
	}
	d = document{Title: "Diff of " + cmp.Or(milestone, "the branch"), Summary: fmt.Sprintf("From %.7s to %.7s", work.Base, work.Commit)}
	if work.Parts != nil {
		d.Summary += ", without the other work between. A file that others changed too is shown once for each fold."
	}
	d.Diff, err = newDiffView(ctx, a.project, work, a.diffs)
	return d, err
}

func (a *documents) attempt(milestone string, rejected event.Rejected) document {
	d := document{Title: "A rejected attempt at " + milestone, Summary: rejected.Reason}
	for _, r := range rejected.Results {
		if r.Verdict.Blocks() && r.Archived != "" {
			d.Sections = append(d.Sections, a.evidence(r.Archived)...)
		}
	}
	return d
}

// evidence returns a .log file, and the output and diff that lie beside it.
func (a *documents) evidence(log string) (sections []section) {
	for _, part := range []struct{ suffix, name string }{{".log", "What the lead ran"}, {".out", "What it printed"}, {".diff", "Changes to what judges it"}} {
		name := strings.TrimSuffix(log, ".log") + part.suffix
		content, err := readBelow(a.project.Root, name)
		s := section{Name: part.name, Detail: path.Base(name), Passages: plainPassages(content)}
		if i := slices.IndexFunc(a.damage, func(d record.Damage) bool { return d.Path == name || d.Kind == "" }); i >= 0 {
			s.Warning = "Do not trust this file. " + a.damage[i].String()
		}
		switch {
		case errors.Is(err, fs.ErrNotExist) && name != log:
			continue
		case err != nil:
			s.Warning = fmt.Sprintf("%v. To restore it from git: lead audit %s", err, a.Plan.Arg)
		case part.suffix == ".diff":
			s.Passages = colourPatch(content)
		}
		sections = append(sections, s)
	}
	return sections
}

func (a *documents) transcript(call *state.Call) document {
	d := document{
		Title:   strings.TrimSpace(fmt.Sprintf("%s %s's transcript", call.Milestone, call.Role)),
		Summary: fmt.Sprintf("%s %s · %s · %s", strings.TrimSpace(call.Agent+" "+call.Model), cmp.Or(call.Outcome, "is at work"), clock(call.Began), call.Usage),
		Growing: call.Ended.IsZero(),
	}
	content, err := readBelow(a.project.Repo.StateDir, call.Transcript)
	if err != nil {
		d.Sections = []section{{Name: "Transcript", Warning: fmt.Sprintf("%v. A transcript stays on the machine that ran the agent.", err)}}
		return d
	}
	prompt, work, _ := strings.Cut(strings.TrimPrefix(content, "===== prompt =====\n"), "\n===== agent =====\n")
	d.Sections = []section{
		{Name: "Its prompt", Detail: text.Count(len(prompt), "byte"), Folded: true, Passages: plainPassages(prompt)},
		{Name: "What it said and did", Detail: "its own words, not evidence", Passages: plainPassages(work)},
	}
	return d
}

func plainPassages(content string) []passage {
	if strings.TrimSpace(content) == "" {
		return nil
	}
	return []passage{{Text: text.Plain(content)}}
}

// readBelow follows no path or link out of dir: on a shared store, anyone who
// can write the log chooses the names.
func readBelow(dir, name string) (string, error) {
	file, err := os.OpenInRoot(dir, name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	const mostRead = 32 * largestFile
	data, err := io.ReadAll(io.LimitReader(file, mostRead))
	return text.Clip(text.Decode(data), largestFile), err
}
