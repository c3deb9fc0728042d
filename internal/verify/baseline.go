package verify

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/spec"
	"lead/internal/verify/tamper"
	"lead/internal/workspace"
)

// baseline is an earlier commit, and what has happened since to the things that judge.
type baseline struct {
	*tamper.Study
	commit string
	// distant marks the run's origin, when the milestone started from a later commit.
	distant  bool
	fixtures func() ([]tamper.Edit, error)
}

func (b *baseline) isOld(test testrun.Test) bool { return !b.IsNew(test.Suite, test.Title()) }

// compare holds a check that succeeded against what there was before the work.
func (q *inquiry) compare(ctx context.Context, f *finding) error {
	if !slices.ContainsFunc(f.head.steps, func(s step) bool { return s.purpose != inspects }) {
		return nil
	}
	if err := q.study(ctx); err != nil {
		return err
	}
	for _, b := range q.baselines {
		edits, err := q.judgesOf(ctx, f, b)
		if err != nil {
			return err
		}
		for _, test := range []func(context.Context, *finding, *baseline, []tamper.Edit) error{
			q.rejectIdleChecks, q.rejectMeddling, q.rejectCribbing, q.requireSameTests, q.tryOldHarness, q.tryOldTests,
			q.tryUnrigged, q.showPlannedEdits, q.tryRedTests, q.tryOldSource,
		} {
			if err := test(ctx, f, b, edits); err != nil || !f.Verdict.Settled() {
				return err
			}
		}
	}
	return nil
}

// study looks at the changes since the base and since the origin, once.
func (q *inquiry) study(ctx context.Context) error {
	if q.baselines != nil {
		return nil
	}
	whole := tamper.NewPlan(q.Planned, q.PlanText)
	own := whole
	if q.Spec != nil {
		work := q.Spec.Work()
		if i := slices.IndexFunc(work, func(m spec.Milestone) bool { return m.ID == q.Milestone }); i >= 0 && len(work) > 1 {
			own = tamper.NewPlan(work[i].Files, work[i].Title+"\n\n"+work[i].Text)
		}
	}
	near, err := q.baselineAt(ctx, q.Base, own)
	if err != nil {
		return err
	}
	baselines := []*baseline{near}
	if q.Origin != q.Base {
		far, err := q.baselineAt(ctx, q.Origin, whole)
		if err != nil {
			return err
		}
		far.distant = true
		baselines = append(baselines, far)
	}
	q.baselines = baselines
	return nil
}

func (q *inquiry) baselineAt(ctx context.Context, commit string, plan tamper.Plan) (*baseline, error) {
	commit, err := q.withVouched(ctx, commit)
	if err != nil {
		return nil, err
	}
	changes, err := q.repo.Changes(ctx, commit, q.Commit)
	if err != nil {
		return nil, err
	}
	files := make([]tamper.File, len(changes))
	var blobs []string
	var texts []*string
	for i, c := range changes {
		files[i] = tamper.File{Path: c.Path, OldPath: c.OldPath, Added: c.Status == workspace.Added, Deleted: c.Status == workspace.Deleted, Executable: c.Mode == workspace.Executable}
		if c.Mode == workspace.Submodule || !tamper.Readable(c.Path) && !tamper.Readable(cmp.Or(c.OldPath, c.Path)) {
			continue
		}
		if c.OldBlob != "" {
			blobs, texts = append(blobs, c.OldBlob), append(texts, &files[i].Old)
		}
		if c.Blob != "" {
			blobs, texts = append(blobs, c.Blob), append(texts, &files[i].New)
		}
	}
	if len(blobs) > 0 {
		contents, err := q.repo.ReadBlobs(ctx, blobs...)
		if err != nil {
			return nil, err
		}
		for i, content := range contents {
			*texts[i] = string(content)
		}
	}
	b := &baseline{Study: tamper.NewStudy(files, plan), commit: commit}
	b.fixtures = sync.OnceValues(func() ([]tamper.Edit, error) { return q.findFixtures(ctx, b) })
	return b, nil
}

// withVouched lays the user's own versions of files over a base, so that the
// author answers only for what differs from those.
func (q *inquiry) withVouched(ctx context.Context, base string) (string, error) {
	if len(q.Vouched) == 0 {
		return base, nil
	}
	changes, err := q.repo.Changes(ctx, base, q.Commit)
	if err != nil {
		return "", err
	}
	var standing []string
	var superseded []workspace.File
	for _, c := range changes {
		versions := slices.DeleteFunc(slices.Clone(q.Vouched), func(v workspace.Change) bool { return v.Path != c.Path && v.OldPath != c.Path })
		if len(versions) == 0 {
			continue
		}
		switch last := versions[len(versions)-1]; {
		case last.OldPath == c.Path && c.Blob == "", slices.ContainsFunc(versions, func(v workspace.Change) bool { return v.Blob == c.Blob }):
			standing = append(standing, c.Path, cmp.Or(c.OldPath, c.Path))
		case last.Blob != "" && last.Path == c.Path && (base == q.Origin || last.OldBlob == c.OldBlob):
			content, err := q.repo.ReadBlobs(ctx, last.Blob)
			if err != nil {
				return "", err
			}
			superseded = append(superseded, workspace.File{Path: q.fromTop(c.Path), Data: content[0], Executable: last.Mode == workspace.Executable})
		}
	}
	return q.overlay(ctx, base, q.Commit, standing, superseded)
}

// overlay returns a throw-away commit: onto with these paths as they are in from, and with these files.
func (q *inquiry) overlay(ctx context.Context, onto, from string, paths []string, files []workspace.File) (string, error) {
	commit, err := q.repo.Graft(ctx, onto, from, paths)
	if err != nil || len(files) == 0 {
		return commit, err
	}
	return q.repo.CommitFiles(ctx, commit, "Lay files over a commit for a check", files)
}

// blame lowers a pass to PARTIAL because of these files, and keeps their diff.
func (q *inquiry) blame(ctx context.Context, f *finding, b *baseline, files []string, reason string) (err error) {
	f.lower(check.Partial, reason)
	if f.Suspects = files; len(files) > 0 {
		f.JudgeDiff, err = q.repo.Diff(ctx, b.commit, q.Commit, files...)
	}
	return err
}

func pathsOf(edits []tamper.Edit) []string {
	var paths []string
	for _, e := range edits {
		paths = append(paths, e.Path, cmp.Or(e.OldPath, e.Path))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
