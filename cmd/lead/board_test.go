package main

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"lead/internal/testkit"
)

// shop makes the current folder a repository whose agent plays every role of the board.
func shop(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS("testdata/shop")))
	gitInit(ts, false, nil)
}

// TestBoardOnPostgres repeats the suite that TestScripts runs on SQLite.
func TestBoardOnPostgres(t *testing.T) {
	t.Parallel()
	server := testkit.StartPostgres(t)
	params := suite("testdata/script/board")
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("LEAD_STORE", server.NewDatabase())
		return freshUser(env)
	}
	testscript.Run(t, params)

	t.Run("no agent sees the store's password", func(t *testing.T) {
		t.Parallel()
		store := strings.Replace(server.NewDatabase(), "lead@", "lead:hunter2@", 1)
		m := clone(t, newRemote(t), "")
		m.run("lead", "card", "add", "Look around", "--class", "A", "--check", "test -f seen", "--store", store)
		m.run("lead", "--store="+store, "card", "pick", "t1")
		lane := m.start("lead", "lane", "lane-1", "--store", store, "--agent-command", "env > seen; sh agent.sh").await("is live")
		seen := m.run("lead", "factory", "--until-idle", "--store", store) + lane.text() +
			m.run("git", "show", "lead/integration:seen") + m.run("ps", "-ww", "-o", "args=", "-p", strconv.Itoa(lane.cmd.Process.Pid))
		if strings.Contains(seen, "hunter2") || !strings.Contains(seen, "LEAD_ROLE=author") || !strings.Contains(seen, "lane lane-1 --agent-command") {
			t.Errorf("seen:\n%s", seen)
		}
	})
}
