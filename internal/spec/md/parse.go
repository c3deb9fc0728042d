package md

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Parse reads the Markdown of the named file.
func Parse(name, source string) *Doc {
	above, _, _ := strings.Cut(source, "---")
	front, source := cutFrontmatter(source)
	doc := &Doc{Name: name, front: front, frontLine: strings.Count(above, "\n") + 1, source: source, starts: make([]int, 1, strings.Count(source, "\n")+2)}
	for offset := 0; offset < len(source); {
		line, _, _ := strings.Cut(source[offset:], "\n")
		offset += len(line) + 1
		doc.starts = append(doc.starts, min(offset, len(source)))
	}
	doc.Blocks = make([]Block, 0, len(doc.starts)/2)
	doc.flatten(blockParser().Parse(text.NewReader(hideInnerFences(source))), Block{})
	return doc
}

// blockParser leaves out underlined headings: in a SPEC, "---" below a line is
// a rule, and reading it as a heading would cut that line from its criterion.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(commentParser{parser.NewHTMLBlockParser()}, 900),
		util.Prioritized(proseParser{parser.NewParagraphParser()}, 1000),
	))
})

// commentParser reads comments and no other HTML, because a tag such as
// <details> or a <placeholder> would hide the Markdown that follows it.
type commentParser struct{ parser.BlockParser }

func (p commentParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !bytes.HasPrefix(bytes.TrimSpace(line), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// proseParser closes each paragraph as raw text, so that no time goes into
// inline nodes, which nothing here reads.
type proseParser struct{ parser.BlockParser }

type prose struct{ ast.TextBlock }

func (*prose) IsRaw() bool { return true }

func (p proseParser) Close(node ast.Node, reader text.Reader, pc parser.Context) {
	p.BlockParser.Close(node, reader, pc)
	if parent := node.Parent(); parent != nil {
		raw := &prose{}
		raw.SetLines(node.Lines())
		parent.ReplaceChild(parent, node, raw)
	}
}

// flatten appends the leaves below parent. Each takes its place in lists and
// quotes from within.
func (d *Doc) flatten(parent ast.Node, within Block) {
	number := 0
	if list, ok := parent.(*ast.List); ok {
		number = list.Start
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		b := within
		switch node := node.(type) {
		case *ast.List:
			b.Depth++
			d.flatten(node, b)
		case *ast.ListItem:
			b.Number = 0
			if parent.(*ast.List).IsOrdered() {
				b.Number = number
			}
			number++
			d.flatten(node, b)
		case *ast.Blockquote:
			b.Quoted = true
			d.flatten(node, b)
		case *ast.Heading:
			b.Kind, b.Level = Heading, node.Level
			d.add(b, node)
		case *ast.FencedCodeBlock:
			b.Kind = Code
			if node.Info != nil {
				info := d.source[node.Info.Segment.Start:node.Info.Segment.Stop]
				b.Language, _, _ = strings.Cut(Lower(info), " ")
			}
			d.add(b, node)
			if lines := node.Lines(); lines.Len() > 0 && lines.At(lines.Len()-1).Stop == len(d.source) {
				d.Unclosed = d.Blocks[len(d.Blocks)-1].Line - 1
			}
		case *ast.CodeBlock:
			b.Kind, b.Indented = Code, true
			d.add(b, node)
		case *prose:
			if parent.Kind() == ast.KindListItem && node.PreviousSibling() == nil {
				b.Kind = Item
			}
			d.add(b, node)
		}
	}
}

func (d *Doc) add(b Block, node ast.Node) {
	segments := node.Lines()
	if segments.Len() == 0 {
		return
	}
	lines := make([]string, segments.Len())
	for i := range lines {
		segment := segments.At(i)
		lines[i] = strings.TrimSuffix(d.source[segment.Start:segment.Stop], "\n")
	}
	b.Line, _ = slices.BinarySearch(d.starts, segments.At(0).Start+1)
	if b.Kind == Heading || b.Kind == Code {
		d.Blocks = append(d.Blocks, b.holding(lines))
		return
	}
	d.addProse(b, lines)
}

// addProse appends a paragraph, and the rows of any table in it.
func (d *Doc) addProse(b Block, lines []string) {
	var header []string
	for len(lines) > 0 {
		n := 1
		switch {
		case len(lines) > 1 && startsTable(lines[0], lines[1]):
			header, n = cells(lines[0], 0), 2
		case strings.HasPrefix(lines[0], "|") || header != nil && strings.Contains(lines[0], "|"):
			row := b.holding(lines[:1])
			row.Kind, row.Header, row.Cells = Row, header, cells(lines[0], len(header))
			d.Blocks = append(d.Blocks, row)
		default:
			for n < len(lines) && !endsParagraph(lines[n:]) {
				n++
			}
			d.Blocks = append(d.Blocks, b.holding(lines[:n]))
		}
		b.Kind, b.Line, lines = Paragraph, b.Line+n, lines[n:]
	}
}

// endsParagraph reports whether a table or a new paragraph starts at lines[0].
// Authors stack lines such as "**M2** …" with no blank line between them.
func endsParagraph(lines []string) bool {
	if strings.HasPrefix(lines[0], "|") || len(lines) > 1 && startsTable(lines[0], lines[1]) {
		return true
	}
	rest, bold := strings.CutPrefix(lines[0], "**")
	word, _, _ := strings.Cut(rest, " ")
	return word != "" && 'A' <= word[0] && word[0] <= 'Z' && strings.ContainsAny(word, "0123456789") &&
		(bold || strings.HasSuffix(word, ":"))
}

func (b Block) holding(lines []string) Block {
	b.Text, b.End = strings.Join(lines, "\n"), b.Line+len(lines)-1
	if b.Kind == Item && len(b.Text) >= 3 && b.Text[0] == '[' && b.Text[2] == ']' && strings.Contains(" xX-~", b.Text[1:2]) {
		b.Task, b.Ticked, b.Text = true, Lower(b.Text[1:2]) == "x", strings.TrimLeft(b.Text[3:], " ")
	}
	return b
}
