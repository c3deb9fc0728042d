package main

import (
	"database/sql"
	"strings"
	"testing"

	"lead/internal/testkit"
)

func TestSharedStore(t *testing.T) {
	t.Parallel()
	server, remote := testkit.StartPostgres(t), newRemote(t)
	refused := func(m *machine, want string) {
		m.t.Helper()
		if out, err := m.command("lead", "factory", "--until-idle").CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			m.t.Errorf("got %v:\n%s", err, out)
		}
	}
	stranger := func(t *testing.T, store string) *machine {
		m := newMachine(t)
		m.env = append(m.env, "LEAD_STORE="+store)
		m.run("sh", "-c", "git init -q && git commit -q --allow-empty -m Other && git remote add origin /elsewhere/shop.git")
		return m
	}

	t.Run("works behind PgBouncer, and only for its project", func(t *testing.T) {
		store := server.Pooled()()
		home := clone(t, remote, store)
		home.run("git", "commit", "-q", "--allow-empty", "-m", "Second")
		home.run("git", "push", "-q")
		home.run("lead", "card", "add", "Look around", "--class", "A", "--check", "test -f seen")
		home.run("lead", "card", "pick", "t1")

		refused(stranger(t, store), "belongs to another project")
		fromTemplate := clone(t, remote, store)
		fromTemplate.run("git", "remote", "set-url", "origin", "/elsewhere/blog.git")
		refused(fromTemplate, "belongs to another project")
		shallow := newMachine(t)
		shallow.run("git", "clone", "-q", "--depth=1", "file://"+remote+"/", ".")
		shallow.run("lead", "card", "show", "t1", "--store", store)

		lane := clone(t, remote, store)
		lane.start("lead", "lane", "lane-1", "--agent-command", "echo >seen; sh agent.sh").await("is live")
		home.run("lead", "factory", "--until-idle")
		home.run("git", "show", "lead/integration:seen")

		// Rows from before databases had owners go to the project whose commits they name.
		db, err := sql.Open("pgx", store+"?default_query_exec_mode=exec")
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		if _, err := db.ExecContext(t.Context(), "DELETE FROM project"); err != nil {
			t.Fatal(err)
		}
		refused(stranger(t, store), "none of their commits")
		home.run("lead", "card", "show", "t1")

		// A new name on the remote is learnt from the first clone.
		home.run("git", "remote", "set-url", "origin", "git@example.invalid:team/Blog")
		home.run("lead", "card", "show", "t1")
		fromTemplate.run("lead", "card", "show", "t1")
	})
}
