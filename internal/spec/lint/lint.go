// Package lint finds what makes a SPEC a weak guide before any work is spent on
// it, and agent definitions that break the depth seal.
package lint

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/spec/plan"
	"lead/internal/spec/source"
	"lead/internal/text"
)

// Severity says whether a finding makes `lead lint` fail.
type Severity string

const (
	// Error is a fault that makes a verdict wrong or impossible.
	Error Severity = "error"
	// Warning is something that the lead copes with, at a cost.
	Warning Severity = "warning"
)

// Rule names a kind of finding.
type Rule string

// The rules, beside those named by check.FlawKind.
const (
	Unreadable  Rule = "unreadable"
	Misread     Rule = "reading"
	NoCriteria  Rule = "no-criteria"
	NoCommand   Rule = "no-command"
	NoMilestone Rule = "no-milestone"
	DepthSeal   Rule = "depth-seal"
)

// Finding is one fault, with its fix.
type Finding struct {
	Severity  Severity `json:"severity"`
	Rule      Rule     `json:"rule"`
	Spec      string   `json:"spec,omitempty"`
	Criterion string   `json:"criterion,omitempty"`
	spec.Pos
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// String gives the finding as compilers do, with the fix on a line of its own.
func (f Finding) String() string {
	line := fmt.Sprintf("%s: %s: %s [%s]", f.Pos, f.Severity, f.Message, f.Rule)
	if f.Fix == "" {
		return line
	}
	return line + "\n    fix: " + f.Fix
}

// Errors counts the findings that make lint fail.
func Errors(findings []Finding) int {
	n := 0
	for _, f := range findings {
		if f.Severity == Error {
			n++
		}
	}
	return n
}

// All lints the SPECs at the given paths, several at a time. One that cannot be
// read is a finding.
func All(root string, paths []string) []Finding {
	each := make([][]Finding, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		group.Go(func() error {
			if s, err := load.At(root, path); err != nil {
				each[i] = []Finding{unreadable(source.Relative(root, path), err)}
			} else {
				each[i] = Spec(s)
			}
			return nil
		})
	}
	// No goroutine returns an error.
	_ = group.Wait()
	return slices.Concat(each...)
}

func unreadable(name string, err error) Finding {
	message, fix, _ := strings.Cut(err.Error(), "\n")
	return Finding{Severity: Error, Rule: Unreadable, Pos: spec.Pos{File: name}, Message: message, Fix: strings.TrimSpace(fix)}
}

// Spec returns the findings of one SPEC.
func Spec(s *spec.Spec) []Finding {
	var findings []Finding
	if len(s.Criteria) == 0 {
		findings = append(findings, Finding{Severity: Error, Rule: NoCriteria, Pos: spec.Pos{File: source.Relative(s.Root, s.Path)},
			Message: "the SPEC has no acceptance criteria", Fix: "add a heading such as \"### AC-001 — what must hold\" with a bash fence below it"})
	}
	for _, doubt := range s.Warnings {
		findings = append(findings, Finding{Severity: Warning, Rule: Misread, Pos: doubt.At, Message: doubt.Text})
	}
	for _, doubt := range s.Unclear {
		findings = append(findings, Finding{Severity: Warning, Rule: Misread, Pos: doubt.At, Message: doubt.Text + ", so no run will start", Fix: "have a planner read it: " + s.ConvertCommand()})
	}
	var unbound, unassigned []spec.Criterion
	for _, c := range s.Criteria {
		findings = append(findings, criterionFindings(c)...)
		if len(c.Scripts) == 0 && len(c.Omitted) == 0 && !c.Manual {
			unbound = append(unbound, c)
		}
		if c.Unassigned && c.Timing != spec.Always && c.ID != plan.VerificationID && s.Format != spec.OpenSpec {
			unassigned = append(unassigned, c)
		}
	}
	if len(unbound) > 0 {
		findings = append(findings, together(unbound, NoCommand, "no command checks %s",
			"write a bash fence for each, or have checks proposed: lead bind "+s.ID))
	}
	if len(unassigned) > 0 {
		findings = append(findings, together(unassigned, NoMilestone, "no milestone names %s, so the check waits for the last one",
			"add a line such as \"Criteria: "+unassigned[0].ID+"\" to the milestone that meets it"))
	}
	for i := range findings {
		findings[i].Spec = s.ID
	}
	return findings
}

// together makes one warning of many alike, which would bury the other findings.
func together(criteria []spec.Criterion, rule Rule, format, fix string) Finding {
	ids := spec.IDs(criteria)
	f := Finding{Severity: Warning, Rule: rule, Pos: criteria[0].At, Message: fmt.Sprintf(format, strings.Join(ids, ", ")), Fix: fix}
	if len(ids) == 1 {
		f.Criterion = ids[0]
	}
	return f
}

func criterionFindings(c spec.Criterion) []Finding {
	var findings []Finding
	add := func(kind check.FlawKind, at spec.Pos, message, fix string) {
		severity := Error
		if kind == check.ChangesState || kind == check.Publishes {
			// Checks run in a throw-away checkout, and publishing is left out of them.
			severity = Warning
		}
		findings = append(findings, Finding{Severity: severity, Rule: Rule(kind), Criterion: c.ID, Pos: at, Message: c.ID + ": " + message, Fix: fix})
	}
	for i, script := range c.Scripts {
		for _, flaw := range script.Flaws() {
			add(flaw.Kind, c.Where(i, flaw.Line), flaw.Text, flaw.Fix)
		}
	}
	for _, omitted := range c.Omitted {
		command := "`" + text.Line(omitted.Command, 80) + "`"
		if omitted.Publishes {
			add(check.Publishes, omitted.At, command+" changes state outside the checkout, and is not run", "remove it; `lead land` merges or opens the pull request")
		} else if omitted.Step {
			add(check.ChangesState, omitted.At, command+" is not run: "+omitted.Why, "if it is meant as the check, put it in a bash fence in the checks file")
		} else {
			add(check.CannotRun, omitted.At, command+" cannot run: "+omitted.Why, "write the command in full; $LEAD_BASE is the commit that the run started from")
		}
	}
	return findings
}
