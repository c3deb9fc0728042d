package record

import (
	"path/filepath"

	"lead/internal/text"
)

// emptyBox captures what stands before the empty checkbox of a list item.
var emptyBox = text.Pattern(`^([\s>]*(?:(?:[-*+]|\d+[.)])\s+)+)\[[ ~-]\]`)

// Ticked returns a Markdown file with the checkboxes on some lines ticked, and every other byte as it was.
func Ticked(file []byte, lines []int) ([]byte, error) {
	d, err := parseDocument(file)
	if err != nil {
		return nil, err
	}
	d.tick(lines)
	return d.bytes()
}

// Tick does the same to one of the SPEC's files, which is named from the project's root.
func (r *Record) Tick(name string, lines []int) error {
	return r.locked(func() error {
		return r.edit(filepath.Join(r.spec.Root, name), func(d *document) { d.tick(lines) })
	})
}

func (d *document) tick(lines []int) {
	for _, n := range lines {
		if n <= len(d.lines) {
			d.lines[n-1].text = emptyBox().ReplaceAllString(d.lines[n-1].text, "${1}[x]")
		}
	}
}
