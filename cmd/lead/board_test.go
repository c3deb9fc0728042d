package main

import (
	"os"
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
}
