package verify

import (
	"context"

	"lead/internal/check"
	"lead/internal/site"
	"lead/internal/site/deps"
)

// keptBuild is a checkout that is kept for what a tool compiled in it.
type keptBuild struct {
	site *site.Site
	tool deps.Tool
}

// buildTool returns the tool that all of a job's statements call with its usual settings, or "".
func (j job) buildTool() deps.Tool {
	switch commands := commandsOf(j.scripts); {
	case all(commands, check.Command.IsPlainCargo):
		return deps.Cargo
	case all(commands, check.Command.IsPlainMaven):
		return deps.Maven
	}
	return ""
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

// takeBuild makes the kept checkout v.site if the job can start from its build, and reports whether it did.
func (v *verification) takeBuild(j job) bool {
	kept := v.kept
	if kept.site == nil {
		return false
	}
	tool, sameCommit := j.buildTool(), kept.site.Tree.Commit() == j.commit
	if sameCommit && tool == "" {
		return false // A later job may still use it.
	}
	if !sameCommit || kept.tool != tool || j.again || !kept.site.Renew(tool) {
		v.closeKept()
		return false
	}
	v.closeSite()
	v.site, v.kept = kept.site, keptBuild{}
	return true
}

// leave ends a job that may have changed v.site.
func (v *verification) leave(j job, e *execution) {
	v.spoiled = j.trial && !j.again && e.tests().Counts().Failed > 0
	switch {
	case v.spoiled: // Its failures may be confirmed in place.
	case v.site.MayHoldBuild() && !j.inPlace && !e.timedOut:
		v.closeKept()
		v.site, v.kept = nil, keptBuild{v.site, j.buildTool()}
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
	v.closeKept()
}

func (v *verification) closeSite() {
	if v.site != nil {
		_ = v.site.Close()
		v.site, v.spoiled = nil, false
	}
}

func (v *verification) closeKept() {
	if v.kept.site != nil {
		_ = v.kept.site.Close()
		v.kept = keptBuild{}
	}
}
