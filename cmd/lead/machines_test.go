package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lead/internal/testkit"
)

// machine is a clone with a home folder of its own. It shares nothing with the
// others but the database and the git remote.
type machine struct {
	t   *testing.T
	dir string
	env []string
	// enter comes before each command line.
	enter []string
}

// newRemote returns a bare repository that holds the shop.
func newRemote(t *testing.T) string {
	m := newMachine(t)
	if err := os.CopyFS(m.dir, os.DirFS("testdata/shop")); err != nil {
		t.Fatal(err)
	}
	remote := filepath.Join(t.TempDir(), "shop.git")
	m.run("sh", "-c", `git init -q -b main && git add -A && git commit -q -m Start && git clone -q --bare . "$0"`, remote)
	return remote
}

func newMachine(t *testing.T) *machine {
	return &machine{t: t, dir: t.TempDir(), env: testkit.UserEnv(t.TempDir())}
}

func clone(t *testing.T, remote, store string) *machine {
	m := newMachine(t)
	m.env = append(m.env, "LEAD_STORE="+store)
	m.run("git", "clone", "-q", remote, ".")
	return m
}

func (m *machine) command(args ...string) *exec.Cmd {
	args = slices.Concat(m.enter, args)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = m.dir, m.env
	return cmd
}

func (m *machine) run(args ...string) string {
	m.t.Helper()
	out, err := m.command(args...).CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", args, err, out)
	}
	return string(out)
}

// lane starts a session and waits until it is live. The settings are the agent's; see agent.sh.
func (m *machine) lane(name, settings string) *process {
	return m.start("lead", "lane", name, "--agent-command", settings+" sh agent.sh").await("session " + name + " is live")
}

// expectDone requires that the card went through each column once, folded each
// milestone once, and is on the integration branch with evidence that audits.
func (m *machine) expectDone(id string) {
	m.t.Helper()
	var card struct {
		Spec    string
		History []struct {
			Kind string
			Data struct{ To string }
		}
	}
	if err := json.Unmarshal([]byte(m.run("lead", "card", "show", id, "--json")), &card); err != nil {
		m.t.Fatal(err)
	}
	var moves []string
	for _, e := range card.History {
		if e.Kind == "card.moved" {
			moves = append(moves, e.Data.To)
		}
	}
	if !slices.Equal(moves, []string{"run", "sync", "done"}) {
		m.t.Errorf("%s moved to %q", id, moves)
	}
	progress, err := os.ReadFile(filepath.Join(m.dir, ".moai", "specs", card.Spec, "progress.md"))
	if err != nil {
		m.t.Fatal(err)
	}
	for _, milestone := range []string{"M1", "M2"} {
		if n := strings.Count(string(progress), "\n"+milestone+": AC-"); n != 1 {
			m.t.Errorf("%s has %d fold lines for %s", card.Spec, n, milestone)
		}
		if word := m.run("git", "show", fmt.Sprintf("lead/integration:out/%s.%s", card.Spec, milestone)); word != "right\n" {
			m.t.Errorf("%s of %s merged %q", milestone, card.Spec, word)
		}
	}
	m.run("lead", "audit", card.Spec)
}
