package github

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"lead/internal/text"
)

const (
	// logLimit is how many bytes of a check's log are kept.
	logLimit = 6000
	// maxLogs is the number of logs that are fetched. A matrix of jobs fails alike.
	maxLogs = 5
)

// Check is a check that failed on a commit.
type Check struct {
	Name string
	// Log ends where the check failed. The code under test wrote it, so it is nobody's word.
	Log string
}

type checkRun struct {
	ID               int64
	Name, Conclusion string
	App              struct{ Slug string }
	Output           struct{ Title, Summary, Text string }
}

// FailedChecks returns the check runs and commit statuses that failed on the pull request's tip.
func (c Client) FailedChecks(ctx context.Context, pr PullRequest) (failed []Check, err error) {
	at, err := parsePullRequest(pr.URL)
	if err != nil || !pr.Failing {
		return nil, err
	}
	runs, err := pages[struct {
		Runs []checkRun `json:"check_runs"`
	}](ctx, c, at.api("commits/"+pr.Commit+"/check-runs?per_page=100", "--paginate"))
	if err != nil {
		return nil, err
	}
	for _, page := range runs {
		for _, run := range page.Runs {
			if run.Conclusion != "failure" && run.Conclusion != "timed_out" {
				continue
			}
			log := run.Output.Title + "\n" + run.Output.Summary + "\n" + run.Output.Text
			if run.App.Slug == "github-actions" && len(failed) < maxLogs {
				if log, err = c.jobLog(ctx, at.Repo, run.ID); err != nil {
					return nil, err
				}
			}
			failed = append(failed, Check{text.Line(run.Name, 200), excerpt(log)})
		}
	}
	statuses, err := pages[struct {
		Statuses []struct{ State, Context, Description string }
	}](ctx, c, at.api("commits/"+pr.Commit+"/status?per_page=100", "--paginate"))
	for _, page := range statuses {
		for _, status := range page.Statuses {
			if status.State == "failure" || status.State == "error" {
				failed = append(failed, Check{text.Line(status.Context, 200), excerpt(status.Description)})
			}
		}
	}
	return failed, err
}

// jobLog returns the log of a job of GitHub Actions, whose id is that of its check run.
func (c Client) jobLog(ctx context.Context, repo Repo, id int64) (string, error) {
	// Newer versions of gh print a coloured log only with a flag that older ones refuse.
	const allowColour = "--allow-escape-sequences"
	path := fmt.Sprintf("actions/jobs/%d/logs", id)
	log, err := c.run(ctx, repo.api(path))
	if refusedWith(err, allowColour) {
		log, err = c.run(ctx, repo.api(path, allowColour))
	}
	// Logs expire, and a token may be kept from them. The check has failed all the same.
	if r, _ := errors.AsType[refusal](err); refusedWith(err, "HTTP 403", "HTTP 404", "HTTP 410") {
		return "The log could not be read: " + r.message, nil
	}
	return log, err
}

var timestamp = text.Pattern(`(?m)^\d{4}-\d\d-\d\dT[\d:.]+Z `)

// excerpt returns the end of a log, without the clean-up that Actions logs after the last error.
func excerpt(log string) string {
	if last := strings.LastIndex(log, "##[error]"); last >= 0 {
		line, _, _ := strings.Cut(log[last:], "\n")
		log = log[:last] + line
	}
	lastLines := func(s string, limit int) string {
		if len(s) <= limit {
			return s
		}
		s = s[len(s)-limit:]
		if _, rest, _ := strings.Cut(s, "\n"); rest != "" {
			return rest
		}
		return strings.ToValidUTF8(s, "")
	}
	plain := text.Plain(text.Decode([]byte(lastLines(log, 10*logLimit))))
	return strings.TrimSpace(lastLines(timestamp().ReplaceAllString(plain, ""), logLimit))
}
