package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lead/internal/event"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/spec/naming"
	"lead/internal/text"
)

// subject returns the first line of a milestone's commit message, and the user's own trailers, each after a newline.
func (s *session) subject(m spec.Milestone) (subject, trailers string) {
	title := cmp.Or(m.Title, s.spec.Title, "Do the work")
	if s.cfg.CommitMessage == "" {
		return fmt.Sprintf("%s (%s %s)", text.Line(title, 100), s.spec.ID, m.ID), ""
	}
	f := naming.Of(s.spec)
	f.Title, f.Milestone, f.Card = title, m.ID, s.options.Card
	extensions := query(s, func(st *state.Run) []event.Extended { return st.Extensions })
	if i := slices.IndexFunc(extensions, func(x event.Extended) bool { return x.ID == m.ID }); i >= 0 {
		switch x := extensions[i]; {
		case x.Criterion == "": // Only the docs pass has nothing to be judged by.
			f.Type = "docs"
		case x.Check != "":
			f.Type = "chore"
		}
	}
	subject, lines := s.cfg.CommitMessage.Fill(f)
	return subject, strings.Join(append([]string{""}, lines...), "\n")
}
