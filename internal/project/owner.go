package project

import (
	"context"
	"path/filepath"
	"strings"

	"lead/internal/disk"
	"lead/internal/problem"
	"lead/internal/store"
	"lead/internal/text"
)

// claimStore refuses a shared database that is another project's, whose cards
// this one would carry out. The first project to use a database owns it.
func (p *Project) claimStore(ctx context.Context) (err error) {
	own := store.Owner{Name: filepath.Base(p.Repo.Top)}
	if own.Clone, err = disk.CloneID(p.Repo.StateDir); err != nil {
		return err
	}
	url, err := p.Repo.Remotes.URL(ctx, p.Config.Remote)
	if err != nil {
		return err
	}
	own.Remote = repositoryName(url)
	owner, err := p.Store.Owner(ctx)
	if err != nil {
		return err
	}
	if owner == nil {
		if err := p.requireOwnRows(ctx); err != nil {
			return err
		}
	}
	if owner == nil || owner.Clone == own.Clone && (owner.Remote != own.Remote || owner.Root == "") {
		if own.Root, err = p.Repo.History.Root(ctx); err != nil {
			return err
		}
		if owner, err = p.Store.Claim(ctx, own); err != nil {
			return err
		}
	}
	if same, err := p.isCloneOf(ctx, *owner, own); same || err != nil {
		return err
	}
	return problem.Input("the store %s belongs to another project, %s", p.Store.Name(), text.Line(owner.Name, 80)).Fix(`%s
  If this is that project with a new name or history, run any lead command in its first clone, or in the database: DELETE FROM project`, ownDatabase)
}

const ownDatabase = "give this project a database of its own in LEAD_STORE, or unset that to use SQLite."

func (p *Project) isCloneOf(ctx context.Context, owner, own store.Owner) (bool, error) {
	switch {
	case owner.Clone == own.Clone:
		return true, nil
	case owner.Remote == "" && own.Remote == "", owner.Remote != "" && own.Remote != "" && owner.Remote != own.Remote:
		// Projects that began from one template share their first commit.
		return false, nil
	case owner.Remote == own.Remote && disk.Exists(filepath.Join(p.Repo.CommonDir, "shallow")):
		return true, nil
	}
	return p.hasAny(ctx, owner.Root)
}

// requireOwnRows is for a database that was filled before databases had owners.
func (p *Project) requireOwnRows(ctx context.Context) error {
	bases, err := p.Store.Bases(ctx)
	if err != nil || len(bases) == 0 {
		return err
	}
	if known, err := p.hasAny(ctx, bases...); known || err != nil {
		return err
	}
	return problem.Input("the store %s holds runs and cards of another project: this repository has none of their commits", p.Store.Name()).
		Fix("%s\n  If this is a shallow clone of that project: git fetch --unshallow", ownDatabase)
}

func (p *Project) hasAny(ctx context.Context, commits ...string) (bool, error) {
	for _, commit := range commits {
		if _, ok, err := p.Repo.Refs.Resolve(ctx, commit); ok || err != nil {
			return ok, err
		}
	}
	return false, nil
}

// repositoryName is the part of a remote's URL that stays the same over HTTPS, SSH and a path. It holds no credential.
func repositoryName(url string) string {
	url, _, _ = strings.Cut(url, "?")
	url = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(url, "/"), ".git"), "/")
	return strings.ToLower(url[strings.LastIndexAny(url, "/:@")+1:])
}
