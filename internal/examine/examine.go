// Package examine has an agent who never sees the work write tests from the SPEC,
// keeps those that could fail, and runs them where no author can read them.
package examine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/role"
	"lead/internal/site"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verify"
)

const (
	// milestonesPerCall and criteriaPerCall keep one examiner's brief within its context.
	milestonesPerCall = 8
	criteriaPerCall   = 40
	// testsPerCriterion bounds what a reply can make every later check cost.
	testsPerCriterion = 6
)

// Examiner writes held-out tests for Spec, in a worktree of Base.
type Examiner struct {
	Spec *spec.Spec
	// Revisions are the user's, oldest first.
	Revisions []string
	Base      string
	Repo      *git.Repo
	Sites     *site.Sites
	Crew      *crew.Crew
	Verifier  *verify.Verifier
}

// Batches divides criteria among calls, in the order of their milestones.
func Batches(s *spec.Spec, criteria []spec.Criterion) (batches [][]spec.Criterion) {
	milestones := 0
	for _, m := range s.Work() {
		own := slices.DeleteFunc(slices.Clone(criteria), func(c spec.Criterion) bool { return c.Milestone != m.ID })
		for part := range slices.Chunk(own, criteriaPerCall) {
			if len(batches) == 0 || milestones == milestonesPerCall || len(batches[len(batches)-1])+len(part) > criteriaPerCall {
				batches, milestones = append(batches, nil), 0
			}
			batches[len(batches)-1], milestones = append(batches[len(batches)-1], part...), milestones+1
		}
	}
	return batches
}

// Write calls the examiner once. Whatever goes wrong is in the exam, since it must block nothing.
func (x Examiner) Write(ctx context.Context, criteria []spec.Criterion) event.Examined {
	var exam event.Examined
	if err := x.write(ctx, criteria, &exam); err != nil {
		exam = event.Examined{Fault: "could not work: " + firstLine(err), Retry: true}
	}
	exam.Covers = map[string]string{}
	for _, c := range criteria {
		exam.Covers[c.ID] = wording(&exam, x.Spec, x.Revisions, c)
	}
	return exam
}

func (x Examiner) write(ctx context.Context, criteria []spec.Criterion, exam *event.Examined) error {
	answer, left, err := x.ask(ctx, criteria)
	if exam.Fault = answer.Fault; err != nil || len(answer.Reply.Checks) == 0 {
		return err
	}
	nothing, err := x.Repo.Commits.CommitFiles(ctx, "", "An empty project", nil)
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for i, files := range filesOfEach(answer.Reply.Checks, left) {
		offered := answer.Reply.Checks[i]
		n := slices.IndexFunc(criteria, func(c spec.Criterion) bool { return strings.EqualFold(c.ID, strings.TrimSpace(offered.Criterion)) })
		if n < 0 {
			exam.Dropped = append(exam.Dropped, "one names no criterion that was asked about")
			continue
		}
		c := criteria[n]
		// What must hold at every milestone may be tested through the work of any.
		test := newTest(c.ID, strings.TrimSpace(offered.Script), files, offered.Final || c.Timing == spec.Always)
		if counts[c.ID]++; counts[c.ID] > testsPerCriterion {
			exam.Dropped = append(exam.Dropped, fmt.Sprintf("%s has more than %d", c.ID, testsPerCriterion))
		} else if flaw := x.flawOf(ctx, test, nothing); flaw != "" {
			exam.Dropped = append(exam.Dropped, fmt.Sprintf("one of %s %s", c.ID, flaw))
		} else {
			test.addTo(exam)
		}
	}
	return ctx.Err()
}

// ask returns the examiner's reply, and the files that it left. They never enter git, whose objects authors can read.
func (x Examiner) ask(ctx context.Context, criteria []spec.Criterion) (answer crew.Answer[role.ExaminerReply], left []event.TestFile, err error) {
	brief := role.ExaminerBrief{Criteria: criteria, Revisions: x.Revisions}
	for _, m := range x.Spec.Work() {
		if slices.ContainsFunc(criteria, func(c spec.Criterion) bool { return c.Milestone == m.ID }) {
			brief.Milestones = append(brief.Milestones, m)
		}
	}
	place, err := x.Sites.Open(ctx, site.Request{Use: site.Write, HeldOut: true, Commit: x.Base, Extra: x.Spec.Files})
	if err != nil {
		return answer, nil, err
	}
	defer func() { err = errors.Join(err, place.Close()) }()
	before, err := noteTree(ctx, place)
	if err != nil {
		return answer, nil, err
	}
	answer, err = crew.Ask[role.ExaminerReply](ctx, x.Crew, crew.Call{Brief: brief, Site: place, Criteria: spec.IDs(criteria)}, nil)
	if err != nil || len(answer.Reply.Checks) == 0 {
		return answer, nil, err
	}
	left, err = x.filesLeft(ctx, place, before)
	return answer, left, err
}

// flawOf completes the sentence "the test …" for one that is to be dropped. It
// quotes nothing of the test, since the record holds what it says.
func (x Examiner) flawOf(ctx context.Context, test Test, nothing string) string {
	runnable, err := test.runnable()
	flawed := func(kind check.FlawKind) bool {
		return slices.ContainsFunc(runnable.Script.Flaws(), func(f check.Flaw) bool { return f.Kind == kind })
	}
	switch {
	case err != nil:
		return "is no script that the lead can run"
	case test.size() > maxTestBytes:
		return fmt.Sprintf("needs more than %d KB of files", maxTestBytes>>10)
	case !slices.ContainsFunc(runnable.Script.Statements, func(st check.Statement) bool { return st.Unread == "" }):
		return "could never fail"
	case flawed(check.Publishes):
		return "commits or publishes"
	}
	switch onBase, err := x.Verifier.TryHeldOut(ctx, x.Spec, runnable, x.Base); {
	case err != nil:
		return "cannot run: " + firstLine(err)
	case onBase == check.Gap:
		return "runs no test"
	case onBase == check.Fail:
		return ""
	}
	// A test that something is refused or absent rightly passes where there is nothing.
	if slices.ContainsFunc(runnable.Script.Statements, expectsRefusal) && !flawed(check.CannotFail) {
		return ""
	}
	if onNothing, err := x.Verifier.TryHeldOut(ctx, x.Spec, runnable, nothing); err == nil && onNothing == check.Pass {
		return "could never fail"
	}
	return ""
}

func expectsRefusal(st check.Statement) bool {
	return st.ExpectsFailure() || slices.ContainsFunc(st.Expect, func(e check.Expectation) bool { return e.Kind == check.NoMatches })
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return text.Line(line, 300)
}
