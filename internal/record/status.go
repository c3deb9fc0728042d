package record

import (
	"path/filepath"
	"strings"
	"time"

	"lead/internal/spec"
	"lead/internal/text"
)

// Status is the `status:` of a MoAI SPEC.
type Status string

// The statuses that the lead sets.
const (
	InProgress  Status = "in-progress"
	Implemented Status = "implemented"
	Completed   Status = "completed"
)

// frontMatterField splits a line into the key, what leads up to the value, the
// value, and the quote, space and comment after it.
var frontMatterField = text.Pattern(`^(?i)(status|updated)(\s*:\s*["']?)([^"'#]*?)(["']?\s*(?:#.*)?)$`)

// SetStatus changes the values of `status:` and `updated:` in a MoAI SPEC's
// front matter. It adds no key, and leaves other formats alone.
func (r *Record) SetStatus(status Status) error {
	if r.spec.Format != spec.MoAI {
		return nil
	}
	return r.locked(func() error {
		return r.edit(filepath.Join(r.spec.Path, "spec.md"), func(d *document) {
			if d.setField("status", string(status)) {
				d.setField("updated", time.Now().Format(time.DateOnly))
			}
		})
	})
}

func (d *document) setField(key, value string) (changed bool) {
	for i, l := range d.lines[:d.frontMatter()] {
		m := frontMatterField().FindStringSubmatch(l.text)
		if m == nil || !strings.EqualFold(m[1], key) || m[3] == value {
			continue
		}
		if strings.HasSuffix(m[2], ":") {
			m[2] += " "
		}
		if strings.HasPrefix(m[4], "#") {
			m[4] = " " + m[4]
		}
		d.lines[i].text = m[1] + m[2] + value + m[4]
		return true
	}
	return false
}
