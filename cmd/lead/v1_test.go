package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"lead/internal/testkit"
)

// TestStoredByV1 runs the scripts of testdata/v1/script on what the first release stored.
func TestStoredByV1(t *testing.T) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		runOnFrozen(t, "sqlite", func(env *testscript.Env, repo string) (driver, source string) {
			dir := filepath.Join(repo, ".git", "lead")
			if err := os.MkdirAll(dir, 0o777); err != nil {
				env.T().Fatal(err)
			}
			return "sqlite", filepath.Join(dir, "lead.db")
		})
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		server := testkit.StartPostgres(t)
		runOnFrozen(t, "postgres", func(env *testscript.Env, _ string) (driver, source string) {
			env.Setenv("LEAD_STORE", server.NewDatabase())
			return "pgx", env.Getenv("LEAD_STORE")
		})
	})
	t.Run("lost", func(t *testing.T) {
		t.Parallel()
		runOnFrozen(t, "sqlite", nil)
	})
}

// runOnFrozen gives each script the frozen repository and, unless database is
// nil, the frozen database. The condition [lost] holds without one.
func runOnFrozen(t *testing.T, engine string, database func(env *testscript.Env, repo string) (driver, source string)) {
	frozen, err := filepath.Abs(filepath.Join("testdata", "v1", engine))
	if err != nil {
		t.Fatal(err)
	}
	params := suite("testdata/v1/script")
	params.Condition = func(name string) (bool, error) { return name == "lost" && database == nil, nil }
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("FROZEN", frozen)
		if database != nil {
			driver, source := database(env, filepath.Join(env.WorkDir, "repo"))
			if err := loadDump(driver, source, filepath.Join(frozen, "database.sql")); err != nil {
				return err
			}
		}
		return freshUser(env)
	}
	params.Cmds["restore"] = restore
	testscript.Run(t, params)
}

func loadDump(driver, source, file string) error {
	dump, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	db, err := sql.Open(driver, source)
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.Exec(string(dump))
	return err
}

// restore makes $WORK/repo the frozen repository, with its commit ids and its uncommitted files.
func restore(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("bash", "-ec", `git init -q -b main repo; cd repo
		git fast-import --quiet <"$FROZEN/repository.fast-export"; git reset -q --hard
		mkdir -p .git/lead; ln -s "$(cat "$FROZEN/clone")" .git/lead/clone
		git for-each-ref --format='%(objectname) %(refname)' | diff - "$FROZEN/refs.txt"`))
	checkout, err := txtar.ParseFile(filepath.Join(ts.Getenv("FROZEN"), "checkout.txtar"))
	ts.Check(err)
	for _, file := range checkout.Files {
		ts.Check(unpack(ts.MkAbs("repo"), file))
	}
}
