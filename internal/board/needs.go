package board

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/store"
	"lead/internal/text"
)

// maxNeeds is the number of cards that one card can wait for.
const maxNeeds = 100

// IDs is a list of cards' ids.
type IDs []string

// ParseIDs reads ids that are separated by commas or spaces. The result is
// never nil, and is empty for the empty string and for "none".
func ParseIDs(s string) (IDs, error) {
	ids := IDs{}
	if strings.EqualFold(strings.TrimSpace(s), "none") {
		return ids, nil
	}
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		number, err := cardNumber(word)
		if err != nil {
			return nil, err
		}
		if id := cardID(number); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		if len(ids) > maxNeeds {
			return nil, problem.Input("a card can need at most %d others", maxNeeds)
		}
	}
	return ids, nil
}

func (ids IDs) String() string { return strings.Join(ids, ", ") }

// MarshalJSON writes no ids as an empty array.
func (ids IDs) MarshalJSON() ([]byte, error) {
	if len(ids) == 0 {
		return []byte("[]"), nil
	}
	return json.Marshal([]string(ids))
}

// Value implements driver.Valuer.
func (ids IDs) Value() (driver.Value, error) { return strings.Join(ids, " "), nil }

// Scan implements sql.Scanner.
func (ids *IDs) Scan(column any) error {
	stored, ok := column.(string)
	if !ok {
		return fmt.Errorf("a list of cards is stored as %T", column)
	}
	*ids = slices.Collect(strings.FieldsSeq(stored))
	return nil
}

// cardCache loads each card of a transaction once.
type cardCache struct {
	q     store.Querier
	cards map[string]*entry
}

func newCardCache(q store.Querier) cardCache { return cardCache{q, map[string]*entry{}} }

func (c cardCache) get(ctx context.Context, id string) (*entry, error) {
	if e, ok := c.cards[id]; ok {
		return e, nil
	}
	e, err := load(ctx, c.q, id)
	c.cards[id] = &e
	return &e, err
}

// checkNeeds refuses a need that does not exist, or that leads back to e.
func checkNeeds(ctx context.Context, q store.Querier, e *entry) error {
	cache := newCardCache(q)
	var visit func(path IDs, needs IDs) error
	visit = func(path IDs, needs IDs) error {
		for _, id := range needs {
			if id == e.ID {
				return problem.Input("that would be a cycle, in which no card could start: %s", strings.Join(append(path, id), " needs ")).
					Fix("lead card show %s", path[len(path)-1])
			}
			if _, seen := cache.cards[id]; seen {
				continue
			}
			need, err := cache.get(ctx, id)
			if err != nil {
				return err
			}
			if err := visit(append(path, id), need.Needs); err != nil {
				return err
			}
		}
		return nil
	}
	return visit(IDs{e.ID}, e.Needs)
}

// obstacle is the card that another waits for.
type obstacle struct {
	// need is one of the waiting card's own needs.
	need string
	// stuck is the card, need itself or one behind it, that only the operator can move. It may be nil.
	stuck *entry
}

// obstacles finds out what cards wait for, and remembers it.
type obstacles struct {
	cardCache
	found map[string]obstacle
}

// of returns what e waits for, preferring a need that is stuck to one that is under way.
func (o obstacles) of(ctx context.Context, e *entry) (obstacle, error) {
	first, known := o.found[e.ID]
	if known {
		return first, nil
	}
	for _, id := range e.Needs {
		need, err := o.get(ctx, id)
		if err != nil {
			return first, err
		}
		next := obstacle{need: id}
		switch need.State {
		case Merged:
			continue
		case Queued, Dropped, Held, Unapproved:
			next.stuck = need
		default:
			behind, err := o.of(ctx, need)
			if err != nil {
				return first, err
			}
			next.stuck = behind.stuck
		}
		if first.need == "" || next.severity() > first.severity() {
			first = next
		}
	}
	o.found[e.ID] = first
	return first, nil
}

func (o obstacle) severity() int {
	switch {
	case o.stuck == nil:
		return 0
	case o.stuck.State == Dropped || o.stuck.State == Held:
		return 2
	default:
		return 1
	}
}

// explain says why the card with this id cannot start, and what would let it.
func (o obstacle) explain(id string) string {
	reason := "needs " + o.need
	if o.stuck == nil {
		return reason + ", which is not done yet"
	}
	if o.stuck.ID != o.need {
		reason += ", and through it " + o.stuck.ID
	}
	cause, _, _ := strings.Cut(o.stuck.Held, "\n")
	switch o.stuck.State {
	case Queued:
		return fmt.Sprintf("%s, which is not picked\n  lead card pick %s", reason, o.stuck.ID)
	case Unapproved:
		return fmt.Sprintf("%s, which waits for the kickoff approval\n  lead card approve %s", reason, o.stuck.ID)
	case Dropped:
		return fmt.Sprintf("%s, which was %s\n  lead card undrop %s, or: lead card edit %s --needs none", reason, cause, o.stuck.ID, id)
	default:
		return fmt.Sprintf("%s, which is held: %s\n  lead card show %s", reason, text.Line(cause, 300), o.stuck.ID)
	}
}

// settleNeeds makes each picked card wait whose needs are not done, and lets the
// others go. It runs in the transaction of every change that could matter, so
// that no card is ever Ready too early.
func settleNeeds(ctx context.Context, tx store.Tx, now time.Time) error {
	dependants, err := entries(ctx, tx, "needs <> '' AND state IN ('queued', 'ready', 'waiting')")
	if err != nil {
		return err
	}
	known := obstacles{newCardCache(tx), map[string]obstacle{}}
	for i := range dependants {
		known.cards[dependants[i].ID] = &dependants[i]
	}
	for _, e := range dependants {
		o, err := known.of(ctx, &e)
		if err != nil {
			return err
		}
		state, held := e.State, ""
		switch {
		case e.State == Queued && o.severity() < 2:
		case e.State == Queued:
			held = o.explain(e.ID)
		case o.need == "":
			state = Ready
		default:
			state, held = Waiting, o.explain(e.ID)
		}
		if state == e.State && held == e.Held {
			continue
		}
		var events []event.Body
		if line, _, _ := strings.Cut(held, "\n"); state == Waiting {
			events = append(events, event.CardChanged{Action: "kept waiting", Detail: line})
		} else if state == Ready {
			events = append(events, event.CardChanged{Action: "released", Detail: "it has all that it needs"})
		}
		if state != e.State {
			e.Since = now
		}
		e.State, e.Held = state, held
		if err := save(ctx, tx, e, events...); err != nil {
			return err
		}
	}
	return nil
}

// Needed returns the cards that t needs.
func (b *Board) Needed(ctx context.Context, t Task) (tasks []Task, err error) {
	err = b.store.Read(ctx, func(q store.Querier) error {
		tasks = nil
		for _, id := range t.Needs {
			e, err := load(ctx, q, id)
			if err != nil {
				return err
			}
			tasks = append(tasks, e.task())
		}
		return nil
	})
	return tasks, err
}
