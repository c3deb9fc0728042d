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
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/spec"
)

// transferLimit ends a fetch or push over a link that has gone silent.
const transferLimit = 10 * time.Minute

// transport sends and receives bundles through the project's git remote.
type transport struct {
	project *project.Project
	// clone is the name of this clone.
	clone string
	// home is set for the lead, which takes from a bundle only what a lane may change.
	home bool

	publishing sync.Mutex
}

func outboxRef(clone, card string) string { return "refs/lead-board/" + clone + "/" + card }

// Send pushes the card's bundle to this clone's ref on the remote, and keeps a local copy of the ref.
func (tr *transport) Send(ctx context.Context, t board.Task) error {
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	p, err := tr.pack(ctx, t)
	if err != nil {
		return err
	}
	commit, err := p.commit(ctx, tr.project.Repo, fmt.Sprintf("Send %s (%s)", t.ID, t.Spec), t.Base)
	if err != nil {
		return err
	}
	update := git.RefUpdate{Name: outboxRef(tr.clone, t.ID), Old: git.Any, New: commit}
	if err := tr.project.Repo.Remotes.Push(ctx, tr.project.Config.Remote, update); err != nil {
		return tr.explain(ctx, t, err)
	}
	return tr.project.Repo.Refs.Update(ctx, update)
}

func (tr *transport) pack(ctx context.Context, t board.Task) (p bundle, err error) {
	p.files = map[string][]byte{}
	var s *spec.Spec
	if !undrafted(tr.project, t) {
		if s, err = loadSpec(tr.project, t); err != nil {
			return p, err
		}
		if p.files, err = filesOf(s); err != nil {
			return p, err
		}
	}
	if p.refs, err = tr.refsToSend(ctx, t, s); err != nil {
		return p, err
	}
	if tr.home {
		p.refs[integrationRef], err = integrationTip(ctx, tr.project.Repo)
		return p, err
	}
	checkout := os.DirFS(tr.project.Root)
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

// Fetch takes in the bundle that another clone sent last.
func (tr *transport) Fetch(ctx context.Context, t board.Task, clone string) error {
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	remote := tr.project.Config.Remote
	found, err := tr.project.Repo.Remotes.Fetch(ctx, remote, outboxRef(clone, t.ID))
	if err != nil {
		return tr.explain(ctx, t, err)
	}
	if len(found) == 0 {
		return problem.Blocked("the remote %s lacks %s, which another session pushed", remote, outboxRef(clone, t.ID)).
			Fix("point %s at the same repository in every clone, then: lead card retry %s", remote, t.ID)
	}
	incoming, err := readBundle(ctx, tr.project.Repo, found[0].Commit)
	if err != nil {
		return err
	}
	sent, err := tr.lastSent(ctx, t)
	if err != nil {
		return err
	}
	r := receiver{project: tr.project, task: t, incoming: incoming, sent: sent}
	if tr.home {
		return r.applyInLead(ctx)
	}
	return r.applyInLane(ctx)
}

func (tr *transport) lastSent(ctx context.Context, t board.Task) (bundle, error) {
	commit, ok, err := tr.project.Repo.Refs.Resolve(ctx, outboxRef(tr.clone, t.ID))
	if err != nil || !ok {
		return bundle{}, err
	}
	return readBundle(ctx, tr.project.Repo, commit)
}

// explain tells a remote that is not there from one that cannot be reached.
func (tr *transport) explain(ctx context.Context, t board.Task, err error) error {
	remote := tr.project.Config.Remote
	if url, urlErr := tr.project.Repo.Remotes.URL(ctx, remote); urlErr == nil && url == "" {
		return problem.Blocked("sessions in different clones share their work through the git remote %s, which %s lacks", remote, tr.project.Root).
			Fix("git remote add %s URL (or set remote: in lead.yaml), then: lead card retry %s", remote, t.ID)
	}
	return err
}

// Publish moves the remote's refs forward only, so it overwrites nobody's commits.
func (tr *transport) Publish(ctx context.Context, t board.Task) error {
	tr.publishing.Lock()
	defer tr.publishing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	repo, remote := tr.project.Repo, tr.project.Config.Remote
	if _, err := record.New(repo, &spec.Spec{ID: t.Spec}).Prune(ctx, remote, record.BranchRef(t.Spec)); err != nil {
		return err
	}
	names := []string{integrationRef, record.BranchRef(t.Spec), record.EvidenceRef(t.Spec)}
	found, err := repo.Remotes.Fetch(ctx, remote, names...)
	if err != nil {
		return err
	}
	var updates []git.RefUpdate
	for _, name := range names {
		ours, _, err := repo.Refs.Resolve(ctx, name)
		if err != nil {
			return err
		}
		theirs := git.CommitOf(found, name)
		if forward, err := descends(ctx, repo, ours, theirs); err != nil {
			return err
		} else if !forward {
			return fmt.Errorf("%s on %s has commits that this clone lacks", name, remote)
		}
		updates = append(updates, git.RefUpdate{Name: name, Old: theirs, New: ours})
	}
	return repo.Remotes.Push(ctx, remote, updates...)
}

// descends is IsAncestor for refs that may be absent. Every commit descends from an absent ref.
func descends(ctx context.Context, repo *git.Repo, commit, from string) (bool, error) {
	if from == "" || commit == "" || commit == from {
		return from == "" || commit == from, nil
	}
	return repo.History.IsAncestor(ctx, from, commit)
}
