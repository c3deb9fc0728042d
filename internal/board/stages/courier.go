package stages

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"lead/internal/board"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/workspace"
)

// transferLimit ends a fetch or push over a link that has gone silent.
const transferLimit = 10 * time.Minute

// courier carries parcels through the project's git remote.
type courier struct {
	project *project.Project
	// clone is the name of this clone.
	clone string
	// home is set for the lead, which takes from a parcel only what a lane may change.
	home bool

	publishing sync.Mutex
}

func outbox(clone, card string) string { return "refs/lead-board/" + clone + "/" + card }

// Send pushes the card's parcel to this clone's outbox, of which the clone keeps a copy.
func (c *courier) Send(ctx context.Context, t board.Task) error {
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	p, err := c.pack(ctx, t)
	if err != nil {
		return err
	}
	commit, err := p.seal(ctx, c.project.Repo, fmt.Sprintf("Carry %s (%s)", t.ID, t.Spec), t.Base)
	if err != nil {
		return err
	}
	update := workspace.RefUpdate{Name: outbox(c.clone, t.ID), Old: workspace.Any, New: commit}
	if err := c.project.Repo.Push(ctx, c.project.Config.Remote, update); err != nil {
		return c.explain(ctx, t, err)
	}
	return c.project.Repo.UpdateRefs(ctx, update)
}

func (c *courier) pack(ctx context.Context, t board.Task) (p parcel, err error) {
	if p.refs, err = refsOf(ctx, c.project.Repo, t.Spec); err != nil {
		return p, err
	}
	p.files = map[string][]byte{}
	if !undrafted(c.project, t) {
		s, err := loadSpec(c.project, t)
		if err != nil {
			return p, err
		}
		if p.files, err = filesOf(s); err != nil {
			return p, err
		}
	}
	if c.home {
		p.refs[integrationRef], err = integrationTip(ctx, c.project.Repo)
		return p, err
	}
	checkout := os.DirFS(c.project.Root)
	err = doublestar.GlobWalk(checkout, reportsOf(t.Spec), func(name string, _ fs.DirEntry) (err error) {
		p.files[name], err = fs.ReadFile(checkout, name)
		return err
	}, doublestar.WithFilesOnly())
	return p, err
}

// reportsOf matches the reports to which a hold may point the operator.
func reportsOf(id string) string {
	return fmt.Sprintf(".moai/reports/{blockers/%[1]s-*.md,sync/%[1]s.md,drafts/%[1]s/*.md}", id)
}

// Fetch takes in the parcel that another clone sent last.
func (c *courier) Fetch(ctx context.Context, t board.Task, clone string) error {
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	remote := c.project.Config.Remote
	found, err := c.project.Repo.Fetch(ctx, remote, outbox(clone, t.ID))
	if err != nil {
		return c.explain(ctx, t, err)
	}
	if len(found) == 0 {
		return problem.Blocked("the remote %s lacks %s, which another session pushed", remote, outbox(clone, t.ID)).
			Fix("point %s at the same repository in every clone, then: lead card retry %s", remote, t.ID)
	}
	incoming, err := openParcel(ctx, c.project.Repo, found[0].Commit)
	if err != nil {
		return err
	}
	sent, err := c.lastSent(ctx, t)
	if err != nil {
		return err
	}
	d := delivery{project: c.project, task: t, incoming: incoming, sent: sent}
	if c.home {
		return d.admit(ctx)
	}
	return d.adopt(ctx)
}

func (c *courier) lastSent(ctx context.Context, t board.Task) (parcel, error) {
	commit, ok, err := c.project.Repo.Resolve(ctx, outbox(c.clone, t.ID))
	if err != nil || !ok {
		return parcel{}, err
	}
	return openParcel(ctx, c.project.Repo, commit)
}

// explain tells a remote that is not there from one that cannot be reached.
func (c *courier) explain(ctx context.Context, t board.Task, err error) error {
	remote := c.project.Config.Remote
	if url, urlErr := c.project.Repo.RemoteURL(ctx, remote); urlErr == nil && url == "" {
		return problem.Blocked("sessions in different clones share their work through the git remote %s, which %s lacks", remote, c.project.Root).
			Fix("git remote add %s URL (or set remote: in lead.yaml), then: lead card retry %s", remote, t.ID)
	}
	return err
}

// Publish moves the remote's refs forward only, so it overwrites nobody's commits.
func (c *courier) Publish(ctx context.Context, t board.Task) error {
	c.publishing.Lock()
	defer c.publishing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	repo, remote := c.project.Repo, c.project.Config.Remote
	names := []string{integrationRef, record.BranchRef(t.Spec), record.EvidenceRef(t.Spec)}
	found, err := repo.Fetch(ctx, remote, names...)
	if err != nil {
		return err
	}
	var updates []workspace.RefUpdate
	for _, name := range names {
		ours, _, err := repo.Resolve(ctx, name)
		if err != nil {
			return err
		}
		theirs := workspace.CommitOf(found, name)
		if forward, err := descends(ctx, repo, ours, theirs); err != nil {
			return err
		} else if !forward {
			return fmt.Errorf("%s on %s has commits that this clone lacks", name, remote)
		}
		updates = append(updates, workspace.RefUpdate{Name: name, Old: theirs, New: ours})
	}
	return repo.Push(ctx, remote, updates...)
}

// descends is IsAncestor for refs that may be absent, which is where every history begins.
func descends(ctx context.Context, repo *workspace.Repo, commit, from string) (bool, error) {
	if from == "" || commit == "" || commit == from {
		return from == "" || commit == from, nil
	}
	return repo.IsAncestor(ctx, from, commit)
}
