package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/site"
	"lead/internal/text"
	"lead/internal/verify"
)

// launch makes sure of the sandbox and the agents, and logs that this process has the run.
func (e *engine) launch(ctx context.Context) error {
	if !e.state.started() && e.options.Base == "" {
		head, err := e.repo.Head(ctx)
		if err != nil {
			return err
		}
		e.options.Base = head
		if err := e.mentionUncommitted(ctx); err != nil {
			return err
		}
	}
	return e.launchWith(ctx, e.rolesNeeded()...)
}

func (e *engine) launchWith(ctx context.Context, roles ...event.Role) error {
	if err := e.repo.Movable(ctx, e.branchRef()); err != nil {
		return err
	}
	if err := e.equip(ctx); err != nil {
		return err
	}
	agents, err := e.crew.Ready(ctx, roles...)
	if err != nil {
		return err
	}
	sites, err := e.project.Sites(ctx)
	if err != nil {
		return err
	}
	host, _ := os.Hostname()
	launched := event.Launched{Host: host, PID: os.Getpid(), Flags: string(sites.Redact([]byte(e.options.Flags)))}
	if len(roles) > 0 {
		launched.Setup = fmt.Sprintf("%s; sandbox: %s; %s", agents, sites.Sandbox(), e.limits())
	}
	return e.emit(ctx, "", launched)
}

// rolesNeeded returns the roles that are sure to be called.
func (e *engine) rolesNeeded() []event.Role {
	if !slices.ContainsFunc(e.spec.Work(), e.writes) {
		return nil
	}
	roles := []event.Role{event.Author}
	if slices.ContainsFunc(e.spec.Criteria, e.needsPeer) {
		roles = append(roles, event.Peer)
	}
	if len(e.unbound()) > 0 {
		roles = append(roles, event.Binder)
	}
	return roles
}

func (e *engine) mentionUncommitted(ctx context.Context) error {
	files, err := e.repo.Uncommitted(ctx)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(name string) bool {
		path := filepath.Join(e.spec.Root, name)
		return name == "lead.yaml" || path == e.spec.ProgressPath || slices.Contains(e.spec.Files, name) ||
			strings.HasPrefix(path, e.spec.Path+string(filepath.Separator))
	})
	if len(files) == 0 {
		return nil
	}
	return e.notice(ctx, "", "the run starts from HEAD; your uncommitted changes are left out: %s", text.Abridge(files))
}

// prepare does all that comes before the first author, the cheap refusals first.
func (e *engine) prepare(ctx context.Context) error {
	start := e.state.Start
	if !e.state.started() {
		start = event.RunStarted{Session: record.NewSession(), Branch: record.Branch(e.spec.ID), Base: e.options.Base, At: time.Now().UTC()}
	}
	for _, step := range []func(context.Context) error{
		e.repo.Rescue,
		func(ctx context.Context) error { return e.repo.PinRefs(ctx, start.Session) },
		func(ctx context.Context) error { return e.preflight(ctx, start) },
		e.putAside,
		func(ctx context.Context) error { return e.begin(ctx, start) },
		e.pin,
		func(context.Context) error { return e.markInProgress() },
		func(context.Context) error { return e.record.WriteMode(e.modeSelection()) },
		e.bind,
		func(ctx context.Context) error { return e.record.Pin(ctx) },
		e.scout,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// preflight stops a run whose checks could not work, before any tokens are spent.
func (e *engine) preflight(ctx context.Context, start event.RunStarted) error {
	if len(e.state.Folds) > 0 {
		return nil
	}
	sites, err := e.project.Sites(ctx)
	if err != nil {
		return err
	}
	sites.Prepare(ctx, site.Request{Use: site.Write, Commit: start.Base})
	found, err := e.verifier.Preflight(ctx, verify.AtStart(e.spec, start.Base, slices.Concat(e.spec.Criteria, e.gates)))
	if err != nil || len(found.KnownFailures) == 0 {
		return err
	}
	fate := "they block unless the work mends them, or you pass --allow-known-failures"
	if e.lenient() {
		fate = "those that still fail are recorded as debt"
	}
	return e.notice(ctx, "", "failing already on the base: %s; %s", text.Abridge(found.KnownFailures), fate)
}

// markInProgress moves the SPEC's status, also back from completed, unless all has folded.
func (e *engine) markInProgress() error {
	if e.state.folded() {
		return nil
	}
	return e.record.SetStatus(record.InProgress)
}

// begin makes the branch of a new run.
func (e *engine) begin(ctx context.Context, start event.RunStarted) error {
	if e.state.started() {
		return nil
	}
	if err := e.record.Start(ctx, start); err != nil {
		return err
	}
	if err := e.emit(ctx, "", start); err != nil {
		return err
	}
	var manual []string
	for _, c := range e.spec.Criteria {
		if c.Manual {
			manual = append(manual, c.ID)
		}
	}
	if len(manual) == 0 {
		return nil
	}
	return e.notice(ctx, "", "%s will wait for your sign-off at the end: %s", text.Count(len(manual), "criterion"), strings.Join(manual, ", "))
}
