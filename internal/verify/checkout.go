package verify

import (
	"context"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/site"
	"lead/internal/site/deps"
)

// built is a checkout that is kept for what its last job compiled.
type built struct {
	site *site.Site
	// plainMaven is set if that job only selected tests of Maven's.
	plainMaven bool
}

// enter makes v.site a clean checkout of commit.
func (v *verification) enter(ctx context.Context, commit string) (err error) {
	if v.site != nil && v.site.Tree.Commit() == commit && !v.spoiled {
		return nil
	}
	v.closeSite()
	request := site.Request{Use: site.Check, Commit: commit, Throwaway: v.isThrowaway(commit)}
	if v.heldOut != nil {
		request.HeldOut, request.Files = true, v.heldOut.Files
	}
	if request.Extra, err = v.specFiles(ctx, commit); err != nil {
		return err
	}
	v.site, err = v.sites.Open(ctx, request)
	return err
}

// takeBuild makes the last job's checkout v.site if this job can start from its build, and reports whether it did.
func (v *verification) takeBuild(j job) bool {
	last, commands := v.built, commandsOf(j.scripts)
	if last.site == nil || last.site.Tree.Commit() == j.commit && OnlyInspects(j.scripts) {
		return false
	}
	tools := []deps.Tool{deps.Cargo}
	if last.plainMaven && isPlainMaven(j) {
		tools = append(tools, deps.Maven)
	}
	// A search of the tree would also find what was compiled.
	if last.site.Tree.Commit() != j.commit || j.again || commands[0].Purpose == check.Inspects || !last.site.Renew(tools...) {
		v.closeBuilt()
		return false
	}
	v.closeSite()
	v.site, v.built = last.site, built{}
	return true
}

// isPlainMaven reports whether a job gives Maven no option that bears on its build. Unlike Cargo, it would not notice.
func isPlainMaven(j job) bool {
	return all(commandsOf(j.scripts), func(c check.Command) bool { return c.Demand.Runner == testrun.Maven && c.OnlySelectsTests() })
}

// leave ends a job that may have changed v.site.
func (v *verification) leave(j job, e *execution) {
	switch v.spoiled = j.trial && !j.again && e.tests().Counts().Failed > 0; {
	case v.spoiled: // Its failures may be confirmed in place.
	case v.site.MayHoldBuild() && !j.inPlace && !e.timedOut && !OnlyInspects(j.scripts):
		v.closeBuilt()
		v.site, v.built = nil, built{v.site, isPlainMaven(j)}
	default:
		v.closeSite()
	}
}

// isThrowaway reports whether a commit was made only for an experiment.
func (v *verification) isThrowaway(commit string) bool {
	return commit != v.Commit && commit != v.base() && commit != v.Origin
}

// close gives back all checkouts. They hold nothing of value, and their next user resets them.
func (v *verification) close() {
	v.closeSite()
	v.closeBuilt()
}

func (v *verification) closeSite() {
	if v.site != nil {
		_ = v.site.Close()
		v.site, v.spoiled = nil, false
	}
}

func (v *verification) closeBuilt() {
	if v.built.site != nil {
		_ = v.built.site.Close()
		v.built = built{}
	}
}
