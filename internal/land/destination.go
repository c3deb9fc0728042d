package land

import (
	"context"

	"lead/internal/git"
	"lead/internal/github"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/text"
)

// GitHub returns the client of a project's repository.
func GitHub(p *project.Project) github.Client {
	return github.Client{Dir: p.Repo.Top, MaxWait: p.Config.MaxWait}
}

// Destination is where branches are pushed, and the repository in which their pull requests open.
type Destination struct {
	repo *git.Repo
	// remote takes the branches, and upstream has the pull request's base. They differ for a fork.
	remote, upstream string
	// home and fork are zero if remote is no hosted repository, and fork also if it is home.
	home, fork github.Repo
}

// Target is the branch at which a pull request aims, as it stands upstream.
type Target struct {
	Branch, Commit string
	remote         string
}

func (t Target) String() string { return t.Branch + " on " + t.remote }

// FindDestination also finds out whether gh is installed and logged in.
func FindDestination(ctx context.Context, p *project.Project) (Destination, error) {
	d := Destination{repo: p.Repo, remote: p.Config.Remote, upstream: p.Config.Remote}
	url, err := p.Repo.Remotes.URL(ctx, d.remote)
	if err != nil {
		return d, err
	} else if url == "" {
		return d, problem.Input("the repository has no remote %s", d.remote).Fix("git remote add %s URL, or set remote in lead.yaml", text.ShellWord(d.remote))
	}
	pushed, hosted := github.ParseRepo(url)
	if !hosted {
		return d, github.Installed()
	}
	home, err := GitHub(p).Home(ctx)
	if d.home = home.Repo; err != nil || home.SameName(pushed) {
		return d, err
	}
	d.fork, d.upstream = github.Repo{Host: home.Host, Owner: pushed.Owner, Name: pushed.Name}, home.URL
	// A remote is better than the address, since the user has set up its credentials.
	names, err := p.Repo.Remotes.Names(ctx)
	for _, name := range names {
		if url, err = p.Repo.Remotes.URL(ctx, name); err != nil {
			break
		}
		if repo, _ := github.ParseRepo(url); repo.SameName(home.Repo) {
			d.upstream = name
		}
	}
	if err != nil || d.upstream != home.URL {
		return d, err
	}
	// No remote has that name, so this one may be the same repository from before it was renamed or moved.
	if now, err := GitHub(p).CurrentName(ctx, d.fork); err != nil {
		return d, err
	} else if now.SameName(home.Repo) {
		d.fork, d.upstream = github.Repo{}, d.remote
	}
	return d, nil
}

// Target fetches the upstream's branch of this name, or its default branch if it has none such.
func (d Destination) Target(ctx context.Context, branch string) (Target, error) {
	if branch != "" {
		if t, err := d.fetch(ctx, branch); err != nil || t.Commit != "" {
			return t, err
		}
	}
	branch, err := d.repo.Remotes.DefaultBranch(ctx, d.upstream)
	if err != nil {
		return Target{}, err
	}
	t, err := d.fetch(ctx, branch)
	if err == nil && t.Commit == "" {
		err = problem.Blocked("%s has neither your branch nor a default one for a pull request to aim at, so nothing was pushed", d.upstream).
			Fix("git push %s HEAD", text.ShellWord(d.upstream))
	}
	return t, err
}

func (d Destination) fetch(ctx context.Context, branch string) (Target, error) {
	refs, err := d.repo.Remotes.Fetch(ctx, d.upstream, git.BranchPrefix+branch)
	return Target{branch, git.CommitOf(refs, git.BranchPrefix+branch), d.upstream}, err
}

func (d Destination) head(branch string) github.Head {
	return github.Head{Branch: branch, Owner: d.fork.Owner}
}

// evidenceSource is where a reviewer fetches the evidence from.
func (d Destination) evidenceSource() string {
	if d.fork == (github.Repo{}) {
		return "origin"
	}
	return "https://" + d.fork.Host + "/" + d.fork.String()
}
