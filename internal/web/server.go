// Package web is the board and the runs as a live page, and a run as one HTML
// file. It reads the event log and calls what the commands call; it decides nothing.
package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"lead/internal/board"
	"lead/internal/problem"
	"lead/internal/project"
)

// Options are the operator's wishes for the server.
type Options struct {
	// Port is zero for the one that was last used, or else any that is free.
	Port int
	// NewToken ends every link that was given out.
	NewToken bool
	// Flags are the settings of the commands that the page starts.
	Flags []string
	// Ready is called once the page can be opened. elsewhere is set if another process serves it.
	Ready func(access Access, elsewhere bool) error
}

// Serve serves the project's page on loopback until ctx ends. If another
// process does so already, it tells Ready and returns.
func Serve(ctx context.Context, p *project.Project, o Options) error {
	// With the board in Postgres, nothing may have made the folder yet.
	if err := os.MkdirAll(p.Repo.StateDir, 0o700); err != nil {
		return err
	}
	lock := flock.New(accessPath(p.Repo.StateDir) + ".lock")
	mine, err := lock.TryLock()
	if err != nil {
		return fmt.Errorf("lock the page: %w", err)
	}
	defer lock.Close()
	if !mine {
		access := lastAccess(p.Repo.StateDir)
		if access.Port == 0 || o.NewToken || o.Port != 0 && o.Port != access.Port {
			return problem.Input("another lead web serves this repository").Fix("end it with Ctrl-C, then try again")
		}
		return o.Ready(access, true)
	}
	access, listener, err := listen(p.Repo.StateDir, o)
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := o.Ready(access, false); err != nil {
		return err
	}
	return newServer(p, access, o.Flags).serve(ctx, listener)
}

type server struct {
	project *project.Project
	board   *board.Board
	history *history
	access  Access
	flags   []string

	finished finishedCache
	// refusals holds the *land.Result of each refusal, until the next try.
	refusals sync.Map
	// boardStarted is when the page started the board, and nil once it has stopped it.
	boardStarted atomic.Pointer[time.Time]
}

func newServer(p *project.Project, access Access, flags []string) *server {
	return &server{project: p, board: board.New(p.Store, p.Repo.StateDir), history: newHistory(p), access: access, flags: flags}
}

func (s *server) serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler:           s.handler(),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	// This reads the log before the first visit, which reports any error itself.
	_, _ = s.history.summary(ctx, time.Now())
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// An answer that is being recorded gets time to finish.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err := web.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return web.Close()
}

func (s *server) handler() http.Handler {
	pages := http.NewServeMux()
	pages.Handle("GET /{$}", s.page(s.boardPage))
	pages.Handle("GET /cards/{card}", s.page(s.cardPage))
	pages.Handle("GET /runs/{spec}", s.page(s.runPage))
	pages.Handle("GET /runs/{spec}/{kind}/{name...}", s.page(s.documentPage))
	pages.Handle("GET /plans/{spec}", s.page(s.planPage))
	pages.Handle("GET /finished", s.page(s.finishedPage))
	pages.Handle("GET /", s.page(func(*http.Request) (page, error) { return page{}, problem.Input("there is no such page") }))
	pages.HandleFunc("GET /events", s.events)
	pages.Handle("POST /board/start", action(s.startBoard))
	pages.Handle("POST /board/stop", action(s.stopBoard))
	pages.Handle("POST /cards", withoutCommands(s.addCard))
	pages.Handle("POST /cards/{card}/edit", withoutCommands(s.editCard))
	pages.Handle("POST /cards/{card}/move", withoutCommands(s.moveCard))
	pages.Handle("POST /cards/{card}/retry", withoutCommands(s.retryCard))
	pages.Handle("POST /cards/{card}/approve", withoutCommands(s.approveCard))
	pages.Handle("POST /cards/{card}/{verb}", withoutCommands(s.changeCard))
	pages.Handle("POST /plans/{spec}/amend", action(s.amend))
	pages.Handle("POST /plans/{spec}/run", action(s.runPlan))
	pages.Handle("POST /runs/{spec}/resolve", withoutCommands(s.resolve))
	pages.Handle("POST /runs/{spec}/takeover", action(s.takeover))
	pages.Handle("POST /runs/{spec}/revise", withoutCommands(s.revise))
	pages.Handle("POST /runs/{spec}/resume", action(s.resume))
	pages.Handle("POST /runs/{spec}/stop", action(s.stop))
	pages.Handle("POST /runs/{spec}/land", action(s.landRun))
	pages.Handle("POST /finished/land", action(s.landFinished))
	pages.Handle("POST /finished/revise", withoutCommands(s.followUp))
	return guard{s.access, pages}
}

// page serves what build returns, or else says why it could not.
func (s *server) page(build func(*http.Request) (page, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusOK
		shown, err := build(r)
		if err != nil {
			shown, status = page{Title: "Not shown", template: "problem", Content: err.Error()}, http.StatusInternalServerError
			if problem.KindOf(err) == problem.KindInput {
				status = http.StatusNotFound
			}
		}
		shown.Base, shown.ProofKey = s.access.base(), s.access.proofKey()
		html, err := shown.render(s.project.Root)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = w.Write(html)
	}
}
