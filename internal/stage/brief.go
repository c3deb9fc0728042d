package stage

import (
	"context"
	"fmt"
	"path/filepath"

	"lead/internal/bind"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/spec/load"
	"lead/internal/text"
)

// withoutPlanner writes the SPEC of a goal that is its own criterion.
func (pl *planning) withoutPlanner(ctx context.Context) (draft, error) {
	title := text.Line(pl.Goal, 100)
	demand := "This is done"
	if pl.Brief == Defect {
		demand = "This defect no longer shows. The check is its reproduction, which has to fail before the fix"
	}
	d := draft{
		"spec.md":       frontMatter(pl.ID, title) + fmt.Sprintf("# %s\n\n%s\n", text.Cell(title), text.Cell(pl.Goal)),
		"acceptance.md": fmt.Sprintf("### AC-001 — The request is met\n%s:\n%s\n", demand, text.Fence("text", text.Plain(pl.Goal))),
	}
	if pl.Check != "" {
		d["acceptance.md"] = "### AC-001 — The request is met\n" + text.Fence("bash", pl.Check) + "\n"
	}
	s, err := d.read(pl.ID)
	if err != nil {
		return nil, err
	}
	binder := bind.Binder{Spec: s, Base: pl.Base, Repo: pl.project.Repo, Crew: pl.crew, Verifier: pl.verifier}
	if pl.Check != "" {
		if passes, err := binder.Try(ctx, s.Criteria[0], pl.Check); err != nil {
			return nil, pl.noCheck("the check is not fit: " + text.Line(err.Error(), 300))
		} else if passes && pl.Brief == Defect {
			return nil, pl.noCheck("the reproduction passes before any fix")
		}
		return d, nil
	}
	if _, err := pl.crew.Ready(ctx, event.Binder); err != nil {
		return nil, err
	}
	bindings, err := binder.Propose(ctx, s.Criteria)
	if err != nil {
		return nil, err
	}
	switch b := bindings[0]; {
	case pl.Brief == Defect && b.Refusal != "":
		return nil, pl.noCheck("a defect needs a reproduction, and " + b.Refusal)
	case pl.Brief == Defect && b.Guard:
		return nil, pl.noCheck("the proposed reproduction passes before any fix")
	case b.Refusal == "":
		d[filepath.Base(s.ChecksPath)] = string(load.AppendChecks(nil, s, bind.Accepted(bindings)))
	}
	return d, pl.emit(ctx, "", bindings[0].Bound)
}

func (pl *planning) noCheck(why string) error {
	return problem.Blocked("%s", why).Fix("lead card edit %s --check 'a command that fails until this is done'", pl.Card)
}
