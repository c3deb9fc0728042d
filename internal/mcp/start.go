package mcp

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/stage"
	"lead/internal/text"
)

// startWait is how long a call waits for a refusal, such as a missing
// login. The wait tool reports one that comes later.
const startWait = 2 * time.Second

type planInput struct {
	Goal string `json:"goal,omitempty" jsonschema:"what the user wants, with all that they said of it; the planner sees nothing else of this conversation"`
	From string `json:"from,omitempty" jsonschema:"a plan in any format to convert, as a path from the project's root"`
	ID   string `json:"id,omitempty" jsonschema:"the new SPEC's id, such as SPEC-CART-001"`
}

func (s *Server) plan(ctx context.Context, p *project.Project, in planInput, r *reply) error {
	return s.startPlanning(ctx, p, "plan", in, r)
}

func (s *Server) do(ctx context.Context, p *project.Project, in planInput, r *reply) error {
	return s.startPlanning(ctx, p, "do", in, r)
}

func (s *Server) startPlanning(ctx context.Context, p *project.Project, command string, in planInput, r *reply) (err error) {
	options, from := stage.PlanOptions{Goal: in.Goal}, ""
	if in.From != "" {
		if from, err = s.document(in.From); err != nil {
			return err
		}
		if options.From, err = stage.ReadDocument(from, nil); err != nil {
			return err
		}
	}
	id, err := stage.ClaimID(ctx, p, in.ID, options.Subject())
	if err != nil {
		return err
	}
	return s.start(ctx, p, job{id: id, name: id, command: command, args: []string{"--id=" + id, "--from=" + from, "--", in.Goal}}, r)
}

// document returns the path of a plan. Its text goes to a model and into the
// project, so a caller may name no file elsewhere, apart from Claude Code's plans.
func (s *Server) document(name string) (string, error) {
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Root, path)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", problem.Input("%s cannot be read: %w", name, errors.Unwrap(err))
	}
	for _, home := range []string{s.Root, load.ClaudePlans()} {
		if home, err := filepath.EvalSymlinks(home); err == nil && strings.HasPrefix(target, home+string(filepath.Separator)) {
			return path, nil
		}
	}
	return "", problem.Input("%s lies outside the project", name).Fix("have the user run: lead plan --from %s", text.ShellWord(name))
}

type runInput struct {
	aboutSpec
	Until string `json:"until,omitempty" jsonschema:"stop after this milestone"`
}

func (s *Server) run(ctx context.Context, p *project.Project, found *spec.Spec, in runInput, r *reply) error {
	before, err := run.Logged(ctx, p, found.ID)
	if err != nil {
		return err
	}
	if flags := before.Launch.Flags; flags != "" && flags != s.ShownFlags {
		r.say("Tell the user that its earlier flags do not apply here: %s", r.quote(flags, maxLineWidth))
	}
	return s.start(ctx, p, job{id: found.ID, name: in.Spec, command: "run", args: []string{"--until=" + in.Until, "--", found.Path}}, r)
}

type reviseInput struct {
	aboutSpec
	Feedback string `json:"feedback" jsonschema:"the change that the user asks for"`
}

func (s *Server) revise(ctx context.Context, p *project.Project, found *spec.Spec, in reviseInput, r *reply) error {
	return s.start(ctx, p, job{id: found.ID, name: in.Spec, command: "revise", args: []string{"--", found.Path, in.Feedback}}, r)
}

// job is a command of the lead that takes longer than a call may.
type job struct {
	// id is the SPEC's, and name what the caller calls it.
	id, name string
	command  string
	// What the caller wrote must follow "=" or "--", so that it cannot become a flag.
	args []string
}

func (s *Server) start(ctx context.Context, p *project.Project, j job, r *reply) error {
	cursor, err := p.Store.Head(ctx)
	if err != nil {
		return err
	}
	err = run.Background{
		Spec:     j.id,
		Args:     slices.Concat([]string{j.command, "--json"}, s.Flags, j.args),
		Patience: startWait,
		UnderWay: func(e event.Event) bool {
			if launched, ok := e.Body.(event.Launched); ok && launched.Setup != "" {
				r.say("Setup: %s", r.quote(launched.Setup, maxLineWidth))
			}
			return e.Body.Kind() == event.KindLaunched || e.Body.Kind() == event.KindAgentStarted
		},
	}.Start(ctx, p)
	if err != nil {
		return err
	}
	if !run.Busy(p, j.id) {
		return s.specStatus(ctx, p, j.name, r)
	}
	r.say("lead %s is at work on %s, and goes on if this conversation ends.", j.command, j.id)
	r.next("Next: wait, with spec %s and cursor %d.", j.name, cursor)
	return nil
}

func (s *Server) stop(ctx context.Context, p *project.Project, in aboutSpec, r *reply) error {
	id, _, err := s.identify(ctx, p, in.Spec)
	if err != nil {
		return err
	}
	if err := errors.Join(run.Dismiss(ctx, p, amendJob(id)), run.Dismiss(ctx, p, id)); err != nil {
		return err
	}
	// The run may also be one that was started in a terminal.
	if _, err := run.Stop(ctx, p, id); err != nil {
		return err
	}
	return s.specStatus(ctx, p, in.Spec, r)
}

// identify returns the id of a SPEC and the SPEC, which is nil if a planner has yet to write it.
func (s *Server) identify(ctx context.Context, p *project.Project, name string) (string, *spec.Spec, error) {
	found, err := s.find(ctx, name)
	switch {
	case err == nil:
		return found.ID, found, nil
	case spec.SafeID(name) == name && run.Backgrounded(p, name):
		return name, nil, nil
	default:
		return "", nil, err
	}
}
