package main

import (
	"context"
	"fmt"
	"strings"

	"lead/internal/board"
)

// cards times the card commands on boards of two sizes.
func cards(ctx context.Context, h *harness) error {
	row := h.table("Command", "Cards", "Wall", "CPU")
	runs := pick(h, 11, 1)
	for _, count := range pick(h, []int{1000, 10000}, []int{10}) {
		p, err := h.newProject(ctx, files{board.BacklogPath: backlog(count)})
		if err != nil {
			return err
		}
		last := fmt.Sprint("t", count)
		for _, c := range []command{
			{"import", []string{"card", "import"}, fmt.Sprint(count), 1},
			{"list", []string{"card", "list"}, "t1", runs},
			{"list --json", []string{"card", "list", "--json"}, last, runs},
			{"show", []string{"card", "show", last}, last, runs},
			{"add", []string{"card", "add", "One more"}, "t", runs},
			{"pick", []string{"card", "pick", last}, last, 1},
		} {
			t, err := p.median(ctx, c)
			if err != nil {
				return err
			}
			row("`lead card "+c.label+"`", count, span(t.wall), span(t.cpu))
		}
	}
	return nil
}

func backlog(count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(`{"id": "t%d", "text": "Write part %[1]d", "state": "queued"}`, i+1)
	}
	return fmt.Sprintf(`{"version": 1, "last_seq": %d, "items": [%s]}`, count, strings.Join(items, ","))
}
