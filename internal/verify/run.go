package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/record"
	"lead/internal/verify/probe"
)

// job is one criterion's scripts, to be run in turn in a clean checkout of one commit.
type job struct {
	scripts []check.Script
	commit  string
	// again asks for a second run, and not the first one remembered.
	again bool
	// inPlace lets that second run use the checkout as a failed trial left it, with all that was built.
	inPlace bool
	// trial marks a commit from which the tests that a check names may be absent.
	trial bool
	// only has the tests in question. A runner may run the others too.
	only probe.Selection
	// together keeps the statements in one process, and untilRed ends separate ones at the first whose tests fail.
	together, untilRed bool
	// heldOut marks tests whose result must be written nowhere.
	heldOut bool
	// withoutPort leaves $PORT unset.
	withoutPort bool
}

// execution is what a job did, whatever was expected of it. It is shared, and never changed once it is made.
type execution struct {
	// seen has an observation for each statement of each script that began.
	seen [][]check.Observation
	// sought is what was looked for in the output as it passed.
	sought string
	// reports has an entry for each of those statements.
	reports []testrun.Report
	// cutShort says why the scripts could not begin, or not end.
	cutShort string
	timedOut bool
	readOnly bool
	// showsPort is set if it printed the site's port, and withoutPort if it was not given one.
	showsPort, withoutPort bool

	started   time.Time
	took      time.Duration
	output    []byte
	artifacts []record.Artifact
	// hint names the setting that would lift a denial in the output.
	hint string
	// rewritten are the files of tests or expected results that changed while it ran.
	rewritten []string
	// substituted are installed programs in whose place the commit's own were started.
	substituted []string
	// unopened are changed files that it was seen not to read.
	unopened []string
	// reused says, if it did not run here, where the result is from.
	reused string
}

// run is an execution held to the expectations of one criterion.
type run struct {
	*execution
	steps []step
	// verdict takes the runners at their word that tests ran; requireTests does not.
	verdict      check.Verdict
	reason       string
	needsReading bool
}

func (e *execution) judge(scripts []check.Script) *run {
	r := &run{execution: e, verdict: check.Pass}
	for n, seen := range e.seen {
		judgement := scripts[n].Judge(seen)
		for i, statement := range scripts[n].Statements {
			judged := judgement.Statements[i]
			r.steps = append(r.steps, step{check.Classify(statement), judged.Verdict, judged.Reason, seen[i].Exit, e.reports[len(r.steps)], e.unopened})
		}
		r.takeIn(judgement.Verdict, judgement.Reason, judgement.NeedsReading)
	}
	if e.cutShort != "" {
		r.verdict, r.reason = check.Fail, e.cutShort
	}
	if r.failOnFailedTests(); r.verdict == check.Fail && e.hint != "" {
		r.reason += "; " + e.hint
	}
	return r
}

// takeIn adds how further statements went. The first failure stands, or failing that the first doubt.
func (r *run) takeIn(verdict check.Verdict, reason string, needsReading bool) {
	r.needsReading = r.needsReading || needsReading
	if r.verdict == check.Pass || r.verdict != check.Fail && verdict == check.Fail {
		r.verdict, r.reason = verdict, reason
	}
}

// step is one statement of a run.
type step struct {
	check.Command
	verdict  check.Verdict
	reason   string
	exit     int
	tests    testrun.Report
	unopened []string
}

// mayHaveRead reports whether a statement that does more than inspect files can have read this one.
func (r *run) mayHaveRead(file string) bool {
	return slices.ContainsFunc(r.steps, func(s step) bool { return s.Purpose != check.Inspects && !slices.Contains(s.unopened, file) })
}

func commandsOf(scripts []check.Script) []check.Command {
	var commands []check.Command
	for _, script := range scripts {
		for _, statement := range script.Statements {
			commands = append(commands, check.Classify(statement))
		}
	}
	return commands
}

// OnlyInspects reports whether scripts do no more than look at files, which takes next to no time.
func OnlyInspects(scripts []check.Script) bool {
	return all(commandsOf(scripts), func(c check.Command) bool { return c.Purpose == check.Inspects })
}

// tests returns what the runners behind all statements did.
func (e *execution) tests() testrun.Report {
	var all testrun.Report
	for _, report := range e.reports {
		all.Add(report)
	}
	return all
}

// run does a job, unless the same commands have already run on the same files.
func (v *verification) run(ctx context.Context, j job) (*run, error) {
	return inParts(j, func(part job) (*run, error) {
		return v.runBy(ctx, part, func(key runKey) (*execution, error) {
			if e := v.known(ctx, part, key); e != nil {
				return e, nil
			}
			return v.runs.do(ctx, key, func() (*execution, error) {
				e, err := v.executeWithFittingPort(ctx, part, key.commands)
				if err == nil {
					v.keep(ctx, part, key, e)
				}
				return e, err
			})
		})
	})
}

// recall returns the run of a job if it has finished, or nil.
func (v *verification) recall(ctx context.Context, j job) *run {
	r, _ := inParts(j, func(part job) (*run, error) {
		return v.runBy(ctx, part, func(key runKey) (*execution, error) { return v.known(ctx, part, key), nil })
	})
	return r
}

// known returns what this process or an earlier one saw of a job, or nil.
func (v *verification) known(ctx context.Context, j job, key runKey) *execution {
	if e := v.runs.peek(key); e != nil {
		return e
	}
	return v.load(ctx, j, key)
}

func (v *verification) runBy(ctx context.Context, j job, get func(runKey) (*execution, error)) (*run, error) {
	key, err := v.keyOf(ctx, j)
	if err != nil {
		return nil, err
	}
	e, err := get(key)
	if e != nil && !e.serves(j.scripts) {
		key.sought = soughtBy(j.scripts)
		e, err = get(key)
	}
	if e == nil {
		return nil, err
	}
	return e.judge(j.scripts), nil
}

// serves reports whether these scripts can be judged on e. The middle of a
// long output was searched only for what the first of its users expected.
func (e *execution) serves(scripts []check.Script) bool {
	return e.sought == soughtBy(scripts) || !slices.ContainsFunc(slices.Concat(e.seen...), func(o check.Observation) bool { return o.Clipped })
}

func soughtBy(scripts []check.Script) string {
	var sought strings.Builder
	for _, script := range scripts {
		for _, statement := range script.Statements {
			fmt.Fprintf(&sought, "%q", statement.Expected())
		}
	}
	return sought.String()
}

func (v *verification) keyOf(ctx context.Context, j job) (key runKey, err error) {
	key = runKey{files: j.commit, origin: v.Origin, specFolder: v.folder().stamp, again: j.again, inPlace: j.inPlace, only: fmt.Sprintf("%q", j.only)}
	for _, script := range j.scripts {
		key.commands += script.Conduct()
	}
	// A trial differs only for pytest's FILE::NAME.
	key.trial = j.trial && strings.Contains(key.commands, "::")
	if !slices.ContainsFunc(commandsOf(j.scripts), check.Command.ReadsHistory) {
		key.files, err = v.repo.Commits.TreeID(ctx, j.commit)
	}
	return key, err
}
