// Package doctor finds out whether a run could start here. It spends no tokens
// and changes nothing in the project.
package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/config"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/sandbox"
)

// Status is how one thing stands.
type Status string

const (
	// OK means that it works.
	OK Status = "ok"
	// Warning means that it would not stop a run.
	Warning Status = "warning"
	// Failed means that it would.
	Failed Status = "failed"
)

// Finding is the doctor's word on one thing.
type Finding struct {
	Subject string `json:"subject"`
	Status  Status `json:"status"`
	// Detail says what was found, and for a fault how to mend it.
	Detail     string      `json:"detail"`
	Guarantees []Guarantee `json:"guarantees,omitempty"`
}

// Guarantee is something that a sandbox or an agent's adapter may promise.
type Guarantee struct {
	What  string `json:"what"`
	Holds bool   `json:"holds"`
}

// Report is all findings.
type Report struct {
	// Ready means that nothing failed.
	Ready    bool      `json:"ready"`
	Findings []Finding `json:"findings"`
	// BadSettings means that lead.yaml is at fault, and the defaults were examined instead.
	BadSettings bool `json:"-"`
}

// Examine looks at the project in root, with its settings or the error of reading
// them. It goes on after a fault, so that one call shows all there is to mend.
func Examine(ctx context.Context, root string, cfg config.Config, settingsErr error) Report {
	if settingsErr != nil {
		cfg = config.Default()
	}
	settings := "none, so the defaults hold"
	if _, err := os.Stat(filepath.Join(root, config.FileName)); err == nil {
		settings = "valid"
	}
	findings := append([]Finding{
		examineGit(ctx),
		examineRepository(ctx, root),
		finding(config.FileName, settings, settingsErr),
		examineSandbox(ctx, cfg.Sandbox.Use),
	}, slices.Concat(examineTools(ctx, root, cfg), examineAgents(ctx, root, cfg))...)
	failed := slices.ContainsFunc(findings, func(f Finding) bool { return f.Status == Failed })
	return Report{Ready: !failed, Findings: findings, BadSettings: settingsErr != nil}
}

func finding(subject, detail string, err error) Finding {
	if err != nil {
		return Finding{Subject: subject, Status: Failed, Detail: err.Error()}
	}
	return Finding{Subject: subject, Status: OK, Detail: detail}
}

func examineGit(ctx context.Context) Finding {
	const fix = "install git 2.38 or later"
	out, err := sandbox.Trusted(ctx, "git", "--version").Output()
	version := strings.TrimPrefix(strings.TrimSpace(string(out)), "git version ")
	var major, minor int
	if err != nil {
		err = problem.Failure("%w", err).Fix(fix)
	} else if _, unread := fmt.Sscanf(version, "%d.%d", &major, &minor); unread != nil || slices.Compare([]int{major, minor}, []int{2, 38}) < 0 {
		err = problem.Failure("%s cannot merge without a checkout", version).Fix(fix)
	}
	return finding("git", version, err)
}

func examineRepository(ctx context.Context, root string) Finding {
	repo, err := git.Open(ctx, root)
	if err != nil {
		return finding("repository", "", err)
	}
	head, err := repo.Refs.Head(ctx)
	return finding("repository", fmt.Sprintf("%s, at %.7s", repo.Root, head), err)
}

const unconfined = "none: agents and checks can do all that you can"

func examineSandbox(ctx context.Context, use string) Finding {
	box, err := sandbox.Choose(ctx, use)
	if err != nil {
		return finding("sandbox", "", err)
	}
	g := box.Guarantees()
	f := Finding{"sandbox", OK, box.Name(), []Guarantee{
		{"confines writes and hides your files", g.Files},
		{"hides their names too", g.Names},
		{"protects other files' modes and times", g.Metadata},
		{"gives each command its own /tmp", g.PrivateTemp},
		{"discards writes to shared caches", g.Discard},
		{"can turn the network off", g.Offline},
		{"hides your Unix sockets", g.Sockets},
		{"shields your processes from signals", g.Signals},
		{"ends daemons with their command", g.Daemons},
	}}
	if box.Name() == sandbox.None {
		f.Status, f.Detail = Warning, unconfined
	}
	return f
}
