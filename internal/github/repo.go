package github

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"lead/internal/text"
)

// Repo names a repository on a host.
type Repo struct{ Host, Owner, Name string }

var (
	// repoAddress matches a repository's URL, and the scp form of ssh.
	repoAddress = text.Pattern(`^(?:(?:https?|ssh|git)://(?:[^/]*@)?([\w.-]+)(?::\d+)?/|(?:[^@/]+@)?([\w.-]+):/?)([\w.-]+)/([\w.-]+?)(?:\.git)?/?$`)
	itemAddress = text.Pattern(`^(https?://[^/]+/[^/]+/[^/]+)/(issues|pull)/([1-9]\d{0,8})/?(?:[?#].*)?$`)
)

// ParseRepo reads the address of a git remote. It reports false for a local path.
func ParseRepo(address string) (Repo, bool) {
	m := repoAddress().FindStringSubmatch(address)
	if m == nil {
		return Repo{}, false
	}
	return Repo{strings.TrimPrefix(strings.ToLower(m[1]+m[2]), "www."), m[3], m[4]}, true
}

func (r Repo) String() string { return r.Owner + "/" + r.Name }

// SameName leaves out the host, for which an ssh address may have an alias.
func (r Repo) SameName(other Repo) bool { return strings.EqualFold(r.String(), other.String()) }

// api is a call of the REST API, at a path below the repository's.
func (r Repo) api(path string, flags ...string) call {
	return call{host: r.Host, args: append([]string{"api", "repos/" + r.String() + "/" + path}, flags...)}
}

// Home is the repository whose issues and pull requests are the checkout's. For
// a fork with a remote for its upstream, that is the upstream.
type Home struct {
	Repo
	URL string
}

// Home asks gh, so that `gh repo set-default` and GH_REPO have their say.
func (c Client) Home(ctx context.Context) (Home, error) {
	reply, err := one[struct{ URL string }](ctx, c, call{args: []string{"repo", "view", "--json", "url"}})
	if err != nil {
		return Home{}, err
	}
	repo, ok := ParseRepo(reply.URL)
	if !ok {
		return Home{}, fmt.Errorf("gh repo view gave %q as the repository's address", reply.URL)
	}
	return Home{repo, reply.URL}, nil
}

// item is an issue or a pull request.
type item struct {
	Repo
	number int
}

// parseItem reads the URL of an item of a kind: "issues" or "pull".
func parseItem(address, kind string) (item, bool) {
	m := itemAddress().FindStringSubmatch(address)
	if m == nil || m[2] != kind {
		return item{}, false
	}
	repo, ok := ParseRepo(m[1])
	number, _ := strconv.Atoi(m[3])
	return item{repo, number}, ok
}

func parsePullRequest(address string) (item, error) {
	pr, ok := parseItem(address, "pull")
	if !ok {
		return pr, fmt.Errorf("%q is not the URL of a pull request", address)
	}
	return pr, nil
}

// CurrentName follows a repository that was renamed or moved.
func (c Client) CurrentName(ctx context.Context, r Repo) (Repo, error) {
	reply, err := one[struct {
		URL string `json:"html_url"`
	}](ctx, c, call{host: r.Host, args: []string{"api", "repos/" + r.String()}})
	now, _ := ParseRepo(reply.URL)
	return now, err
}
