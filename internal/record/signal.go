package record

import (
	"fmt"
	"slices"
	"strings"

	"lead/internal/text"
)

// Stage is a phase of a SPEC's life.
type Stage int

// The stages that end with a signal in progress.md.
const (
	Plan Stage = iota
	Run
	Sync
)

// Signal tells MoAI's tools that a stage is over.
type Signal struct {
	Stage  Stage
	Fields []Field
}

// Field is one `key: value` line of a signal.
type Field struct{ Key, Value string }

func (s Stage) section() section {
	switch s {
	case Plan:
		return numbered("E.1", "Plan-phase Audit-Ready Signal", "run", "sync")
	case Run:
		return numbered("E.3", "Run-phase Audit-Ready Signal", "plan", "sync")
	default:
		return numbered("E.4", "Sync-phase Audit-Ready Signal", "plan", "run")
	}
}

// WriteSignal puts s in its section of progress.md, in place of the one that
// an earlier call wrote. It goes first there, because MoAI reads the first
// line with a key, and a skeleton may hold the same key as a placeholder.
func (r *Record) WriteSignal(s Signal) error {
	const mark = "# written by lead"
	block := []string{"```yaml", mark}
	for _, f := range s.Fields {
		if strings.EqualFold(f.Key, "status") {
			return fmt.Errorf("a signal cannot have the key %q, which MoAI rewrites in progress.md", f.Key)
		}
		block = append(block, safeName(f.Key)+": "+text.Line(f.Value, 500))
	}
	block = append(block, "```")
	return r.locked(func() error {
		return r.editProgress(func(d *document) {
			start, end := d.find(s.Stage.section())
			for i := start + 2; i < end; i++ {
				if d.lines[i].text != mark || d.lines[i-1].text != block[0] {
					continue
				}
				if length := slices.IndexFunc(d.lines[i:end], func(l line) bool { return closes("```", l.text) }); length > 0 {
					d.replace(i-1, i+length+1, block...)
					return
				}
			}
			d.insertParagraph(start+1, block...)
		})
	})
}
