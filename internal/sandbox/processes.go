package sandbox

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// psArg makes this program act as ps.
const psArg = "__ps"

// process is a row of the system's process table.
type process struct {
	pid, parent, group, user int
	name                     string
	started                  time.Time
	zombie                   bool
}

// endSandboxed kills the other processes of the caller's sandbox, also those that left
// its session. It knows them by being able to signal them, which holds only in a sandbox
// that shields all others. So it kills nothing unless each older process of the user refuses.
func endSandboxed(self int, list func() []process, signal func(pid int, sig syscall.Signal) error) {
	const maxRounds = 100
	for range maxRounds {
		table := list()
		at := slices.IndexFunc(table, func(p process) bool { return p.pid == self })
		if at < 0 {
			return
		}
		var inside []int
		shielded := false
		for _, p := range table {
			if p.pid == self || p.zombie || p.user != table[at].user {
				continue
			}
			reached, older := signal(p.pid, 0) == nil, p.started.Before(table[at].started)
			switch {
			case older && reached:
				return
			case older:
				shielded = true
			case reached:
				inside = append(inside, p.pid)
			}
		}
		if !shielded || len(inside) == 0 {
			return
		}
		for _, pid := range inside {
			_ = signal(pid, syscall.SIGKILL) // It may have ended by itself.
		}
		time.Sleep(time.Millisecond)
	}
}

// column returns a cell of ps, and false for a column that it does not have.
func (p process) column(name string) (string, bool) {
	state := "S"
	if p.zombie {
		state = "Z"
	}
	cell, ok := map[string]string{
		"pid": strconv.Itoa(p.pid), "ppid": strconv.Itoa(p.parent), "pgid": strconv.Itoa(p.group), "uid": strconv.Itoa(p.user),
		"stat": state, "state": state, "lstart": p.started.Format(time.ANSIC), "comm": p.name, "ucomm": p.name, "command": p.name, "args": p.name,
	}[name]
	return cell, ok
}

// ps prints the part of ps that programs use to find their children, and returns its exit status.
func ps(args []string, table []process, stdout, stderr io.Writer) int {
	var columns, pids []string
	for i := 0; i < len(args); i++ {
		flags := strings.TrimLeft(args[i], "-Aaxewc")
		if flags == "" {
			continue
		}
		value := flags[1:]
		if value == "" && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch values := strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' }); flags[0] {
		case 'o':
			columns = append(columns, values...)
		case 'p':
			pids = append(pids, values...)
		default:
			fmt.Fprintf(stderr, "ps: the sandbox's ps has no option %c; use -A, -p and -o\n", flags[0])
			return 2
		}
	}
	if len(columns) == 0 {
		columns = []string{"pid", "stat", "comm"}
	}
	var names, titles []string
	for _, column := range columns {
		name, title, titled := strings.Cut(column, "=")
		if _, ok := (process{}).column(name); !ok {
			fmt.Fprintf(stderr, "ps: the sandbox's ps has no column %q\n", name)
			return 2
		}
		if !titled {
			title = strings.ToUpper(name)
		}
		names, titles = append(names, name), append(titles, title)
	}
	if cmp.Or(titles...) != "" {
		fmt.Fprintln(stdout, strings.Join(titles, " "))
	}
	status := 1
	for _, p := range table {
		if len(pids) > 0 && !slices.Contains(pids, strconv.Itoa(p.pid)) {
			continue
		}
		cells := make([]string, len(names))
		for i, name := range names {
			cells[i], _ = p.column(name)
		}
		fmt.Fprintln(stdout, strings.Join(cells, " "))
		status = 0
	}
	return status
}
