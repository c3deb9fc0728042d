package board

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lead/internal/problem"
)

// Layout is the number of a factory's lanes, or Kanban.
type Layout int

// Kanban has one session for each of the columns plan, run and sync.
const Kanban Layout = 0

const (
	maxLanes = 100
	// plansAtOnce is how many cards the plan session drafts side by side.
	plansAtOnce = 3
)

// ParseFactory reads a number of lanes.
func ParseFactory(lanes string) (Layout, error) {
	n, err := strconv.Atoi(lanes)
	if err != nil || n < 1 || n > maxLanes {
		return 0, problem.Input("a factory has 1 to %d lanes, not %q", maxLanes, lanes).Fix("lead factory 3")
	}
	return Layout(n), nil
}

// String is the command that leads the layout, without "lead".
func (l Layout) String() string {
	if l == Kanban {
		return "kanban"
	}
	return fmt.Sprintf("factory %d", int(l))
}

// Sessions lists the names of the sessions that the layout needs.
func (l Layout) Sessions() []string {
	if l == Kanban {
		return []string{string(Plan), string(Run), string(Sync)}
	}
	names := make([]string, l)
	for i := range names {
		names[i] = fmt.Sprint("lane-", i+1)
	}
	return names
}

// CheckLaneName refuses a name that no lead would address.
func CheckLaneName(name string) error {
	if _, ok := laneNumber(name); ok || slices.Contains(Kanban.Sessions(), name) {
		return nil
	}
	return problem.Input("no lead addresses a session named %q", name).Fix("use plan, run or sync for a kanban, or lane-1 … lane-%d for a factory", maxLanes)
}

func laneNumber(name string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimPrefix(name, "lane-"))
	return n, err == nil && 1 <= n && n <= maxLanes && name == fmt.Sprint("lane-", n)
}

func capacity(session string) int {
	if session == string(Plan) {
		return plansAtOnce
	}
	return 1
}

// occupies reports whether a card takes up room in its session. A factory lane
// keeps its card between the stages, and the sync session waits for each merge
// so that the next card meets its conflicts before its audit.
func (l Layout) occupies(e entry) bool {
	return e.State == Working || e.State == InReview && (l != Kanban || e.Column == Sync)
}

// assignment is a card and the session that is to get it.
type assignment struct {
	entry
	session string
}

// assign shares out the Ready cards, which come in the order of the backlog,
// among the live sessions.
func (l Layout) assign(cards []entry, live []string) []assignment {
	room := map[string]int{}
	for _, name := range live {
		room[name] = capacity(name)
	}
	var ready []entry
	for _, e := range cards {
		switch {
		case e.State == Ready:
			ready = append(ready, e)
		case l.occupies(e):
			room[e.Lane]--
		}
	}
	// What has been started is finished first.
	columns := Columns()
	slices.SortStableFunc(ready, func(a, b entry) int {
		return cmp.Compare(slices.Index(columns, b.Column), slices.Index(columns, a.Column))
	})

	var assigned []assignment
	// give takes the cards for which choose names a session with room.
	give := func(choose func(entry) string) {
		ready = slices.DeleteFunc(ready, func(e entry) bool {
			session := choose(e)
			if room[session] <= 0 {
				return false
			}
			room[session]--
			assigned = append(assigned, assignment{e, session})
			return true
		})
	}
	if l == Kanban {
		give(func(e entry) string { return string(e.workColumn()) })
		return assigned
	}
	give(func(e entry) string { return e.Lane })
	free := slices.DeleteFunc(slices.Clone(live), func(name string) bool { return room[name] <= 0 })
	give(func(e entry) (session string) {
		if !e.routed && len(free) > 0 {
			// A card that failed tries another lane, in case the fault is the machine's.
			i := e.failures % len(free)
			session = free[i]
			free = slices.Delete(free, i, i+1)
		}
		return session
	})
	return assigned
}
