package verify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/spec"
	"lead/internal/verify/judges"
)

// baseline is an earlier commit, and what has happened since to the things that judge.
type baseline struct {
	*judges.Change
	commit  string
	changes []git.Change
	listed  judges.List
	// distant marks a commit from before the milestone's base.
	distant bool
	// mentions has those of each file of changed data, once a check has needed them.
	mentions map[programKind]map[string]mentions
}

type baselineKey struct {
	commit  string
	distant bool
}

// near returns the baseline of the milestone's own work.
func (v *verification) near(ctx context.Context) (*baseline, error) {
	return v.baselineAt(ctx, baselineKey{commit: v.Work.Base}, v.listedBy(v.Work.Milestone), v.Work.Vouched)
}

// distant returns the baseline at which a check last held, or the run's origin.
// It is nil if that is where the work began.
func (v *verification) distant(ctx context.Context, c spec.Criterion) (*baseline, error) {
	commit, later := v.lastHeld(c)
	if commit == v.Work.Base {
		return nil, nil
	}
	listed, vouched := v.listedBy(v.Work.Milestone), slices.Clone(v.Work.Vouched)
	for _, fold := range later {
		listed = append(listed, v.listedBy(fold.Milestone)...)
		for _, r := range fold.Results {
			vouched = append(vouched, r.Allowed...)
		}
	}
	return v.baselineAt(ctx, baselineKey{commit, true}, listed, vouched)
}

// lastHeld returns the last commit at which these commands were settled, or the
// run's origin, and the folds since.
func (v *verification) lastHeld(c spec.Criterion) (commit string, later []event.Folded) {
	same := map[string]string{c.ID: c.Fingerprint()}
	for _, other := range v.Spec.Criteria {
		if sameCommands(other, c) {
			same[other.ID] = other.Fingerprint()
		}
	}
	for i, fold := range slices.Backward(v.Work.Folds) {
		if slices.ContainsFunc(fold.Results, func(r event.Result) bool {
			// The test gate's fingerprint follows its failures.
			return r.Verdict.Settled() && (same[r.Criterion] == r.Fingerprint || r.Criterion == TestGate && c.ID == TestGate)
		}) {
			return fold.Commit, v.Work.Folds[i+1:]
		}
	}
	return v.Origin, v.Work.Folds
}

func sameCommands(a, b spec.Criterion) bool {
	return slices.EqualFunc(a.Scripts, b.Scripts, func(a, b check.Script) bool {
		return slices.EqualFunc(a.Statements, b.Statements, func(a, b check.Statement) bool { return a.Text == b.Text })
	})
}

func (v *verification) listedBy(milestone string) judges.List {
	work := v.Spec.Work()
	if i := slices.IndexFunc(work, func(m spec.Milestone) bool { return m.ID == milestone }); i >= 0 {
		return slices.Clone(work[i].Listed)
	}
	return nil
}

func (v *verification) baselineAt(ctx context.Context, key baselineKey, listed judges.List, vouched []event.Edit) (b *baseline, err error) {
	if b := v.baselines[key]; b != nil {
		return b, nil
	}
	b = &baseline{listed: listed, distant: key.distant, mentions: map[programKind]map[string]mentions{}}
	if b.commit, err = v.withVouched(ctx, key, vouched); err != nil {
		return nil, err
	}
	if b.changes, err = v.repo.Diffs.Changes(ctx, b.commit, v.Commit); err != nil {
		return nil, err
	}
	if b.Change, err = v.sort(ctx, b.changes, listed); err == nil {
		v.baselines[key] = b
	}
	return b, err
}

// between sorts the changes from one commit to another.
func (v *verification) between(ctx context.Context, from, to string) (*judges.Change, error) {
	changes, err := v.repo.Diffs.Changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	return v.sort(ctx, changes, nil)
}

func (v *verification) sort(ctx context.Context, changes []git.Change, listed judges.List) (*judges.Change, error) {
	files := make([]judges.File, len(changes))
	var blobs []string
	var texts []*string
	for i, c := range changes {
		files[i] = fileOf(c)
		if c.Mode == git.Submodule || !judges.Readable(c.Path) && !judges.Readable(cmp.Or(c.OldPath, c.Path)) {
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
		heads, err := v.repo.Files.ReadHeads(ctx, blobs...)
		if err != nil {
			return nil, err
		}
		for i, head := range heads {
			if *texts[i] = string(head.Data); head.Cut {
				*texts[i] += "\n" + blobs[i] // What was not read may differ.
			}
		}
	}
	return judges.Sort(files, listed), nil
}

func fileOf(c git.Change) judges.File {
	return judges.File{
		Path: c.Path, OldPath: c.OldPath, Added: c.Status == git.Added, Deleted: c.Status == git.Deleted, Executable: c.Mode == git.Executable,
	}
}

// withVouched lays settled versions of files over a base, so that the author
// answers only for what differs from those.
func (v *verification) withVouched(ctx context.Context, base baselineKey, vouched []event.Edit) (string, error) {
	if len(vouched) == 0 {
		return base.commit, nil
	}
	changes, err := v.repo.Diffs.Changes(ctx, base.commit, v.Commit)
	if err != nil {
		return "", err
	}
	var standing []string
	var superseded []git.File
	for _, c := range changes {
		versions := only(vouched, func(e event.Edit) bool { return e.Path == c.Path || e.OldPath == c.Path })
		if len(versions) == 0 {
			continue
		}
		switch last := versions[len(versions)-1]; {
		case last.OldPath == c.Path && c.Blob == "", slices.ContainsFunc(versions, func(e event.Edit) bool { return e.Blob == c.Blob }):
			standing = append(standing, c.Path, cmp.Or(c.OldPath, c.Path))
		case last.Blob != "" && last.Path == c.Path && (base.distant || base.commit == v.Origin || c.OldBlob == ""):
			content, err := v.repo.Files.ReadBlobs(ctx, last.Blob)
			if err != nil {
				return "", err
			}
			superseded = append(superseded, git.File{Path: v.fromTop(c.Path), Data: content[0], Executable: c.Mode == git.Executable})
		}
	}
	return v.overlay(ctx, base.commit, v.Commit, standing, superseded)
}

// overlay returns a throw-away commit: onto with these paths as they are in from, and with these files.
// The same request gets the same commit, so that the trials of several checks can share a checkout.
func (v *verification) overlay(ctx context.Context, onto, from string, paths []string, files []git.File) (commit string, err error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%s %s %q %#v", onto, from, paths, files))
	if commit, made := v.overlays[key]; made {
		return commit, nil
	}
	if commit, err = v.repo.Commits.Graft(ctx, onto, from, paths); err == nil && len(files) > 0 {
		commit, err = v.repo.Commits.CommitFiles(ctx, commit, "Lay files over a commit for a check", files)
	}
	if err == nil {
		v.overlays[key] = commit
	}
	return commit, err
}

// withFiles completes a finding with the files that it is about, and their diff.
func (v *verification) withFiles(ctx context.Context, f Finding, b *baseline, paths []string) (_ Finding, err error) {
	for _, c := range b.changes {
		if slices.Contains(paths, c.Path) || slices.Contains(paths, c.OldPath) {
			f.Edits = append(f.Edits, event.Edit{Path: c.Path, OldPath: c.OldPath, Blob: c.Blob})
		}
	}
	if len(paths) > 0 {
		f.Diff, err = v.repo.Diffs.Diff(ctx, b.commit, v.Commit, paths...)
	}
	return f, err
}
