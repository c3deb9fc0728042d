// Package tui is the live view of a run and of the board. Both read the event
// log and call what the commands call. Neither can hold up a run: whatever
// becomes of the terminal, the work goes on with plain lines.
package tui

import (
	"context"
	"io"
	"os"
	"strings"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const (
	// queryTimeout is how long a terminal may take to answer a query. Scripts and
	// agents use terminals that never do, and nobody is there to answer a prompt.
	queryTimeout = 2 * time.Second
	// pollInterval is how often a view looks for new events.
	pollInterval = 150 * time.Millisecond
)

// Terminal is one that this process may take over.
type Terminal struct{ in, out *os.File }

// Find returns the terminal behind the streams, or nil where output has to be plain.
func Find(stdin io.Reader, stdout io.Writer) *Terminal {
	in, _ := stdin.(*os.File)
	out, _ := stdout.(*os.File)
	kind := os.Getenv("TERM")
	if os.Getenv("CI") != "" || kind == "" || kind == "dumb" || !foreground(in) || !foreground(out) {
		return nil
	}
	return &Terminal{in, out}
}

// foreground reports whether f is a terminal that is ours at the moment. The
// kernel stops a background job that takes over its terminal.
func foreground(f *os.File) bool {
	if f == nil || !term.IsTerminal(int(f.Fd())) {
		return false
	}
	group, err := unix.IoctlGetInt(int(f.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

// signalJob does what the terminal would do with Ctrl-C or Ctrl-Z, were it not
// raw. A script that called the lead gets the signal too.
func signalJob(signal syscall.Signal) { _ = syscall.Kill(0, signal) }

// page is what a window shows.
type page interface {
	start() tea.Cmd
	update(tea.Msg) tea.Cmd
	// draw returns lines in which all text from outside has passed through a tone.
	draw(width, height int) []string
}

// window gives a page the whole screen, once the terminal has shown that it is a real one.
type window struct {
	terminal      *Terminal
	page          page
	width, height int
	answered      bool
}

// heartbeat has a window make sure that its terminal is there.
type heartbeat struct{}

// program returns what runs w until its page quits or ctx ends, and then restores the terminal.
func (w *window) program(ctx context.Context) *tea.Program {
	// The sixteen colours follow the user's theme, and take no query to detect.
	colours := colorprofile.ANSI
	if os.Getenv("NO_COLOR") != "" {
		colours = colorprofile.ASCII
	}
	return tea.NewProgram(w, tea.WithContext(ctx), tea.WithInput(w.terminal.in), tea.WithOutput(w.terminal.out),
		tea.WithColorProfile(colours), tea.WithoutSignalHandler(), tea.WithFPS(30))
}

func (w *window) Init() tea.Cmd {
	return tea.Batch(tea.RequestCursorPosition, after(queryTimeout, heartbeat{}), w.page.start())
}

func (w *window) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		w.width, w.height = msg.Width, msg.Height
	case tea.CursorPositionMsg:
		w.answered = true
	case heartbeat:
		if !w.answered || !foreground(w.terminal.in) {
			return w, tea.Quit
		}
		return w, after(queryTimeout, heartbeat{})
	case tea.KeyPressMsg:
		if msg.String() == "ctrl+c" {
			signalJob(syscall.SIGINT)
			return w, nil
		}
		if !w.answered {
			return w, nil // It was typed ahead, and not meant for a page that nobody has seen.
		}
	}
	return w, w.page.update(msg)
}

func (w *window) View() tea.View {
	if !w.answered {
		return tea.NewView("")
	}
	width := max(w.width-2, 1)
	lines := fill(w.page.draw(width, w.height), w.height)
	for i, line := range lines {
		lines[i] = " " + ansi.Truncate(line, width, "…")
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = true
	return view
}

func after(d time.Duration, msg tea.Msg) tea.Cmd {
	return tea.Tick(d, func(time.Time) tea.Msg { return msg })
}
