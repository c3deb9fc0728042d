// Package githubtest stands in for GitHub, for the real gh and git. It has one
// repository, shop/cart, and its forks. Every list comes in pages of two.
package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"lead/internal/testkit"
)

// Home is the repository's URL. For this host alone, gh speaks plain HTTP.
const Home = "http://github.localhost/shop/cart"

const pageSize = 2

// Post is an issue, a comment or a review. Only the user "writer" has write access, and gh is logged in as "me".
type Post struct {
	Author, Title, Body, Label string
	Closed, PullRequest        bool
	Comments                   []Post
}

// Thread is a review's conversation.
type Thread struct {
	Resolved bool
	Comments []Post
}

// PullRequest is one that gh has opened.
type PullRequest struct {
	Owner, Branch, Base, Title, Body string
	State                            string
	Threads                          []Thread
	// Requests are the reviews that request changes.
	Requests []Post
	// FailedAt is the commit whose check "unit" failed, with Log.
	FailedAt, Log string

	// lastTip is its head's when it was merged.
	lastTip, mergeCommit string
}

// Server is the stand-in. Its fields are for use within Do.
type Server struct {
	// Issues and PullRequests are numbered from 1 and from 101.
	Issues       []Post
	PullRequests []*PullRequest
	// Limited names the requests that are each to meet a rate limit once, and Reset is how long that lasts.
	Limited map[string]bool
	Reset   time.Duration
	// Before, if set, is called when a request has had its effect and before it is answered.
	Before func(request string)

	t       testing.TB
	dir     string
	url     string
	mu      sync.Mutex
	resetAt time.Time
}

// Start returns a server without repositories. It skips the test if gh is absent.
func Start(t testing.TB) *Server {
	testkit.Need(t, "gh")
	s := &Server{t: t, dir: t.TempDir(), Limited: map[string]bool{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// Env makes the server the proxy of gh and git, so that neither reaches anything else.
func (s *Server) Env() []string {
	return []string{
		"http_proxy=" + s.url, "https_proxy=" + s.url, "GH_HOST=github.localhost", "GH_TOKEN=dummy-token",
		"GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=0", "DO_NOT_TRACK=1",
	}
}

// Dir is where the bare repository of an owner is to be.
func (s *Server) Dir(owner string) string { return filepath.Join(s.dir, owner, "cart") }

// Do reads or changes the server's fields.
func (s *Server) Do(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// Git runs git in an owner's repository.
func (s *Server) Git(owner string, args ...string) string {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = s.Dir(owner), testkit.UserEnv(s.dir)
	out, _ := cmd.Output() // A failure shows as a wrong answer.
	return strings.TrimSpace(string(out))
}

// Tip returns the commit of a pull request's head.
func (s *Server) Tip(pr *PullRequest) string {
	if pr.lastTip != "" {
		return pr.lastTip
	}
	return s.Git(pr.Owner, "rev-parse", "--verify", "-q", "refs/heads/"+pr.Branch)
}

// Squash merges a pull request that is not from a fork, and deletes its branch.
func (s *Server) Squash(pr *PullRequest) {
	pr.State, pr.lastTip = "MERGED", s.Tip(pr)
	pr.mergeCommit = s.Git("shop", "commit-tree", "-p", pr.Base, "-m", pr.Title, s.Git("shop", "merge-tree", "--write-tree", pr.Base, pr.lastTip))
	s.Git("shop", "update-ref", "refs/heads/"+pr.Base, pr.mergeCommit)
	s.Git("shop", "branch", "-D", pr.Branch)
}

type object = map[string]any

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := httptest.NewRecorder()
	name := s.serve(held, r)
	if s.Before != nil {
		s.Before(name)
	}
	for key, values := range held.Header() {
		w.Header()[key] = values
	}
	w.WriteHeader(held.Code)
	_, _ = held.Body.WriteTo(w) // The client may have been killed.
}

// serve returns the request's name: a GraphQL operation's, or a method and the last word of the path.
func (s *Server) serve(w http.ResponseWriter, r *http.Request) string {
	name := r.Method + " " + filepath.Base(r.URL.Path)
	switch r.Host {
	case "github.localhost":
		git, _ := exec.LookPath("git")
		backend := cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + s.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me"}}
		backend.ServeHTTP(w, r)
		return name
	case "api.github.localhost":
	default:
		s.t.Errorf("a request for %s", r.Host)
		w.WriteHeader(http.StatusBadGateway)
		return name
	}
	var query graphQL
	if r.URL.Path == "/graphql" {
		_ = json.NewDecoder(r.Body).Decode(&query)
		name = query.operation()
	}
	switch {
	case !strings.HasSuffix(r.Header.Get("Authorization"), " dummy-token"):
		reply(w, http.StatusUnauthorized, object{"message": "Bad credentials"})
	case s.Limited[name]:
		delete(s.Limited, name)
		s.resetAt = time.Now().Add(s.Reset)
		if query.Query == "" {
			reply(w, http.StatusForbidden, object{"message": "API rate limit exceeded for user ID 1."})
		} else {
			reply(w, http.StatusOK, object{"errors": []object{{"type": "RATE_LIMITED", "message": "API rate limit exceeded for user ID 1."}}})
		}
	case query.Query != "":
		reply(w, http.StatusOK, s.answer(query))
	default:
		s.rest().ServeHTTP(w, r)
	}
	return name
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	// gh joins the pages of a list only if they end, as GitHub's do, without a newline.
	data, _ := json.Marshal(body)
	_, _ = w.Write(data)
}

func pullURL(index int) string { return fmt.Sprint(Home, "/pull/", 101+index) }
