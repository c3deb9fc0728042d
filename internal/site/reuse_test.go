package site_test

import (
	"testing"

	"lead/internal/site"
	"lead/internal/worktree"
)

func TestNothingOutlivesASiteHoweverLittleItsResetWalks(t *testing.T) {
	const spoil = "echo spoilt >deep/down/file; echo stray >deep/down/stray"
	snapshot := func(f *fixture, s *site.Site) {
		_, err := s.Tree.Snapshot(f.Context(), worktree.Snapshot{Parent: f.head, Message: "work"})
		must(f.TB, err)
	}
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, files{"deep/down/file": "clean\n", "deep/down/gone": ""})
		f.user("ln -s deep/down link")
		f.commit(nil)
		f.user("rm link; mkdir link; echo mine | tee link/copied deep/down/copied")
		for _, c := range []struct {
			name  string
			use   site.Use
			extra []string
			act   func(*site.Site)
		}{
			{"a check writes", site.Check, nil, func(s *site.Site) { f.run(s, spoil) }},
			{"a check that should only look writes", site.Check, nil, func(s *site.Site) {
				_, err := s.Run(t.Context(), site.Command{Args: []string{"bash", "-c", spoil}, ReadsOnly: true})
				must(t, err)
			}},
			{"a file is copied in", site.Check, []string{"deep/down/copied"}, func(*site.Site) {}},
			{"a file is copied in through a link", site.Check, []string{"link/copied"}, func(*site.Site) {}},
			{"an author's work is saved", site.Write, nil, func(s *site.Site) { f.run(s, spoil+"; rm deep/down/gone"); snapshot(f, s) }},
			{"an author writes after the snapshot", site.Write, nil, func(s *site.Site) { snapshot(f, s); f.run(s, spoil) }},
		} {
			first := f.open(c.use, c.extra...)
			c.act(first)
			must(t, first.Close())
			next := f.open(c.use)
			if got := f.run(next, "cat deep/down/file; ls deep/down"); next.Dir != first.Dir || got != "clean\nfile\ngone" {
				t.Errorf("%s in %s, and the next holder finds in %s:\n%s", c.name, first.Dir, next.Dir, got)
			}
			must(t, next.Close())
		}
	})
}
