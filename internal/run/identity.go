package run

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/spec/load"
)

// suffixLength is how much of the digest of its place a SPEC's longer id ends in.
const suffixLength = 6

// Identify gives a SPEC that was just read the id of its own run. That is the id
// it came with, unless another SPEC of the repository was run under it first.
// The answer follows from the evidence refs alone, so every clone agrees on it.
func Identify(ctx context.Context, repo *git.Repo, s *spec.Spec) error {
	longer := spec.SafeID(s.ID + "-" + spec.Digest(record.ProjectOf(repo), progressFile(s))[:suffixLength])
	_, ran, err := repo.Refs.Resolve(ctx, record.EvidenceRef(longer))
	if err != nil {
		return err
	}
	own := false
	if !ran {
		if own, err = ownsID(ctx, repo, s); err != nil {
			return err
		}
	}
	if !own {
		s.ID = longer
	}
	return nil
}

// requireOwnID refuses a SPEC whose id another took after it was identified.
func requireOwnID(ctx context.Context, repo *git.Repo, s *spec.Spec) error {
	if own, err := ownsID(ctx, repo, s); own || err != nil {
		return err
	}
	return problem.Input("another SPEC of this repository has been run as %s", s.ID).
		Fix("name this one again, which gives it an id of its own: lead run %s", Arg(s))
}

// ownsID reports whether the run under s.ID is that of s, or there is none.
func ownsID(ctx context.Context, repo *git.Repo, s *spec.Spec) (bool, error) {
	owner, err := record.ReadOwner(ctx, repo, s.ID)
	if err != nil || owner == nil || owner.Progress == "" {
		return err == nil, err
	}
	if owner.Project == "" {
		if owner.Project, err = unstoredProject(ctx, repo, s, owner); err != nil {
			return false, err
		}
	}
	root := filepath.Join(repo.Top, owner.Project)
	sameProject := owner.Project == record.ProjectOf(repo)
	if sameProject && owner.Progress == progressFile(s) {
		return true, nil
	}
	if other, ok := load.Beside(filepath.Join(root, owner.Progress)); ok {
		return sameFile(other, s.Path), nil
	}
	// The owner is gone. It may have been archived, or moved with its project.
	_, err = os.Stat(root)
	return owner.Title == s.Title && (sameProject || err != nil), nil
}

// unstoredProject works out the project of a run in format 1: this one if it
// has the run's evidence files, or else the nearest above the run's work that has the SPEC.
func unstoredProject(ctx context.Context, repo *git.Repo, s *spec.Spec, owner *record.Owner) (string, error) {
	here := record.ProjectOf(repo)
	ledger, err := record.New(repo, s).Read(ctx)
	if err != nil || ledger.Start == nil {
		return here, err
	}
	if _, err := os.Stat(filepath.Join(repo.Root, record.SessionDir(ledger.Start.Session))); err == nil || len(ledger.Folds) == 0 {
		return here, nil
	}
	changes, err := repo.Diffs.Changes(ctx, ledger.Start.Base, ledger.Folds[len(ledger.Folds)-1].Commit)
	found := ""
	for _, c := range changes {
		for folder := path.Join(here, c.Path); folder != "."; {
			folder = path.Dir(folder)
			if _, ok := load.Beside(filepath.Join(repo.Top, folder, owner.Progress)); !ok {
				continue
			}
			if folder == here {
				return here, nil
			}
			found = cmp.Or(found, folder)
			break
		}
	}
	return cmp.Or(found, here), err
}

func progressFile(s *spec.Spec) string {
	name, _ := filepath.Rel(s.Root, s.ProgressPath) // Both are absolute.
	return filepath.ToSlash(name)
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Find reads the SPEC that arg names, as load.Spec does, and identifies it. It
// also takes the id of any run of the project, as lead status lists them.
func Find(ctx context.Context, cwd, arg string) (*spec.Spec, error) {
	s, loadErr := load.Spec(cwd, arg)
	if loadErr != nil {
		repo, err := git.Open(ctx, load.Root(cwd))
		if err != nil || spec.SafeID(arg) != arg {
			return nil, loadErr
		}
		owner, err := record.ReadOwner(ctx, repo, arg)
		if err != nil || owner == nil || owner.Project != record.ProjectOf(repo) || !filepath.IsLocal(owner.Progress) {
			return nil, loadErr
		}
		source, ok := load.Beside(filepath.Join(load.Root(cwd), owner.Progress))
		if !ok {
			return nil, loadErr
		}
		if s, err = load.Spec(cwd, source); err != nil {
			return nil, err
		}
	}
	repo, err := git.Open(ctx, s.Root)
	if err != nil {
		return nil, err
	}
	return s, Identify(ctx, repo, s)
}

// RecordedID returns the id under which this project ran the SPEC that is
// called id, for a checkout that lacks the SPEC. It is "" if only others did.
func RecordedID(ctx context.Context, repo *git.Repo, id string) (string, error) {
	refs, err := repo.Refs.List(ctx, record.AllRefs)
	if err != nil {
		return "", err
	}
	here, found := record.ProjectOf(repo), ""
	for _, ref := range refs {
		ran, _, _ := strings.Cut(strings.TrimPrefix(ref.Name, record.AllRefs), "/")
		longer := strings.HasPrefix(ran, id+"-") && len(ran) == len(id)+1+suffixLength
		if ref.Name != record.EvidenceRef(ran) || ran != id && !longer {
			continue
		}
		owner, err := record.ReadOwner(ctx, repo, ran)
		if err != nil {
			return "", err
		}
		own := cmp.Or(owner.Project, here) == here
		switch {
		case ran == id && own:
			return id, nil
		case ran == id && load.Root(filepath.Join(repo.Top, owner.Project)) == repo.Root:
			found = cmp.Or(found, id) // Only the SPEC marked its folder as a project.
		case longer && own && strings.HasSuffix(ran, spec.Digest(here, owner.Progress)[:suffixLength]):
			found = ran
		}
	}
	return found, nil
}
