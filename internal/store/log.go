package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"lead/internal/event"
)

// Filter selects events. Its zero value selects all.
type Filter struct {
	Spec, Card string
	Kinds      []event.Kind
	// After leaves out the events up to and including this Seq.
	After int64
	// Last keeps only the newest so many.
	Last int
}

// Append adds e to the log and returns it with its Seq, and with the present
// time if it had none.
func (s *Store) Append(ctx context.Context, e event.Event) (stored event.Event, err error) {
	err = s.Write(ctx, func(tx Tx) (err error) {
		stored, err = tx.Append(ctx, e)
		return err
	})
	return stored, err
}

// Append is Store.Append as part of the transaction.
func (tx Tx) Append(ctx context.Context, e event.Event) (event.Event, error) {
	body, err := json.Marshal(e.Body)
	if err != nil {
		return e, err
	}
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	e.Time = e.Time.UTC().Truncate(time.Microsecond)
	err = tx.QueryRowContext(ctx, `
		INSERT INTO events (seq, at, kind, spec, milestone, card, body)
		VALUES ((SELECT COALESCE(MAX(seq), 0) + 1 FROM events), $1, $2, $3, $4, $5, $6)
		RETURNING seq`,
		e.Time.UnixMicro(), string(e.Body.Kind()), e.Spec, e.Milestone, e.Card, string(body)).Scan(&e.Seq)
	if err != nil {
		return e, fmt.Errorf("write to the event log: %w", err)
	}
	return e, nil
}

// Events returns the events that f selects, oldest first.
func (s *Store) Events(ctx context.Context, f Filter) (events []event.Event, err error) {
	query, args := f.query()
	err = s.Read(ctx, func(q Querier) (err error) {
		events, err = Rows(ctx, q, scanEvent, query, args...)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the event log: %w", err)
	}
	slices.Reverse(events)
	for i := 0; i < len(events) && s.migrateEvent != nil; i++ {
		if err := s.migrateEvent(ctx, &events[i]); err != nil {
			return nil, err
		}
	}
	return events, nil
}

func (f Filter) query() (query string, args []any) {
	bind := func(value any) string {
		args = append(args, value)
		return fmt.Sprintf("$%d", len(args))
	}
	query = "SELECT seq, at, kind, spec, milestone, card, body FROM events WHERE seq > " + bind(f.After)
	if f.Spec != "" {
		query += " AND spec = " + bind(f.Spec)
	}
	if f.Card != "" {
		query += " AND card = " + bind(f.Card)
	}
	if len(f.Kinds) > 0 {
		var kinds []string
		for _, kind := range f.Kinds {
			kinds = append(kinds, bind(string(kind)))
		}
		query += " AND kind IN (" + strings.Join(kinds, ", ") + ")"
	}
	query += " ORDER BY seq DESC"
	if f.Last > 0 {
		query += " LIMIT " + bind(f.Last)
	}
	return query, args
}

func scanEvent(rows *sql.Rows) (e event.Event, err error) {
	var (
		at   int64
		kind string
		body []byte
	)
	if err := rows.Scan(&e.Seq, &at, &kind, &e.Spec, &e.Milestone, &e.Card, &body); err != nil {
		return e, err
	}
	e.Time = time.UnixMicro(at).UTC()
	e.Body, err = event.Decode(event.Kind(kind), body)
	return e, err
}

// Head returns the Seq of the newest event, or zero.
func (s *Store) Head(ctx context.Context) (seq int64, err error) {
	err = s.Read(ctx, func(q Querier) error {
		return q.QueryRowContext(ctx, "SELECT COALESCE(MAX(seq), 0) FROM events").Scan(&seq)
	})
	return seq, err
}

const followInterval = 50 * time.Millisecond

// Follow yields the events that f selects and then each new one, in order and
// without a gap, until ctx ends. After an error it carries on from where it
// was, if the caller does.
func (s *Store) Follow(ctx context.Context, f Filter) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		tick := time.NewTicker(followInterval)
		defer tick.Stop()
		for {
			events, err := s.advance(ctx, &f)
			if ctx.Err() != nil || err != nil && !yield(event.Event{}, err) {
				return
			}
			for _, e := range events {
				if !yield(e, nil) {
					return
				}
			}
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
			}
		}
	}
}

// advance returns the events that f selects, and moves f past all that it looked at.
func (s *Store) advance(ctx context.Context, f *Filter) (events []event.Event, err error) {
	head, err := s.Head(ctx)
	if err != nil {
		return nil, err
	}
	if head > f.After {
		if events, err = s.Events(ctx, *f); err != nil {
			return nil, err
		}
	}
	f.After, f.Last = max(f.After, head), 0
	if len(events) > 0 {
		f.After = max(f.After, events[len(events)-1].Seq)
	}
	return events, nil
}

// Specs returns the ids of the SPECs that have a run, the most recently active first.
func (s *Store) Specs(ctx context.Context) (ids []string, err error) {
	scan := func(rows *sql.Rows) (id string, err error) {
		err = rows.Scan(&id)
		return id, err
	}
	err = s.Read(ctx, func(q Querier) (err error) {
		ids, err = Rows(ctx, q, scan, `
			SELECT spec FROM events
			WHERE spec IN (SELECT spec FROM events WHERE kind = $1)
			GROUP BY spec ORDER BY MAX(seq) DESC`, string(event.KindRunStarted))
		return err
	})
	return ids, err
}
