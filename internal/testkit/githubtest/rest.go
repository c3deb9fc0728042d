package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
)

func (s *Server) rest() http.Handler {
	mux := http.NewServeMux()
	route := func(method, path string, h http.HandlerFunc) { mux.Handle(method+" /repos/shop/cart/"+path, h) }
	number := func(r *http.Request) int {
		n, _ := strconv.Atoi(r.PathValue("n"))
		return n
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusNotFound, object{"message": "Not Found"})
	})
	mux.HandleFunc("GET /rate_limit", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, object{"resources": object{"core": object{"remaining": 0, "reset": s.resetAt.Unix()}, "graphql": object{"remaining": 9}}})
	})
	route("GET", "issues", func(w http.ResponseWriter, r *http.Request) {
		var open []object
		for i, issue := range s.Issues {
			if label := r.FormValue("labels"); !issue.Closed && (label == "" || label == issue.Label) {
				open = append(open, issue.rest(i+1))
			}
		}
		reply(w, http.StatusOK, page(w, r, open))
	})
	route("GET", "issues/{n}", func(w http.ResponseWriter, r *http.Request) {
		if n := number(r); n <= len(s.Issues) {
			reply(w, http.StatusOK, s.Issues[n-1].rest(n))
		} else {
			reply(w, http.StatusNotFound, object{"message": "Not Found"})
		}
	})
	route("GET", "issues/{n}/comments", func(w http.ResponseWriter, r *http.Request) {
		var comments []object
		for _, c := range s.Issues[number(r)-1].Comments {
			comments = append(comments, c.rest(0))
		}
		reply(w, http.StatusOK, page(w, r, comments))
	})
	route("GET", "collaborators/{login}/permission", func(w http.ResponseWriter, r *http.Request) {
		permission := "read"
		if r.PathValue("login") == "writer" {
			permission = "write"
		}
		reply(w, http.StatusOK, object{"permission": permission})
	})
	route("PATCH", "pulls/{n}", func(w http.ResponseWriter, r *http.Request) {
		var change struct{ Body string }
		_ = json.NewDecoder(r.Body).Decode(&change)
		s.PullRequests[number(r)-101].Body = change.Body
		reply(w, http.StatusOK, object{})
	})
	route("GET", "commits/{commit}/check-runs", func(w http.ResponseWriter, r *http.Request) {
		runs := []object{{"name": "lint", "conclusion": "success"}, {"name": "slow", "conclusion": nil}}
		for i, pr := range s.PullRequests {
			if pr.FailedAt == r.PathValue("commit") {
				runs = append(runs, object{"id": i, "name": "unit", "conclusion": "failure", "app": object{"slug": "github-actions"}})
			}
		}
		reply(w, http.StatusOK, object{"total_count": len(runs), "check_runs": page(w, r, runs)})
	})
	route("GET", "commits/{commit}/status", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, object{"state": "pending", "statuses": []object{}})
	})
	route("GET", "actions/jobs/{n}/logs", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/blobs/"+r.PathValue("n"), http.StatusFound)
	})
	mux.HandleFunc("GET /blobs/{n}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprint(w, s.PullRequests[number(r)].Log)
	})
	return mux
}

// page returns the items that the request asks for, and links to the rest.
func page(w http.ResponseWriter, r *http.Request, items []object) []object {
	n, _ := strconv.Atoi(r.FormValue("page"))
	start := max(n-1, 0) * pageSize
	if start+pageSize < len(items) {
		query := r.URL.Query()
		query.Set("page", strconv.Itoa(max(n, 1)+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	return append([]object{}, items[start:min(start+pageSize, len(items))]...)
}

// rest makes every author a MEMBER, which says nothing of write access.
func (p Post) rest(number int) object {
	o := object{
		"number": number, "html_url": fmt.Sprint(Home, "/issues/", number), "state": "open", "title": p.Title, "body": p.Body,
		"user": object{"login": p.Author, "type": "User"}, "author_association": "MEMBER", "comments": len(p.Comments),
	}
	if p.Closed {
		o["state"] = "closed"
	}
	if p.PullRequest {
		o["pull_request"] = object{}
	}
	return o
}
