package web

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"lead/internal/land"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run/state"
)

// landingView is the buttons that land some work.
type landingView struct {
	// Action is their address, and Commit the work that the page shows.
	Action, Commit string
	// Merge offers landing on the user's branch, and Publish a pull request. The finished
	// cards land together, and each has a pull request of its own.
	Merge, Publish bool
	// Onto is the user's branch.
	Onto string
	// Refused is the last try at this commit, if it met a conflict or a failing check.
	Refused *land.Result
}

// refusal names one way of landing one commit.
type refusal struct{ action, commit string }

func (s *server) newLandingView(ctx context.Context, v landingView) (*landingView, error) {
	if refused, ok := s.refusals.Load(refusal{v.Action, v.Commit}); ok {
		v.Refused, _ = refused.(*land.Result)
	}
	var err error
	v.Onto, err = s.project.Repo.Refs.Branch(ctx)
	return &v, err
}

// reviseView is the form that asks for changes.
type reviseView struct {
	Action string
	// AsCard is set where they become a new card.
	AsCard bool
}

type finishedView struct {
	Base    string
	Runs    []finishedRun
	Change  *diffView
	Landing *landingView
	Revise  reviseView
}

type finishedRun struct {
	*state.Run
	// Tally counts the verdicts of the final check with which the board merged it.
	Tally     string
	Readiness state.Readiness
	Gates     []state.Criterion
	Landing   *landingView
}

// finishedPage is the review of the board's finished cards.
func (s *server) finishedPage(r *http.Request) (page, error) {
	ctx := r.Context()
	finished, err := land.Unlanded(ctx, s.project)
	if err != nil {
		return page{}, err
	}
	path := s.access.base() + "/finished"
	v := finishedView{Base: s.access.base(), Revise: reviseView{path + "/revise", true}}
	for _, st := range finished.Runs {
		row := finishedRun{Run: st, Tally: finalTally(st), Readiness: st.Readiness(), Gates: st.Gates()}
		if row.Readiness.Merge != state.NotReady {
			if row.Landing, err = s.newLandingView(ctx, landingView{Action: s.runPath(st.Spec) + "/land", Commit: st.Tip, Publish: true}); err != nil {
				return page{}, err
			}
		}
		v.Runs = append(v.Runs, row)
	}
	if len(v.Runs) > 0 {
		v.Change, err = newDiffView(ctx, s.project, finished.Work, diffAskedBy(r))
	}
	if err == nil && finished.Ready() {
		v.Landing, err = s.newLandingView(ctx, landingView{Action: path + "/land", Commit: finished.Work.Commit, Merge: true})
	}
	return page{template: "finished", Title: "Finished cards", Content: v}, err
}

func finalTally(st *state.Run) string {
	var rows []state.Criterion
	if st.Final != nil {
		for _, r := range st.Final.Results {
			if !r.Gate {
				rows = append(rows, state.Criterion{Verdict: r.Verdict})
			}
		}
	}
	return state.Tally(rows)
}

// finishedCache keeps the finished work for the board, which asks with every update.
type finishedCache struct {
	mu       sync.Mutex
	finished land.Finished
	// merged is the number of merged cards when it was read.
	merged int
	readAt time.Time
}

func (c *finishedCache) get(ctx context.Context, p *project.Project, merged int, oldest time.Time) (land.Finished, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if merged != c.merged || c.readAt.Before(oldest) {
		finished, err := land.Unlanded(ctx, p)
		if err != nil {
			return land.Finished{}, err
		}
		c.finished, c.merged, c.readAt = finished, merged, time.Now()
	}
	return c.finished, nil
}

func (s *server) landRun(ctx context.Context, r *http.Request) (string, error) {
	st, written, err := s.runAndSpec(ctx, r)
	if err != nil {
		return "", err
	}
	flags, err := s.flagsFor(st.Launch.Flags)
	if err != nil {
		return "", err
	}
	return s.land(ctx, r, st.Tip, append([]string{written.Path}, flags...))
}

func (s *server) landFinished(ctx context.Context, r *http.Request) (string, error) {
	finished, err := land.Unlanded(ctx, s.project)
	if err != nil {
		return "", err
	}
	return s.land(ctx, r, finished.Work.Commit, append([]string{"--integration"}, s.flags...))
}

func (s *server) land(ctx context.Context, r *http.Request, commit string, args []string) (string, error) {
	if typed(r, "commit") != commit {
		return "", problem.Input("the work has changed since this page showed it, so nothing was landed; read it again")
	}
	if how := typed(r, "how"); how == "pr" || how == "resolve" {
		args = append(args, "--"+how)
	}
	if r.PostForm.Has("squash") && typed(r, "how") != "pr" {
		args = append(args, "--squash")
	}
	asked := refusal{s.access.base() + r.URL.EscapedPath(), commit}
	s.refusals.Delete(asked)
	switch result, err := command[land.Result](ctx, "land", args); {
	case err != nil:
		return "", err
	case result.Blocked():
		s.refusals.Store(asked, &result)
		return "", problem.Blocked("Nothing was landed. The page says why.")
	case result.URL != "":
		return "The pull request is " + result.URL, nil
	default:
		return fmt.Sprintf("Landed: %s has the work, at %.7s.", result.Onto, result.Commit), nil
	}
}
