package store_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/store"
	"lead/internal/testkit"
)

// suite is what must hold on both engines. Each test gets an empty database.
func suite(t *testing.T, fresh func() store.Options) {
	for name, test := range map[string]func(*testing.T, store.Options){
		"filters select events":                   filtersSelectEvents,
		"first opens may race":                    firstOpensMayRace,
		"a follower misses nothing":               followerMissesNothing,
		"a failed transaction leaves nothing":     failedTransactionLeavesNothing,
		"a database from a newer lead is refused": newerDatabaseIsRefused,
	} {
		t.Run(name, func(t *testing.T) { test(t, fresh()) })
	}
}

func TestSQLite(t *testing.T) {
	suite(t, func() store.Options { return store.Options{Dir: filepath.Join(t.TempDir(), "상태 ?#%41")} })
}

func TestPostgres(t *testing.T) {
	server := testkit.StartPostgres(t)
	suite(t, func() store.Options { return store.Options{URL: server.NewDatabase()} })

	t.Run("behind PgBouncer", func(t *testing.T) {
		newDatabase := server.Pooled()
		suite(t, func() store.Options { return store.Options{URL: newDatabase()} })
		held := 0
		must(t, open(t, store.Options{URL: newDatabase()}).Read(t.Context(), func(q store.Querier) error {
			return q.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory'").Scan(&held)
		}))
		if held > 0 {
			t.Errorf("%d locks are still held", held)
		}
	})

	t.Run("a write waits for a restart", func(t *testing.T) {
		s := open(t, store.Options{URL: server.NewDatabase()})
		server.Stop()
		var writer errgroup.Group
		writer.Go(func() error {
			_, err := s.Append(t.Context(), notice("", "after the crash"))
			return err
		})
		server.Start()
		must(t, writer.Wait())
		expect(t, s, store.Filter{}, "after the crash")
	})
}

func filtersSelectEvents(t *testing.T, o store.Options) {
	s := open(t, o)
	const odd = "한글 '; DROP TABLE events; \x00"
	at := time.Date(2027, 1, 2, 10, 14, 0, 123456000, time.UTC)
	started := event.RunStarted{Branch: "lead/A", Base: "abc"}
	add(t, s,
		event.Event{Spec: "A", Body: started},
		event.Event{Spec: "B", Body: started},
		notice("C", odd),
		event.Event{Spec: "A", Milestone: "M1", Card: "t1", Time: at, Body: event.Notice{Text: "last"}},
	)
	expect(t, s, store.Filter{Spec: "A"}, started.Line(), "last")
	expect(t, s, store.Filter{Kinds: []event.Kind{event.KindNotice, event.KindFolded}}, odd, "last")
	expect(t, s, store.Filter{After: 3}, "last")
	expect(t, s, store.Filter{Last: 2}, odd, "last")
	expect(t, s, store.Filter{Spec: "B", Card: "t1"})

	events, err := s.Events(t.Context(), store.Filter{Card: "t1"})
	must(t, err)
	want := event.Event{Seq: 4, Time: at, Spec: "A", Milestone: "M1", Card: "t1", Body: event.Notice{Text: "last"}}
	if len(events) != 1 || events[0] != want {
		t.Errorf("got %+v, want %+v", events, want)
	}
	specs, err := s.Specs(t.Context())
	must(t, err)
	if !slices.Equal(specs, []string{"A", "B"}) {
		t.Errorf("SPECs with a run: %q", specs)
	}
}

func firstOpensMayRace(t *testing.T, o store.Options) {
	var group errgroup.Group
	for range 16 {
		group.Go(func() error {
			s, err := store.Open(t.Context(), o)
			if err != nil {
				return err
			}
			_, err = s.Append(t.Context(), notice("", "here"))
			return errors.Join(err, s.Close())
		})
	}
	must(t, group.Wait())
	expect(t, open(t, o), store.Filter{}, slices.Repeat([]string{"here"}, 16)...)
}

func followerMissesNothing(t *testing.T, o store.Options) {
	const writers, each = 4, 40
	follower := open(t, o)
	add(t, follower, notice("A", "too old"), notice("A", "old"))
	var group errgroup.Group
	write := func(s *store.Store) {
		group.Go(func() (err error) {
			for i := 0; i < each && err == nil; i++ {
				_, err = s.Append(t.Context(), notice("A", "new"))
			}
			return err
		})
	}
	next := int64(2)
	for e, err := range follower.Follow(t.Context(), store.Filter{Spec: "A", Last: 1}) {
		must(t, err)
		if e.Seq != next {
			t.Fatalf("got event %d, want %d", e.Seq, next)
		}
		if next == 2 {
			for range writers {
				write(open(t, o))
			}
		}
		if next++; next > 2+writers*each {
			break
		}
	}
	must(t, group.Wait())
}

func failedTransactionLeavesNothing(t *testing.T, o store.Options) {
	s := open(t, o)
	refusal := errors.New("no")
	err := s.Write(t.Context(), func(tx store.Tx) error {
		_, err := tx.Append(t.Context(), notice("", "undone"))
		must(t, err)
		return refusal
	})
	if !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
	expect(t, s, store.Filter{})
}

func newerDatabaseIsRefused(t *testing.T, o store.Options) {
	must(t, open(t, o).Write(t.Context(), func(tx store.Tx) error {
		_, err := tx.ExecContext(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)")
		return err
	}))
	if _, err := store.Open(t.Context(), o); !strings.Contains(fmt.Sprint(err), "a newer lead wrote the database") {
		t.Errorf("got %v", err)
	}
}

func TestBadURLIsRefusedWithoutShowingItsPassword(t *testing.T) {
	for _, url := range []string{"mysql://me:hunter2@localhost/db", "postgres://me:hunter2/%@localhost:port/db"} {
		_, err := store.Open(t.Context(), store.Options{URL: url})
		if problem.KindOf(err) != problem.KindInput || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestDamagedFileIsNamedAndKept(t *testing.T) {
	dir := t.TempDir()
	path, content := filepath.Join(dir, "lead.db"), strings.Repeat("not a database\n", 100)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	if _, err := store.Open(t.Context(), store.Options{Dir: dir}); !strings.Contains(fmt.Sprint(err), path) {
		t.Errorf("got %v", err)
	}
	if after, _ := os.ReadFile(path); string(after) != content {
		t.Error("the file was changed")
	}
}

func BenchmarkAppend(b *testing.B) {
	s := open(b, store.Options{Dir: b.TempDir()})
	for b.Loop() {
		add(b, s, notice("A", "something happened"))
	}
}

func BenchmarkOpen(b *testing.B) {
	o := store.Options{Dir: b.TempDir()}
	must(b, open(b, o).Close())
	for b.Loop() {
		s, err := store.Open(context.Background(), o)
		must(b, err)
		must(b, s.Close())
	}
}

func open(t testing.TB, o store.Options) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), o)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func notice(spec, text string) event.Event {
	return event.Event{Spec: spec, Body: event.Notice{Text: text}}
}

func add(t testing.TB, s *store.Store, events ...event.Event) {
	t.Helper()
	for _, e := range events {
		_, err := s.Append(t.Context(), e)
		must(t, err)
	}
}

func expect(t *testing.T, s *store.Store, f store.Filter, want ...string) {
	t.Helper()
	events, err := s.Events(t.Context(), f)
	must(t, err)
	var got []string
	for _, e := range events {
		got = append(got, e.Body.Line())
	}
	if !slices.Equal(got, want) {
		t.Errorf("%+v: got %q, want %q", f, got, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
