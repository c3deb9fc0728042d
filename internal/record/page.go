package record

import (
	"cmp"
	"fmt"
	"strings"

	"lead/internal/text"
)

// page builds Markdown in which what users and agents wrote stays text.
type page struct{ blocks []string }

func (p *page) paragraph(format string, args ...any) {
	p.blocks = append(p.blocks, fmt.Sprintf(format, args...))
}

func (p *page) quote(s, whenEmpty string) {
	if s = text.Plain(s); strings.TrimSpace(s) == "" {
		p.paragraph("%s", whenEmpty)
		return
	}
	p.paragraph("%s", text.Fence("text", s))
}

func (p *page) list(items []string) {
	lines := make([]string, len(items))
	for i, item := range items {
		item = text.Cell(item)
		if strings.IndexAny(item, "#>-+*~") == 0 {
			item = `\` + item
		}
		lines[i] = "- " + item
	}
	p.paragraph("%s", cmp.Or(strings.Join(lines, "\n"), "none"))
}

func (p *page) table(header []string, rows [][]string) {
	lines := []string{text.TableHead(header...)}
	for _, row := range rows {
		lines = append(lines, text.Row(row...))
	}
	p.paragraph("%s", strings.TrimSuffix(strings.Join(lines, ""), "\n"))
}

func (p *page) bytes() []byte { return []byte(strings.Join(p.blocks, "\n\n") + "\n") }
