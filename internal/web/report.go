package web

import (
	"context"
	"net/url"
	"slices"
	"time"

	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/store"
)

// reportRoom is the most bytes of evidence and diffs that a report holds.
const reportRoom = 16 << 20

// Report returns a run's page as one HTML file, with its evidence and diffs.
// It has no script, no actions and no token, and leaves out the transcripts,
// which are private to the machine.
func Report(ctx context.Context, p *project.Project, s *spec.Spec) ([]byte, error) {
	events, err := p.Store.Events(ctx, store.Filter{Spec: s.ID})
	if err != nil {
		return nil, err
	}
	state, err := run.LoadFrom(ctx, p, s, events)
	if err != nil {
		return nil, err
	}
	if state.Status == event.StatusNew {
		return nil, notRun(run.Arg(s))
	}
	type reference struct {
		kind documentKind
		name string
	}
	var wanted []reference
	known := map[reference]bool{}
	st := loadedRun{Run: state, project: p, events: events}
	a := newDocuments(st, diffRequest{})
	a.audit(ctx)
	st.Damage = a.damage
	v := newRunView(st, func(kind documentKind, name string) string {
		if kind == transcriptDocument {
			return ""
		}
		if kind == diffDocument && name == "" && st.Revisable() {
			return "#change"
		}
		if ref := (reference{kind, name}); !known[ref] {
			wanted, known[ref] = append(wanted, ref), true
		}
		return "#" + url.PathEscape(anchor(kind, name))
	})
	if st.Revisable() {
		whole, err := a.diff(ctx, "")
		v.Change, v.ChangeErr = whole.Diff, err
	}
	// What verdicts rest on has the first claim to the room.
	order := []documentKind{evidenceDocument, attemptDocument, diffDocument}
	slices.SortStableFunc(wanted, func(a, b reference) int { return slices.Index(order, a.kind) - slices.Index(order, b.kind) })

	room := reportRoom
	v.Written = time.Now()
	for _, ref := range wanted {
		d, err := a.open(ctx, ref.kind, ref.name)
		if err != nil {
			d.Sections = []section{{Name: "Not available", Warning: err.Error()}}
		}
		if size := d.size(); size <= room {
			room -= size
		} else {
			d.Diff, d.Sections = nil, []section{{Name: "Left out", Warning: "This report has no room for it. See it with lead web."}}
		}
		d.Anchor, d.Back, d.Spec = anchor(ref.kind, ref.name), "#criteria", s.ID
		v.Documents = append(v.Documents, d)
	}
	return page{template: "run", Title: s.ID + " · " + string(state.Status), Content: v}.render(p.Root)
}

func anchor(kind documentKind, name string) string { return string(kind) + "-" + name }

func (d document) size() (bytes int) {
	if d.Diff != nil {
		const markup = 100
		for _, file := range d.Diff.Files {
			bytes += len(file.String()) + markup*len(file.Lines)
		}
	}
	for _, s := range d.Sections {
		for _, p := range s.Passages {
			bytes += len(p.Text)
		}
	}
	return bytes
}
