package run

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/record"
	"lead/internal/text"
)

// setup does what comes before the first author of a process.
type setup struct {
	*session
	judge *judge
}

// launch makes sure of the sandbox and the agents, and logs that this process has the run.
func (s *setup) launch(ctx context.Context) error {
	if !s.state.Started() && s.options.Base == "" {
		head, err := s.repo.Refs.Head(ctx)
		if err != nil {
			return err
		}
		s.options.Base = head
		if err := s.mentionUncommitted(ctx); err != nil {
			return err
		}
	}
	return s.launchWith(ctx, s.rolesNeeded()...)
}

func (s *setup) launchWith(ctx context.Context, roles ...event.Role) error {
	if err := s.repo.Refs.Movable(ctx, s.branchRef()); err != nil {
		return err
	}
	if err := s.openTools(ctx); err != nil {
		return err
	}
	agents, err := s.crew.Ready(ctx, roles...)
	if err != nil {
		return err
	}
	sites, err := s.project.Sites(ctx)
	if err != nil {
		return err
	}
	host, _ := os.Hostname()
	launched := event.Launched{Host: host, PID: os.Getpid(), Flags: string(sites.Redact([]byte(s.options.Flags)))}
	if len(roles) > 0 {
		launched.Setup = fmt.Sprintf("%s; sandbox: %s; %s", agents, sites.Sandbox(), s.limits())
	}
	return s.emit(ctx, "", launched)
}

// rolesNeeded returns the roles that are sure to be called.
func (s *setup) rolesNeeded() []event.Role {
	if !slices.ContainsFunc(s.spec.Work(), s.writes) {
		return nil
	}
	roles := []event.Role{event.Author}
	if slices.ContainsFunc(s.spec.Criteria, s.judge.needsPeer) {
		roles = append(roles, event.Peer)
	}
	if len(binder{s.session}.unbound()) > 0 {
		roles = append(roles, event.Binder)
	}
	return roles
}

func (s *setup) mentionUncommitted(ctx context.Context) error {
	files, err := s.repo.Checkout.Uncommitted(ctx)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(name string) bool {
		path := filepath.Join(s.spec.Root, name)
		return name == "lead.yaml" || path == s.spec.ProgressPath || path == s.spec.RevisionsPath || slices.Contains(s.spec.Files, name) ||
			strings.HasPrefix(path, s.spec.Path+string(filepath.Separator))
	})
	if len(files) == 0 {
		return nil
	}
	return s.notice(ctx, "", "the run starts from HEAD; your uncommitted changes are left out: %s", text.Abridge(files))
}

// prepare does all that comes before the first author, the cheap refusals first.
func (s *setup) prepare(ctx context.Context) error {
	start := s.state.Start
	if !s.state.Started() {
		start = event.RunStarted{Session: record.NewSession(), Branch: record.Branch(s.spec.ID), Base: s.options.Base, At: time.Now().UTC()}
	}
	for _, step := range []func(context.Context) error{
		s.project.Pool.SaveAbandoned,
		func(ctx context.Context) error { return s.project.Pool.PinRefs(ctx, start.Session) },
		func(ctx context.Context) error { return s.preflight(ctx, start) },
		s.putAside,
		func(ctx context.Context) error { return s.begin(ctx, start) },
		s.followLanding,
		s.takeUpSpec,
		s.scout,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// takeUpSpec pins the SPEC as the plan has it, with checks for the criteria that lack them.
func (s *setup) takeUpSpec(ctx context.Context) error {
	for _, step := range []func(context.Context) error{
		s.pin,
		func(context.Context) error { return s.markInProgress() },
		func(context.Context) error { return s.record.WriteMode(s.modeSelection()) },
		binder{s.session}.bind,
		func(ctx context.Context) error { return s.record.Pin(ctx) },
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// markInProgress moves the SPEC's status, also back from completed, unless all has folded.
func (s *setup) markInProgress() error {
	if s.state.AllFolded() || s.onlyConfirms() {
		return nil
	}
	return s.record.SetStatus(record.InProgress)
}

// begin makes the branch of a new run.
func (s *setup) begin(ctx context.Context, start event.RunStarted) error {
	if s.state.Started() {
		return nil
	}
	if err := s.record.Start(ctx, start); err != nil {
		return err
	}
	if err := s.emit(ctx, "", start); err != nil {
		return err
	}
	var manual []string
	for _, c := range s.spec.Criteria {
		if c.Manual {
			manual = append(manual, c.ID)
		}
	}
	if len(manual) == 0 {
		return nil
	}
	return s.notice(ctx, "", "%s will wait for your sign-off at the end: %s", text.Count(len(manual), "criterion"), strings.Join(manual, ", "))
}

// putAside moves the replaced run's branch and attempts below refs/lead/<id>/past/<session>/,
// so that a new run can begin. Its evidence stays on the evidence ref.
func (s *setup) putAside(ctx context.Context) error {
	if s.replaced == "" {
		return nil
	}
	past := record.Past(s.spec.ID) + s.replaced + "/"
	refs, err := s.repo.Refs.List(ctx, s.workRefs())
	if err != nil {
		return err
	}
	if tip, ok, err := s.repo.Refs.Resolve(ctx, s.branchRef()); err != nil {
		return err
	} else if ok {
		refs = append(refs, git.Ref{Name: s.branchRef(), Commit: tip})
	}
	var updates []git.RefUpdate
	for _, ref := range refs {
		updates = append(updates,
			git.RefUpdate{Name: ref.Name, Old: ref.Commit},
			git.RefUpdate{Name: past + path.Base(ref.Name), Old: git.Any, New: ref.Commit})
	}
	if err := s.repo.Refs.Update(ctx, updates...); err != nil {
		return err
	}
	return s.notice(ctx, "", "the earlier run's work is kept below %s", past)
}
