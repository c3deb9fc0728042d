package githubtest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type graphQL struct {
	Query     string
	Variables struct {
		Owner, HeadBranch, HeadRefName, EndCursor, Thread, Body string
		Number                                                  int
		Input                                                   struct{ BaseRefName, HeadRefName, Title, Body string }
	}
}

func (q graphQL) operation() string {
	return regexp.MustCompile(`(?:query|mutation) (\w+)|$`).FindStringSubmatch(q.Query)[1]
}

func failure(message string) object { return object{"errors": []object{{"message": message}}} }

// answer gives each operation that gh or the lead sends all the fields that it may ask for.
func (s *Server) answer(q graphQL) object {
	v := q.Variables
	repository := func(fields object) object { return object{"data": object{"repository": fields}} }
	switch q.operation() {
	case "RepositoryInfo":
		return repository(object{
			"id": "R1", "name": "cart", "owner": object{"login": v.Owner}, "url": "http://github.localhost/" + v.Owner + "/cart",
			"viewerPermission": "WRITE", "defaultBranchRef": object{"name": "main"},
		})
	case "PullRequestList", "PullRequestForBranch":
		nodes := []object{}
		for i, pr := range slices.Backward(s.PullRequests) {
			if pr.Branch == cmp.Or(v.HeadBranch, v.HeadRefName) && (v.HeadBranch != "" || pr.State == "OPEN") {
				nodes = append(nodes, s.node(i))
			}
		}
		return repository(object{"pullRequests": object{"totalCount": len(nodes), "nodes": nodes}})
	case "PullRequestCreate":
		pr := &PullRequest{Owner: "shop", Branch: v.Input.HeadRefName, Base: v.Input.BaseRefName, Title: v.Input.Title, Body: v.Input.Body, State: "OPEN"}
		if owner, branch, forked := strings.Cut(pr.Branch, ":"); forked {
			pr.Owner, pr.Branch = owner, branch
		}
		if s.Tip(pr) == "" || s.Git("shop", "rev-parse", "--verify", "-q", pr.Base) == "" {
			return failure("Head sha can't be blank, Base sha can't be blank, Head ref must be a branch")
		}
		// Unlike GitHub it takes a second pull request for a branch, so that a test can see the attempt.
		s.PullRequests = append(s.PullRequests, pr)
		return object{"data": object{"createPullRequest": object{"pullRequest": s.node(len(s.PullRequests) - 1)}}}
	case "Follow":
		from, _ := strconv.Atoi(v.EndCursor)
		return repository(object{"pullRequest": s.followed(v.Number-101, from)})
	case "Reply":
		var pr, index int
		_, _ = fmt.Sscanf(v.Thread, "T%d-%d", &pr, &index)
		thread := &s.PullRequests[pr].Threads[index]
		thread.Comments = append(thread.Comments, Post{Author: "me", Body: v.Body})
		return object{"data": object{}}
	default:
		s.t.Errorf("an operation that the stand-in lacks: %s", q.Query)
		return failure("unknown operation")
	}
}

func (s *Server) node(i int) object {
	pr := s.PullRequests[i]
	return object{
		"id": fmt.Sprint("P", i), "number": 101 + i, "url": pullURL(i), "state": pr.State, "baseRefName": pr.Base, "headRefName": pr.Branch,
		"headRefOid": s.Tip(pr), "isCrossRepository": pr.Owner != "shop", "headRepositoryOwner": object{"login": pr.Owner},
	}
}

func (s *Server) followed(i, from int) object {
	pr, node := s.PullRequests[i], s.node(i)
	rollup := "PENDING"
	if pr.FailedAt == node["headRefOid"] {
		rollup = "FAILURE"
	}
	var reviews, threads []object
	for n, p := range pr.Requests {
		reviews = append(reviews, p.remark(fmt.Sprintf("V%d-%d", i, n), "CHANGES_REQUESTED"))
	}
	end := min(from+pageSize, len(pr.Threads))
	for n := from; n < end; n++ {
		var comments []object
		for k, p := range pr.Threads[n].Comments {
			comments = append(comments, p.remark(fmt.Sprintf("C%d-%d-%d", i, n, k), "SUBMITTED"))
		}
		threads = append(threads, object{"id": fmt.Sprintf("T%d-%d", i, n), "isResolved": pr.Threads[n].Resolved, "path": "README", "line": 1, "comments": object{"nodes": comments}})
	}
	node["mergeable"] = "MERGEABLE"
	if pr.Owner == "shop" && strings.Contains(s.Git("shop", "merge-tree", "--write-tree", pr.Base, pr.Branch), "CONFLICT") {
		node["mergeable"] = "CONFLICTING"
	}
	node["mergeCommit"] = object{"oid": pr.mergeCommit}
	node["commits"] = object{"nodes": []object{{"commit": object{"statusCheckRollup": object{"state": rollup}}}}}
	node["latestOpinionatedReviews"] = object{"nodes": reviews}
	node["reviewThreads"] = object{"nodes": threads, "pageInfo": object{"hasNextPage": end < len(pr.Threads), "endCursor": strconv.Itoa(end)}}
	return node
}

func (p Post) remark(id, state string) object {
	canPush := p.Author == "writer"
	return object{
		"id": id, "state": state, "body": p.Body, "author": object{"__typename": "User", "login": p.Author}, "viewerDidAuthor": p.Author == "me",
		"authorCanPushToRepository": canPush, "pullRequestReview": object{"authorCanPushToRepository": canPush},
	}
}
