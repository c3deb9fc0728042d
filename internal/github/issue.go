package github

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"lead/internal/problem"
	"lead/internal/text"
)

// Issue is an open issue.
type Issue struct {
	URL string
	// Text is its title and body, and the comments of people with write access.
	Text string
	// Trusted is set if its author has write access to the checkout's repository.
	Trusted bool
}

// post is an issue or one of its comments, as the REST API gives it.
type post struct {
	Number      int
	URL         string `json:"html_url"`
	State       string
	Title, Body string
	User        struct{ Login, Type string }
	Association string `json:"author_association"`
	Comments    int
	PullRequest *struct{} `json:"pull_request"`
}

var issueNumber = text.Pattern(`^#?([1-9]\d{0,8})$`)

// IsIssue reports whether s is an issue's number, with or without #, or its URL.
func IsIssue(s string) bool {
	_, ok := parseItem(s, "issues")
	return ok || issueNumber().MatchString(s)
}

// Tracker reads the issues of one repository. It is not safe for concurrent use.
type Tracker struct {
	client Client
	home   Repo
	// writers remembers who has write access.
	writers map[string]bool
}

// Tracker returns that of the checkout's repository.
func (c Client) Tracker(ctx context.Context) (*Tracker, error) {
	home, err := c.Home(ctx)
	return &Tracker{c, home.Repo, map[string]bool{}}, err
}

// Issue reads the open issue with this number or URL.
func (t *Tracker) Issue(ctx context.Context, name string) (Issue, error) {
	at, ok := parseItem(name, "issues")
	if m := issueNumber().FindStringSubmatch(name); m != nil {
		at.Repo = t.home
		at.number, _ = strconv.Atoi(m[1])
	} else if !ok {
		return Issue{}, problem.Input("%q is neither the number nor the URL of an issue", name).Fix("gh issue list")
	}
	if at.Host != t.home.Host {
		// A name on another host is another person's, and gh might send it this host's token.
		return Issue{}, problem.Input("%s is not on %s, where this repository is", name, t.home.Host).Fix("give the issue's text in its place")
	}
	p, err := one[post](ctx, t.client, at.api(fmt.Sprint("issues/", at.number)))
	switch {
	case refusedWith(err, "HTTP 404", "HTTP 410"):
		return Issue{}, problem.Input("%s has no issue %d", at.Repo, at.number).Fix("gh issue list")
	case err != nil:
		return Issue{}, err
	case p.PullRequest != nil:
		return Issue{}, problem.Input("%s is a pull request, not an issue", p.URL).Fix("gh issue list")
	case p.State != "open":
		return Issue{}, problem.Input("%s is closed", p.URL).Fix("gh issue reopen %s", p.URL)
	}
	return t.complete(ctx, at.Repo, p)
}

// Open reads the open issues that have all of the labels, oldest first. It
// only counts those whose URL is known, which spares the calls for their details.
func (t *Tracker) Open(ctx context.Context, labels []string, known func(url string) bool) (issues []Issue, skipped int, err error) {
	query := url.Values{"state": {"open"}, "direction": {"asc"}, "per_page": {"100"}}
	if len(labels) > 0 {
		query.Set("labels", strings.Join(labels, ","))
	}
	listed, err := pages[[]post](ctx, t.client, t.home.api("issues?"+query.Encode(), "--paginate"))
	for _, p := range slices.Concat(listed...) {
		switch {
		case p.PullRequest != nil:
		case known(p.URL):
			skipped++
		default:
			issue, err := t.complete(ctx, t.home, p)
			if err != nil {
				return nil, 0, err
			}
			issues = append(issues, issue)
		}
	}
	return issues, skipped, err
}

func (t *Tracker) complete(ctx context.Context, repo Repo, p post) (_ Issue, err error) {
	issue := Issue{URL: p.URL, Text: strings.TrimSpace(text.Line(p.Title, 300) + "\n\n" + visible(p.Body))}
	if issue.Trusted, err = t.canWrite(ctx, repo, p); err != nil || p.Comments == 0 {
		return issue, err
	}
	comments, err := pages[[]post](ctx, t.client, repo.api(fmt.Sprintf("issues/%d/comments?per_page=100", p.Number), "--paginate"))
	for _, comment := range slices.Concat(comments...) {
		trusted, err := t.canWrite(ctx, repo, comment)
		if err != nil {
			return issue, err
		}
		if words := ownWords(comment.Body); trusted && words != "" {
			issue.Text += fmt.Sprintf("\n\n%s added:\n%s", text.Line(comment.User.Login, 60), words)
		}
	}
	return issue, err
}

// canWrite reports whether the author of a post in repo may push to the home repository.
// The post's association does not tell: a member or collaborator may only be able to read.
func (t *Tracker) canWrite(ctx context.Context, repo Repo, p post) (bool, error) {
	switch known, asked := t.writers[p.User.Login]; {
	case p.User.Type != "User":
		return false, nil // A bot says whatever it is prompted to.
	case p.Association == "OWNER" && repo.SameName(t.home):
		return true, nil
	case asked:
		return known, nil
	}
	reply, err := one[struct{ Permission string }](ctx, t.client, t.home.api("collaborators/"+url.PathEscape(p.User.Login)+"/permission"))
	// GitHub tells only those who can push themselves.
	if err != nil && !refusedWith(err, "HTTP 403", "HTTP 404") {
		return false, err
	}
	t.writers[p.User.Login] = reply.Permission == "admin" || reply.Permission == "write"
	return t.writers[p.User.Login], nil
}

// Reference returns how a pull request in home names an issue, given its number
// or URL. It returns "" for anything else.
func Reference(issue string, home Repo) string {
	if m := issueNumber().FindStringSubmatch(issue); m != nil {
		return "#" + m[1]
	}
	switch at, ok := parseItem(issue, "issues"); {
	case !ok:
		return ""
	case at.SameName(home):
		return fmt.Sprint("#", at.number)
	default:
		return fmt.Sprint(at.Repo, "#", at.number)
	}
}
