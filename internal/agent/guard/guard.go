// Package guard refuses to start an agent program, or the lead, from an agent's
// shell, and keeps a list of the refusals.
//
// It works by name, through PATH and one variable, so it stops an agent that
// delegates out of habit and not one that is set on it: a program called by its
// full path gets through. Whatever gets through is still in the agent's
// sandbox, counts against its time and dies with it.
package guard

import (
	"bufio"
	_ "embed"
	"io"
	"os"
	"path/filepath"
	"strings"

	"lead/internal/text"
)

const (
	// marker holds the path of the lead that started the agent, and markerLog
	// the list to which that lead adds its own refusals.
	marker    = "LEAD_GUARD"
	markerLog = "LEAD_GUARD_LOG"
	// maxLog is how much of the list is read. An agent can write to it.
	maxLog = 8 << 10
)

//go:embed shim.sh
var shim string

// Programs returns the names that are refused. Names that other tools share,
// such as goose and copilot, are left out.
func Programs() []string {
	return []string{"lead", "claude", "codex", "opencode", "gemini", "aider", "cursor-agent", "qwen", "claude-agent-acp", "codex-acp"}
}

// Guard is the guard of one agent process.
type Guard struct {
	dir     string
	lead    string
	log     *os.File
	entries *bufio.Reader
}

// Install makes a guard in a new folder under parent, which the agent can
// write. The agent itself may be one of the programs in starts. A program that
// lies under one of the own folders is the project's, whatever its name.
func Install(parent string, starts, own []string) (*Guard, error) {
	lead, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, "guard-")
	if err != nil {
		return nil, err
	}
	g := &Guard{dir: dir, lead: lead}
	script := strings.NewReplacer("@LOG@", quote(g.logPath()), "@STARTS@", pattern(starts, ""), "@OWN@", pattern(own, "/*")).Replace(shim)
	if err := g.writeShims(script); err != nil {
		return nil, err
	}
	// The file stays open, so that nothing put in its place is ever read.
	if g.log, err = os.Create(g.logPath()); err != nil {
		return nil, err
	}
	g.entries = bufio.NewReader(io.LimitReader(g.log, maxLog))
	return g, nil
}

func (g *Guard) writeShims(script string) error {
	if err := os.Mkdir(g.Bin(), 0o700); err != nil {
		return err
	}
	names := Programs()
	first := filepath.Join(g.Bin(), names[0])
	if err := os.WriteFile(first, []byte(script), 0o500); err != nil {
		return err
	}
	for _, name := range names[1:] {
		if err := os.Link(first, filepath.Join(g.Bin(), name)); err != nil {
			return err
		}
	}
	return nil
}

// pattern returns an sh case pattern for the words. No name or path is "/".
func pattern(words []string, suffix string) string {
	alternatives := []string{"/"}
	for _, word := range words {
		alternatives = append(alternatives, quote(word)+suffix)
	}
	return strings.Join(alternatives, " | ")
}

// quote is for sh, which lacks the $'…' that text.ShellWord may use.
func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// Bin is the folder to put first on the agent's PATH.
func (g *Guard) Bin() string { return filepath.Join(g.dir, "bin") }

func (g *Guard) logPath() string { return filepath.Join(g.dir, "refused") }

// Env returns the variables by which a lead knows that an agent started it.
func (g *Guard) Env() []string {
	return []string{marker + "=" + g.lead, markerLog + "=" + g.logPath()}
}

// Refused returns the command lines that were refused since the last call.
func (g *Guard) Refused() []string {
	var lines []string
	for {
		// Each entry is one write, so none is ever seen in part.
		line, err := g.entries.ReadString('\n')
		if err != nil {
			return lines
		}
		lines = append(lines, strings.TrimSpace(line))
	}
}

// Close stops listening. The folder goes with its parent.
func (g *Guard) Close() { _ = g.log.Close() }

// Refuses reports whether this process is the lead, started again by one of its
// own agents, and if so puts args on that agent's list. Another build of the
// lead is not refused: it is what the agent is working on.
func Refuses(args []string) bool {
	starter, err := os.Stat(os.Getenv(marker))
	if err != nil {
		return false
	}
	path, _ := os.Executable()
	if self, err := os.Stat(path); err == nil && !os.SameFile(starter, self) {
		return false
	}
	// The refusal stands whether or not it can be listed.
	if log, err := os.OpenFile(os.Getenv(markerLog), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		_, _ = log.WriteString(text.Line(strings.Join(args, " "), 200) + "\n")
		_ = log.Close()
	}
	return true
}
