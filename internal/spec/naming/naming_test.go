package naming

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"lead/internal/spec"
)

func TestCommitMessages(t *testing.T) {
	bare := Of(&spec.Spec{ID: "SPEC-A-1", Title: "Cap the cart"})
	full := Of(&spec.Spec{ID: "SPEC-A-1", Title: "[SHOP-12] CSV export", Labels: spec.Labels{Type: "fix", Issue: "https://example.com/a/b/issues/7"}})
	for _, c := range []struct {
		form   Commit
		fields Fields
		want   string
	}{
		{"{type}({ticket}): {lower_title}", bare, "feat: cap the cart"},
		{"{type}({ticket}): {lower_title}", full, "fix(SHOP-12): CSV export"},
		{"{ticket}: {title} (#{issue})", bare, "Cap the cart"},
		{"{ticket}: {title} (#{issue})", full, "SHOP-12: CSV export (#7)"},
		{"{title} ({spec} {milestone})", full, "[SHOP-12] CSV export (SPEC-A-1)"},
		{"{title}\n\nRefs: {ticket}\nTeam: shop\n", bare, "Cap the cart|Team: shop"},
		{"{title}", Fields{Title: "Keep {spec}\nas typed"}, "Keep {spec} as typed"},
	} {
		subject, trailers := c.form.Fill(c.fields)
		if got := strings.Join(append([]string{subject}, trailers...), "|"); got != c.want {
			t.Errorf("%q gives %q, want %q", c.form, got, c.want)
		}
	}
}

func TestBranchNames(t *testing.T) {
	fields := Of(&spec.Spec{ID: "SPEC-A-1", Title: "UTF-8 장바구니: cap it!"})
	for form, want := range map[Branch]string{
		"{type}/{ticket}-{slug}": "feat/utf-8-장바구니-cap-it",
		"issue/{issue}":          "issue/SPEC-A-1",
		"ana/{spec}":             "ana/SPEC-A-1",
	} {
		if got := form.Fill(fields); got != want || form.Check() != nil {
			t.Errorf("%q gives %q (%v), want %q", form, got, form.Check(), want)
		}
	}
	for _, form := range []Branch{"main", "{type}", "a b/{spec}", "{title}", "{spec", "refs/tags/{spec}", "{spec}.lock"} {
		if form.Check() == nil {
			t.Errorf("%q was accepted", form)
		}
	}
}

func TestGitAcceptsTheBranchOfAnyTitle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &spec.Spec{ID: "SPEC-A-1", Title: rapid.String().Draw(t, "title"), Labels: spec.Labels{Ticket: rapid.String().Draw(t, "ticket")}}
		name := Branch("{ticket}/{slug}").Fill(Of(s))
		if err := exec.Command("git", "check-ref-format", "refs/heads/"+name).Run(); err != nil {
			t.Fatalf("git refuses %q", name)
		}
	})
}
