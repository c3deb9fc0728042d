package tui

import (
	"cmp"

	tea "charm.land/bubbletea/v2"

	"lead/internal/land"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/text"
)

// Landing is the user's wish to land the finished cards.
type Landing struct {
	// Commit is the work that they were shown.
	Commit string
	Squash bool
}

// landingPage is what the user reads before the finished cards land.
type landingPage struct {
	land.Finished
	// onto is the user's branch.
	onto   string
	squash bool
	scroll scroller
}

func (b *boardPage) readFinished() tea.Msg {
	finished, err := land.Unlanded(b.ctx, b.project)
	if err != nil || len(finished.Runs) == 0 {
		return outcome{text: "No finished card waits to land", err: err}
	}
	onto, err := b.project.Repo.Refs.Branch(b.ctx)
	if err != nil {
		return outcome{err: err}
	}
	return &landingPage{Finished: finished, onto: onto}
}

// pressOnLanding closes the view to land, since checks may run and a signing key may ask for the terminal.
func (b *boardPage) pressOnLanding(key string) tea.Cmd {
	switch l := b.landing; {
	case key == "enter" && l.Ready():
		b.wish = &Landing{Commit: l.Work.Commit, Squash: l.squash}
		return tea.Quit
	case key == "tab":
		l.squash = !l.squash
	default:
		l.scroll.press(key)
	}
	return nil
}

func (l *landingPage) draw(width, height int) []string {
	var lines []string
	for _, s := range l.Runs {
		readiness, look := s.Readiness(), good
		if readiness.Merge == state.NotReady {
			look = bad
		}
		lines = append(lines, rule(s.Spec, width))
		lines = append(lines, strong.wrap(cmp.Or(s.Plan.Title, s.Spec), width)...)
		lines = append(lines, look.wrap(readiness.Line(), width)...)
		for _, n := range readiness.Notices {
			lines = append(lines, warning.wrap(string(n.Kind)+": "+n.Text, width)...)
		}
		lines = append(lines, "")
	}
	lines = append(lines, faint.wrap("Read the change: git diff "+l.Work.Base[:min(len(l.Work.Base), 12)]+" "+record.IntegrationBranch, width)...)
	top := []string{strong.paint(text.Count(len(l.Runs), "finished card")), ""}
	return frame(height, top, legend(width, l.hints()...), func(room int) []string { return l.scroll.show(lines, room) })
}

func (l *landingPage) hints() []hint {
	others := []hint{{"↑↓", "scroll"}, {"esc", "back"}}
	if !l.Ready() {
		return others
	}
	does, other := "land on "+cmp.Or(l.onto, "HEAD"), "as one commit"
	if l.squash {
		does, other = does+" as one commit", "keep the commits"
	}
	return append([]hint{{"enter", does}, {"tab", other}}, others...)
}
