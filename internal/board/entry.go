package board

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/store"
)

// entry is a card with all that the lead keeps about it.
type entry struct {
	Card
	number int
	// rank orders the backlog.
	rank int64
	// origin identifies the item from which the card was imported.
	origin string
	// source is how the operator named the SPEC, and empty if the board drafts it.
	source string
	// base is the commit of the integration branch that the work starts from.
	base string
	// planned is set once the lead has accepted the SPEC.
	planned bool
	// routed is set when the operator, and not the lead, chose the card's lane.
	routed bool

	epoch int64
	// lease is when the lead may take a Working card back, in Unix milliseconds.
	lease int64
	// outcome and note are the report on a card that is InReview.
	outcome event.Outcome
	note    string
	// failures counts the failed stages and lost sessions since the card last moved or folded.
	failures int
	// outbox is the clone whose work on the card the lead has yet to fetch.
	outbox string
	// stamp is the value of Reviewer.Stamp when the card was held.
	stamp string

	// revision is what the pull request's reviewers and checks ask for, until the run has it.
	revision string
	// revisions counts those that were made since the operator last had a say.
	revisions int
	// delivered is the commit that brought a finished card's work to the branch that cards start from.
	delivered string
}

const (
	cardColumns  = "number, since, text, class, col, state, spec, lane, held, script, approved, needs, issue, untrusted, pull_request"
	entryColumns = cardColumns + ", rank, origin, source, base, planned, routed, epoch, lease, outcome, note, stumbles, outbox, stamp, revision, revisions, delivered"
)

// fields points at the values of entryColumns. Scanning into plain strings
// spares a long list the cost of reflection.
func (e *entry) fields(since *int64) []any {
	return []any{
		&e.number, since, &e.Text, (*string)(&e.Class), (*string)(&e.Column), (*string)(&e.State), &e.Spec, &e.Lane, &e.Held, &e.Check, &e.Approved,
		&e.Needs, &e.Issue, &e.Untrusted, &e.PullRequest,
		&e.rank, &e.origin, &e.source, &e.base, &e.planned, &e.routed, &e.epoch, &e.lease, (*string)(&e.outcome), &e.note, &e.failures, &e.outbox, &e.stamp,
		&e.revision, &e.revisions, &e.delivered,
	}
}

// scanner reads rows of columns, which are entryColumns or the first of them.
func scanner(columns string) func(*sql.Rows) (entry, error) {
	var (
		e     entry
		since int64
	)
	fields := e.fields(&since)[:strings.Count(columns, ",")+1]
	return func(rows *sql.Rows) (entry, error) {
		err := rows.Scan(fields...)
		e.ID, e.Since = cardID(e.number), time.UnixMilli(since).UTC()
		return e, err
	}
}

func entries(ctx context.Context, q store.Querier, where string, args ...any) ([]entry, error) {
	return store.Rows(ctx, q, scanner(entryColumns), "SELECT "+entryColumns+" FROM cards WHERE "+where+" ORDER BY rank", args...)
}

const isPicked = "state IN ('ready', 'waiting', 'working', 'review', 'unapproved', 'held', 'published')"

func load(ctx context.Context, q store.Querier, id string) (entry, error) {
	number, err := cardNumber(id)
	if err != nil {
		return entry{}, err
	}
	found, err := entries(ctx, q, "number = $1", number)
	if err != nil {
		return entry{}, err
	}
	if len(found) == 0 {
		return entry{}, problem.Input("there is no card %s", cardID(number)).Fix("lead card list")
	}
	return found[0], nil
}

// save writes e, and appends the events about it to the log.
func save(ctx context.Context, tx store.Tx, e entry, events ...event.Body) error {
	var places, updates []string
	for i, column := range strings.Split(entryColumns, ", ") {
		places = append(places, fmt.Sprintf("$%d", i+1))
		updates = append(updates, column+" = excluded."+column)
	}
	_, err := tx.ExecContext(ctx,
		"INSERT INTO cards ("+entryColumns+") VALUES ("+strings.Join(places, ", ")+") ON CONFLICT (number) DO UPDATE SET "+strings.Join(updates[1:], ", "),
		e.fields(new(e.Since.UnixMilli()))...)
	if err != nil {
		return fmt.Errorf("save card %s: %w", e.ID, err)
	}
	for _, body := range events {
		if _, err := tx.Append(ctx, event.Event{Card: e.ID, Body: body}); err != nil {
			return err
		}
	}
	return nil
}

// Cards returns every card, dropped and done ones too, in the order of the backlog.
func (b *Board) Cards(ctx context.Context) (cards Cards, err error) {
	scanEntry := scanner(cardColumns)
	scan := func(rows *sql.Rows) (Card, error) {
		e, err := scanEntry(rows)
		return e.Card, err
	}
	err = b.store.Read(ctx, func(q store.Querier) (err error) {
		cards, err = store.Rows(ctx, q, scan, "SELECT "+cardColumns+" FROM cards ORDER BY rank")
		return err
	})
	if err != nil {
		return nil, err
	}
	return cards, b.markStranded(ctx, cards)
}

// Card returns the card with this id, which may be written t7 or 7.
func (b *Board) Card(ctx context.Context, id string) (Card, error) {
	var e entry
	err := b.store.Read(ctx, func(q store.Querier) (err error) {
		e, err = load(ctx, q, id)
		return err
	})
	return e.Card, err
}

func (b *Board) entries(ctx context.Context, where string, args ...any) (found []entry, err error) {
	err = b.store.Read(ctx, func(q store.Querier) (err error) {
		found, err = entries(ctx, q, where, args...)
		return err
	})
	return found, err
}

// Overlapping returns the cards that may have been merged while the given one was under way.
func (b *Board) Overlapping(ctx context.Context, id string) ([]Task, error) {
	return b.tasks(ctx, `'t' || number <> $1 AND (col = 'sync' AND state = 'review' OR state = 'done' AND 't' || number IN (
		SELECT card FROM events WHERE kind = $2 AND seq > (SELECT MIN(seq) FROM events WHERE card = $1 AND kind = $3)))`,
		id, string(event.KindCardMoved), string(event.KindCardDispatched))
}

// Integrated returns the cards that the integration branch may hold: those that are done, or about to be.
func (b *Board) Integrated(ctx context.Context) ([]Task, error) {
	return b.tasks(ctx, "col IN ('sync', 'done')")
}

func (b *Board) tasks(ctx context.Context, where string, args ...any) (tasks []Task, err error) {
	found, err := b.entries(ctx, where, args...)
	for _, e := range found {
		tasks = append(tasks, e.task())
	}
	return tasks, err
}
