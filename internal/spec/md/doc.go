// Package md reads Markdown as a sequence of blocks that know their lines and
// their place in the tree of headings and lists.
package md

import (
	"slices"
	"strings"

	"lead/internal/spec"
)

// Kind is the sort of a block.
type Kind int

const (
	// Paragraph is prose, other than the first of a list item.
	Paragraph Kind = iota
	// Heading is a line that starts with #.
	Heading
	// Item is the first paragraph of a list item.
	Item
	// Row is a row of a table's body.
	Row
	// Code is a fenced or indented block.
	Code
)

// Block is a leaf of the Markdown tree.
type Block struct {
	Kind Kind
	// Text is the content, without the marks of a heading, item or fence.
	Text string
	// Line and End are the first and last line of Text, counted from 1.
	Line, End int
	// Level is a heading's level, and Depth the number of lists around the block.
	Level, Depth int
	// Number is an item's place in an ordered list.
	Number int
	// Language is a fence's label, in lower case.
	Language string
	// Cells are a row's, and Header its table's.
	Cells, Header []string
	// Task marks an item with a checkbox, which may be Ticked. Quoted marks a
	// block in a quotation, and Indented code without a fence.
	Task, Ticked, Quoted, Indented bool
}

// IsShell reports whether b is a fence that is labelled as a shell's.
func (b Block) IsShell() bool {
	return slices.Contains([]string{"bash", "sh", "shell", "zsh", "console", "shell-session", "shellscript", "terminal"}, b.Language)
}

// IsWindowsShell reports whether b is a fence of commands that bash cannot run.
func (b Block) IsWindowsShell() bool {
	return slices.Contains([]string{"powershell", "pwsh", "ps1", "cmd", "bat"}, b.Language)
}

// Doc is one Markdown file.
type Doc struct {
	// Name is the file's path from the project root.
	Name   string
	Blocks []Block
	// Unclosed is the line of a fence that runs to the end of the file, or 0.
	Unclosed      int
	front, source string
	// frontLine is the line of the rule that opens the frontmatter.
	frontLine int
	// starts holds the offset of each line, and the length of source.
	starts []int
}

// At returns the place of one of the file's blocks.
func (d *Doc) At(b Block) spec.Pos { return spec.Pos{File: d.Name, Line: b.Line} }

// UpToHeading returns blocks[i] and the blocks after it, up to the next heading of any level.
func UpToHeading(blocks []Block, i int) []Block {
	end := i + 1
	for end < len(blocks) && blocks[end].Kind != Heading {
		end++
	}
	return blocks[i:end]
}

// Extent returns blocks[i] and what belongs to it: the section of a heading,
// or the rest of a list item.
func Extent(blocks []Block, i int) []Block {
	head, end := &blocks[i], i+1
	for ; end < len(blocks); end++ {
		b := &blocks[end]
		inSection := head.Kind == Heading && (b.Kind != Heading || b.Level > head.Level)
		inItem := head.Kind == Item && (b.Depth > head.Depth || b.Depth == head.Depth && b.Kind != Item)
		if !inSection && !inItem {
			break
		}
	}
	return blocks[i:end]
}

// Siblings returns the headings in rows. Those of a row have one level, and the same heading above them.
func (d *Doc) Siblings() [][]Block {
	var rows [][]Block
	// open[level] is the place of that level's current row, counted from 1.
	var open [7]int
	for _, b := range d.Blocks {
		if b.Kind != Heading {
			continue
		}
		if clear(open[b.Level+1:]); open[b.Level] == 0 {
			rows = append(rows, nil)
			open[b.Level] = len(rows)
		}
		rows[open[b.Level]-1] = append(rows[open[b.Level]-1], b)
	}
	return rows
}

// Source returns consecutive blocks as they are written in the file.
func (d *Doc) Source(blocks []Block) string {
	if len(blocks) == 0 {
		return ""
	}
	first, last := blocks[0], blocks[len(blocks)-1]
	if first.Kind == Code && !first.Indented {
		first.Line--
	}
	if last.Kind == Code && !last.Indented {
		last.End++
	}
	return strings.TrimRight(d.source[d.starts[first.Line-1]:d.starts[min(last.End, len(d.starts)-1)]], " \n")
}

// Title returns the text of the first heading of level 1.
func (d *Doc) Title() string {
	for _, b := range d.Blocks {
		if b.Kind == Heading && b.Level == 1 {
			return Plain(b.Text)
		}
	}
	return ""
}

// Section returns what lies below the first heading, other than the title,
// that holds one of the words.
func (d *Doc) Section(words ...string) []Block {
	for i := range d.Blocks {
		if b := &d.Blocks[i]; b.Kind == Heading && (b.Level > 1 || i > 0) && Says(b.Text, words...) {
			return Extent(d.Blocks, i)[1:]
		}
	}
	return nil
}
