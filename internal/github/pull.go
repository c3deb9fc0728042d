package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// State is where a pull request stands.
type State string

// The states.
const (
	Open   State = "OPEN"
	Closed State = "CLOSED"
	Merged State = "MERGED"
)

// Head is the branch that a pull request brings.
type Head struct {
	Branch string
	// Owner is that of the fork, and empty for a branch of the home repository.
	Owner string
}

// Listed is a pull request in brief.
type Listed struct {
	URL   string
	State State
	Base  string `json:"baseRefName"`
	// Commit is the tip of its head.
	Commit string `json:"headRefOid"`
}

// PullRequestsOf returns the pull requests that were ever opened for a branch, newest first.
func (c Client) PullRequestsOf(ctx context.Context, head Head) (found []Listed, err error) {
	// gh matches the branch's name alone, which anybody can use in a fork of their own.
	all, err := one[[]struct {
		Listed
		IsCrossRepository   bool
		HeadRepositoryOwner struct{ Login string }
	}](ctx, c, call{args: []string{
		"pr", "list", "--head", head.Branch, "--state", "all", "--limit", "200",
		"--json", "url,state,baseRefName,headRefOid,isCrossRepository,headRepositoryOwner",
	}})
	for _, pr := range all {
		if head.Owner == "" && !pr.IsCrossRepository || head.Owner != "" && strings.EqualFold(pr.HeadRepositoryOwner.Login, head.Owner) {
			found = append(found, pr.Listed)
		}
	}
	return found, err
}

// Create opens a pull request, and returns its URL. If the branch has one already, it replaces the body of that.
func (c Client) Create(ctx context.Context, head Head, base, title, body string) (string, error) {
	from := strings.TrimPrefix(head.Owner+":"+head.Branch, ":")
	out, err := c.run(ctx, call{args: []string{"pr", "create", "--head", from, "--base", base, "--title", title, "--body", body}})
	if r, _ := errors.AsType[refusal](err); err != nil {
		_, url, _ := strings.Cut(r.message, "already exists:")
		if url = strings.TrimSpace(url); url == "" {
			return "", err
		}
		return url, c.SetBody(ctx, url, body)
	}
	words := strings.Fields(out)
	if len(words) == 0 {
		return "", fmt.Errorf("gh pr create printed no URL")
	}
	return words[len(words)-1], nil
}

// SetBody replaces a pull request's body. It avoids gh pr edit, which before
// version 2.82 also asks for classic projects, and fails since those are gone.
func (c Client) SetBody(ctx context.Context, url, body string) error {
	pr, err := parsePullRequest(url)
	if err != nil {
		return err
	}
	k := pr.api(fmt.Sprint("pulls/", pr.number), "--method", "PATCH", "--input", "-", "--silent")
	if k.input, err = json.Marshal(map[string]string{"body": body}); err == nil {
		_, err = c.run(ctx, k)
	}
	return err
}

// PullRequest is a pull request with all that its reviewers still ask for.
type PullRequest struct {
	Listed
	Branch string
	// MergeCommit is the commit that brought it to its base, once it is Merged.
	MergeCommit string
	Conflicts   bool
	// Failing is set if a check of Commit has failed.
	Failing bool
	// Threads are unresolved. A review that requests changes is one without an ID.
	Threads []Thread
}

// Thread is a conversation about one place in the change.
type Thread struct {
	ID       string
	Path     string
	Line     int
	Comments []Comment
	// Answered holds the ids of the comments to which Reply has been called.
	Answered []string
}

// Comment is what one person said, without what they quoted.
type Comment struct {
	ID, Author, Text string
	// Trusted is set for a person with write access, and for the user.
	Trusted bool
}

// pullRequestQuery makes one poll one request. gh pages through the one list that has a pageInfo.
const pullRequestQuery = `query Follow($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    url state baseRefName headRefName headRefOid mergeable mergeCommit { oid }
    commits(last: 1) { nodes { commit { statusCheckRollup { state } } } }
    latestOpinionatedReviews(first: 100) { nodes { id state body viewerDidAuthor authorCanPushToRepository author { __typename login } } }
    reviewThreads(first: 50, after: $endCursor) {
      nodes { id isResolved path line comments(last: 100) { nodes {
        id state body viewerDidAuthor author { __typename login } pullRequestReview { authorCanPushToRepository }
      } } }
      pageInfo { hasNextPage endCursor }
    }
  } }
}`

type connection[T any] struct{ Nodes []T }

// remark is a review or a review comment, as the query gives it.
type remark struct {
	ID, State, Body string
	Author          struct {
		Type  string `json:"__typename"`
		Login string
	}
	ViewerDidAuthor           bool
	AuthorCanPushToRepository bool
	PullRequestReview         struct{ AuthorCanPushToRepository bool }
}

func (r remark) comment() Comment {
	canPush := r.AuthorCanPushToRepository || r.PullRequestReview.AuthorCanPushToRepository
	return Comment{ID: r.ID, Author: r.Author.Login, Text: ownWords(r.Body), Trusted: r.Author.Type == "User" && (canPush || r.ViewerDidAuthor)}
}

type threadNode struct {
	ID, Path   string
	Line       int
	IsResolved bool
	Comments   connection[remark]
}

type pullRequestPage struct {
	Listed
	HeadRefName, Mergeable string
	MergeCommit            struct{ OID string }
	Commits                connection[struct {
		Commit struct{ StatusCheckRollup struct{ State string } }
	}]
	LatestOpinionatedReviews connection[remark]
	ReviewThreads            connection[threadNode]
}

// PullRequest reads the pull request at url.
func (c Client) PullRequest(ctx context.Context, url string) (PullRequest, error) {
	at, err := parsePullRequest(url)
	if err != nil {
		return PullRequest{}, err
	}
	all, err := pages[struct {
		Data struct {
			Repository struct{ PullRequest pullRequestPage }
		}
	}](ctx, c, call{host: at.Host, args: []string{
		"api", "graphql", "--paginate", "-f", "query=" + pullRequestQuery, "-f", "owner=" + at.Owner, "-f", "name=" + at.Name, "-F", fmt.Sprint("number=", at.number),
	}})
	if err != nil {
		return PullRequest{}, err
	}
	first := all[0].Data.Repository.PullRequest
	pr := PullRequest{Listed: first.Listed, Branch: first.HeadRefName, MergeCommit: first.MergeCommit.OID, Conflicts: first.Mergeable == "CONFLICTING"}
	for _, node := range first.Commits.Nodes {
		pr.Failing = slices.Contains([]string{"FAILURE", "ERROR"}, node.Commit.StatusCheckRollup.State)
	}
	for _, review := range first.LatestOpinionatedReviews.Nodes {
		if comment := review.comment(); review.State == "CHANGES_REQUESTED" && comment.Text != "" {
			pr.Threads = append(pr.Threads, Thread{Comments: []Comment{comment}})
		}
	}
	for _, page := range all {
		for _, node := range page.Data.Repository.PullRequest.ReviewThreads.Nodes {
			if !node.IsResolved {
				pr.Threads = append(pr.Threads, node.thread())
			}
		}
	}
	return pr, nil
}

// A reply ends with the id of the comment that it answers, between these. That
// keeps it from being posted twice, and from being read as the user's own request.
const markStart, markEnd = "\n<!-- lead answers ", " -->"

func (n threadNode) thread() Thread {
	t := Thread{ID: n.ID, Path: n.Path, Line: n.Line}
	for _, r := range n.Comments.Nodes {
		_, answered, marked := strings.Cut(strings.TrimSpace(r.Body), markStart)
		switch comment := r.comment(); {
		case marked && (r.ViewerDidAuthor || comment.Trusted):
			t.Answered = append(t.Answered, strings.TrimSuffix(answered, markEnd))
		case r.State != "PENDING" && comment.Text != "":
			t.Comments = append(t.Comments, comment)
		}
	}
	return t
}

// Reply answers a comment in its thread. Resolving the thread is left to the reviewer.
func (c Client) Reply(ctx context.Context, url string, t Thread, comment, message string) error {
	const mutation = `mutation Reply($thread: ID!, $body: String!) {
  addPullRequestReviewThreadReply(input: {pullRequestReviewThreadId: $thread, body: $body}) { comment { id } }
}`
	at, err := parsePullRequest(url)
	if err == nil {
		_, err = c.run(ctx, call{host: at.Host, args: []string{
			"api", "graphql", "-f", "query=" + mutation, "-f", "thread=" + t.ID, "-f", "body=" + message + "\n" + markStart + comment + markEnd,
		}})
	}
	return err
}
