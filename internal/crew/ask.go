package crew

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"lead/internal/agent"
	"lead/internal/event"
	"lead/internal/role"
	"lead/internal/site"
)

// maxTakeovers caps the fresh agents that follow one whose context filled.
const maxTakeovers = 5

// Call is one brief and the place in which its agent works.
type Call struct {
	Brief     role.Brief
	Site      *site.Site
	Milestone string
	// Attempt counts from 1. Zero means 1.
	Attempt  int
	Criteria []string
	// Questions are the ids of those that a peer is to rule on.
	Questions []string
	// Model is the one that an author's milestone names.
	Model string
	// Lens names a scout's area.
	Lens string
}

// Answer is what came of a call.
type Answer[T any] struct {
	// Reply is zero unless the agent gave one that is well formed, except that
	// an author whose reply could not be read counts as blocked.
	Reply T
	// Fault says why there is no reply or why vet refused it, as the end of the
	// sentence "the peer …".
	Fault string
}

// Ask puts a call to its role's agent. A reply that is malformed, or that vet
// refuses, gets one chance at repair. An agent's own failure is a Fault; an
// error means that no agent can go on: see ErrOverBudget and RateLimit.
func Ask[T any, P interface {
	*T
	role.Reply
}](ctx context.Context, c *Crew, call Call, vet func(T) error) (Answer[T], error) {
	var answer Answer[T]
	prompt := role.Prompt(call.Brief)
	for repaired := false; ; repaired = true {
		result, err := c.finish(ctx, call, prompt)
		if err != nil {
			return answer, err
		}
		if result.Stop != agent.Finished {
			answer.Fault = outcome(result)
			return answer, nil
		}
		var reply T
		fault := role.Parse(result.Reply, P(&reply))
		if errors.Is(fault, role.ErrNoReply) && call.Brief.Role().Writes() && !repaired {
			// A writer's silence claims that all is well, unless it was asked to mend a reply.
			return Answer[T]{}, nil
		}
		if fault != nil {
			role.MarkUnreadable(P(&answer.Reply), fault)
		} else if answer.Reply = reply; vet != nil {
			fault = vet(reply)
		}
		switch {
		case fault == nil:
			return Answer[T]{Reply: reply}, nil
		case repaired:
			answer.Fault = fmt.Sprintf("gave a reply that could not be used: %v", fault)
			return answer, nil
		}
		notice := event.Notice{Text: fmt.Sprintf("asking the %s again, since its reply could not be used: %v", call.Brief.Role(), fault)}
		if err := c.options.Emit(ctx, call.Milestone, notice); err != nil {
			return answer, err
		}
		prompt += "\n" + role.Repair(result.Reply, fault)
	}
}

// finish runs agents on one prompt until one of them ends with context to spare.
func (c *Crew) finish(ctx context.Context, call Call, prompt string) (agent.Result, error) {
	note := ""
	for takeovers := 0; ; takeovers++ {
		result, actions, err := c.startAny(ctx, call, prompt+note)
		if err != nil || result.Stop != agent.ContextFull || takeovers == maxTakeovers {
			return result, err
		}
		notice := event.Notice{Text: "a fresh agent takes over with a hand-off note, which uses no attempt"}
		if err := c.options.Emit(ctx, call.Milestone, notice); err != nil {
			return result, err
		}
		note = "\n" + role.Takeover(actions, result.Reply)
	}
}

// ReadOnly is Ask for a role that only reads, in a worktree of commit.
func ReadOnly[T any, P interface {
	*T
	role.Reply
}](ctx context.Context, c *Crew, commit string, call Call, vet func(T) error) (answer Answer[T], err error) {
	if call.Site, err = c.Open(ctx, site.Read, commit); err != nil {
		return answer, err
	}
	defer func() { err = errors.Join(err, call.Site.Close()) }()
	return Ask[T, P](ctx, c, call, vet)
}

// Open returns a worktree of commit that also holds the SPEC's files.
func (c *Crew) Open(ctx context.Context, use site.Use, commit string) (*site.Site, error) {
	sites, err := c.project.Sites(ctx)
	if err != nil {
		return nil, err
	}
	request := site.Request{Use: use, Commit: commit}
	if s := c.options.Spec; s != nil {
		request.Extra = slices.Clone(s.Files)
		// Neither is an author's to write, even before it exists.
		for _, path := range []string{s.ProgressPath, s.ChecksPath, s.RevisionsPath} {
			if name, err := filepath.Rel(s.Root, path); err == nil && use == site.Write && filepath.IsLocal(name) {
				request.Extra = append(request.Extra, filepath.ToSlash(name))
			}
		}
	}
	return sites.Open(ctx, request)
}
