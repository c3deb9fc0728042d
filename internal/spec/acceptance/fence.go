package acceptance

import (
	"slices"
	"strings"

	"lead/internal/spec/criterion"
	"lead/internal/spec/ids"
	"lead/internal/spec/md"
)

// share is the part of a fence that a comment gives to a criterion.
type share struct {
	criterion.Piece
	id string
}

// shareFences cuts up the fences whose comments name criteria or commands, as
// "# AC-002 — …" and "# CMD-008" do. owners tells, by its line, in whose
// section a block lies.
func (g *gatherer) shareFences(owners map[int]string) []share {
	var shares []share
	g.handedOut = map[int]bool{}
	name := ""
	for _, b := range g.doc.Blocks {
		if b.Kind != md.Code {
			if id, _ := ids.Cut("CMD", md.Unadorned(b.Text)); id != "" || b.Kind == md.Heading {
				name = id
			}
			continue
		}
		if name != "" {
			g.shared.Name(name, b)
		}
		own := g.cutFence(b, owners[b.Line])
		g.handedOut[b.Line] = len(own) > 0
		shares = append(shares, own...)
	}
	return shares
}

// mark is a comment that opens a part of a fence.
type mark struct {
	at       int
	criteria []string
	command  string
}

func (g *gatherer) cutFence(b md.Block, owner string) []share {
	if !strings.Contains(b.Text, "AC") && !strings.Contains(b.Text, "CMD") || !slices.Contains([]string{"", "bash", "sh", "shell"}, b.Language) {
		return nil
	}
	lines := strings.Split(b.Text, "\n")
	marks := g.marks(lines, owner)
	if !slices.ContainsFunc(marks, func(m mark) bool { return !slices.Equal(m.criteria, []string{owner}) }) {
		return nil
	}
	var shares []share
	if owner != "" && marks[0].at > 0 {
		shares = append(shares, share{part(b, lines, 0, marks[0].at, nil), owner})
	}
	setup := setupLines(lines[:marks[0].at])
	for i, m := range marks {
		end := len(lines)
		if i+1 < len(marks) {
			end = marks[i+1].at
		}
		piece := part(b, lines, m.at, end, setup)
		if m.command != "" {
			g.shared.Name(m.command, piece.Blocks[0])
		}
		for _, id := range m.criteria {
			shares = append(shares, share{piece, id})
		}
	}
	return shares
}

func (g *gatherer) marks(lines []string, owner string) []mark {
	var marks []mark
	for i, line := range lines {
		comment, ok := strings.CutPrefix(line, "#")
		if !ok {
			continue
		}
		comment = md.Unadorned(comment)
		if command, _ := ids.Cut("CMD", comment); command != "" {
			marks = append(marks, mark{at: i, command: command})
			continue
		}
		id, rest := ids.Cut("AC", comment)
		opensPart := i == 0 || strings.TrimSpace(lines[i-1]) == ""
		switch {
		case id != "" && !ids.Continues("AC", id, rest):
			comment = id
		case id != "":
			comment, _, _ = strings.Cut(strings.ReplaceAll(comment, "—", ":"), ":")
		case owner != "" || !opensPart:
			// Inside a criterion's section, such a comment only refers to another.
			continue
		}
		if cited, _ := g.index.Cited(comment); len(cited) > 0 {
			marks = append(marks, mark{at: i, criteria: cited})
		}
	}
	return marks
}

// setupLines returns what, of the lines above the first mark, every part needs.
func setupLines(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return !strings.HasPrefix(line, "mkdir ") && !strings.HasPrefix(line, "cd ") && !strings.HasPrefix(line, "export ")
	})
}

// part makes a piece of lines[from:to]. The comments at its top would bind to
// no statement, so what they expect goes below the commands.
func part(fence md.Block, lines []string, from, to int, setup []string) criterion.Piece {
	text := "```bash\n" + strings.TrimSpace(strings.Join(lines[from:to], "\n")) + "\n```"
	start := from
	for start < to-1 && strings.HasPrefix(lines[start], "#") {
		start++
	}
	fence.Language, fence.Line = "bash", fence.Line+start-len(setup)
	fence.Text = strings.TrimRight(strings.Join(slices.Concat(setup, lines[start:to]), "\n"), "\n")
	blocks := []md.Block{fence}
	top := strings.ReplaceAll(strings.Join(lines[from:start], ""), "#", "")
	for _, word := range []string{"expect", "Expect", "기대", "→"} {
		if i := strings.Index(top, word); i >= 0 {
			blocks = append(blocks, md.Block{Line: fence.Line, Text: "Then " + strings.TrimRight(top[i:], ") ")})
			break
		}
	}
	return criterion.Piece{Blocks: blocks, Text: text}
}
