package board

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"lead/internal/problem"
	"lead/internal/store"
	"lead/internal/text"
)

// BacklogPath is where MoAI keeps its backlog, from the root of the primary checkout.
const BacklogPath = ".moai/state/kanban/backlog.json"

const maxBacklog = 16 << 20

type moaiBacklog struct {
	Version int        `json:"version"`
	LastSeq int        `json:"last_seq"`
	Items   []moaiItem `json:"items"`
}

type moaiItem struct {
	ID      string `json:"id"`
	Text    string `json:"text"`
	AddedAt string `json:"added_at"`
	SpecID  string `json:"spec_id"`
	State   string `json:"state"`
}

// Imported is what an import did.
type Imported struct {
	Added Cards `json:"added"`
	// Known counts the items that an earlier import brought. Their cards are left as they are.
	Known int `json:"known"`
}

// Import adds the items of a MoAI backlog that are not on the board yet, all or
// none. An item keeps its id unless a card has it.
func (b *Board) Import(ctx context.Context, backlog io.Reader) (result Imported, err error) {
	items, highest, err := readBacklog(backlog)
	if err != nil {
		return result, err
	}
	err = b.store.Write(ctx, func(tx store.Tx) (err error) {
		if _, err := tx.ExecContext(ctx, "UPDATE card_numbers SET highest = $1 WHERE highest < $1", highest); err != nil {
			return err
		}
		result, err = importNew(ctx, tx, items)
		return err
	})
	return result, err
}

func importNew(ctx context.Context, tx store.Tx, items []entry) (Imported, error) {
	present, err := entries(ctx, tx, "TRUE")
	if err != nil {
		return Imported{}, err
	}
	origins, numbers, claimed := map[string]bool{}, map[int]bool{}, map[string]bool{}
	note := func(e entry) {
		origins[e.origin], numbers[e.number] = true, true
		claimed[e.Spec] = claimed[e.Spec] || e.Spec != "" && e.Picked()
	}
	for _, e := range present {
		note(e)
	}
	result := Imported{Added: Cards{}}
	for _, e := range items {
		if origins[e.origin] {
			result.Known++
			continue
		}
		if numbers[e.number] {
			e.number = 0
		}
		if e.Picked() && claimed[e.Spec] {
			e.State = Queued
		}
		card, err := insert(ctx, tx, e, "imported")
		if err != nil {
			return Imported{}, err
		}
		note(e)
		result.Added = append(result.Added, card)
	}
	return result, nil
}

func readBacklog(file io.Reader) (items []entry, highest int, err error) {
	data, err := io.ReadAll(io.LimitReader(file, maxBacklog+1))
	if err != nil {
		return nil, 0, problem.Input("%w", err)
	}
	if len(data) > maxBacklog {
		return nil, 0, problem.Input("a backlog may have %d MB", maxBacklog>>20)
	}
	var backlog moaiBacklog
	if err := json.Unmarshal([]byte(text.Decode(data)), &backlog); err != nil {
		return nil, 0, problem.Input("this is not a MoAI backlog: %w", err)
	}
	switch {
	case backlog.Version > 1:
		return nil, 0, problem.Input("the backlog has version %d, and this lead reads version 1", backlog.Version)
	case backlog.Version == 0 && backlog.Items == nil:
		return nil, 0, problem.Input(`this is not a MoAI backlog: it has neither "version" nor "items"`)
	case backlog.LastSeq > maxNumber:
		return nil, 0, problem.Input("the backlog's last_seq is above %d", maxNumber)
	}
	highest = backlog.LastSeq
	seen := map[int]bool{}
	for i, item := range backlog.Items {
		e, err := item.entry()
		if err == nil && seen[e.number] {
			err = fmt.Errorf("an earlier item has the id %s too", item.ID)
		}
		if err != nil {
			fault, _, _ := strings.Cut(err.Error(), "\n")
			return nil, 0, problem.Input("item %d of the backlog: %s", i+1, fault)
		}
		seen[e.number] = true
		items, highest = append(items, e), max(highest, e.number)
	}
	return items, highest, nil
}

func (item moaiItem) entry() (e entry, err error) {
	if e.number, err = cardNumber(item.ID); err != nil {
		return e, err
	}
	e.Column, e.origin = Backlog, cardID(e.number)+" "+text.Line(item.AddedAt, 100)
	switch cmp.Or(strings.ToLower(item.State), "queued") {
	case "queued":
		e.State = Queued
	case "picked":
		e.State = Ready
	case "dropped":
		var reason string
		if marked, ok := strings.CutPrefix(item.Text, "[DROPPED — "); ok && strings.Contains(marked, "] ") {
			reason, item.Text, _ = strings.Cut(marked, "] ")
		}
		e.State, e.Held = Dropped, droppedFor(text.Line(reason, 500))
	default:
		return e, fmt.Errorf("its state is %q, not queued, picked or dropped", item.State)
	}
	err = Draft{Text: item.Text, Spec: SpecRef{ID: text.Line(item.SpecID, 200)}}.applyTo(&e)
	return e, err
}
