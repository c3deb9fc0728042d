package load_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lead/internal/spec"
	"lead/internal/spec/load"
)

// corpus returns the folder of real SPECs, which holds one project per format.
func corpus(t testing.TB) string {
	dir := os.Getenv("LEAD_CORPUS")
	if dir == "" {
		t.Skip("LEAD_CORPUS does not name a folder of real SPECs")
	}
	return dir
}

// score sums the agreement of what was read with the labels, over all SPECs.
type score struct{ right, extra, missed int }

func (s *score) add(t *testing.T, what string, got, want []string) {
	extra := slices.DeleteFunc(slices.Clone(got), func(id string) bool { return slices.Contains(want, id) })
	missed := slices.DeleteFunc(slices.Clone(want), func(id string) bool { return slices.Contains(got, id) })
	s.right, s.extra, s.missed = s.right+len(got)-len(extra), s.extra+len(extra), s.missed+len(missed)
	if len(extra)+len(missed) > 0 {
		t.Logf("%s: extra %v, missed %v", what, extra, missed)
	}
}

func (s *score) require(t *testing.T, what string, least float64) {
	f1 := float64(2*s.right) / float64(2*s.right+s.extra+s.missed)
	if t.Logf("%s: F1 %.3f %+v", what, f1, *s); !(f1 >= least) {
		t.Errorf("F1 for %s is below %.2f", what, least)
	}
}

func TestCorpusAgreesWithItsLabels(t *testing.T) {
	root := filepath.Join(corpus(t), "moai")
	labels, err := os.ReadFile(filepath.Join(root, "labels.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var criteria, milestones, commands score
	for line := range strings.Lines(string(labels)) {
		var want struct {
			Spec            string
			Milestones, ACs []string
			WithCommand     []string `json:"acs_with_command"`
		}
		if err := json.Unmarshal([]byte(line), &want); err != nil {
			t.Fatal(err)
		}
		s, err := load.Spec(root, want.Spec)
		if err != nil {
			t.Fatal(err)
		}
		var all, withCommand []string
		for _, c := range s.Criteria {
			if all = append(all, c.ID); c.Kind() != spec.Unbound {
				withCommand = append(withCommand, c.ID)
			}
		}
		criteria.add(t, s.ID+" criteria", all, want.ACs)
		commands.add(t, s.ID+" commands", withCommand, want.WithCommand)
		milestones.add(t, s.ID+" milestones", milestoneIDs(s), want.Milestones)
	}
	criteria.require(t, "criterion ids", 0.98)
	milestones.require(t, "milestones", 0.95)
	commands.require(t, "criteria with a command", 0.95)
}

func TestCorpusIsReadInEveryFormat(t *testing.T) {
	for _, format := range []spec.Format{spec.MoAI, spec.SpecKit, spec.Kiro, spec.OpenSpec, spec.Plan} {
		root := filepath.Join(corpus(t), string(format))
		finished, _ := filepath.Glob(filepath.Join(root, "docs/plans/completed/*.md"))
		paths := append(load.All(root), finished...)
		if len(paths) == 0 {
			t.Errorf("no SPEC found in %s", root)
		}
		for _, path := range paths {
			if s, err := load.At(root, path); err != nil {
				t.Error(err)
			} else if s.Format != format || len(s.Criteria) == 0 {
				t.Errorf("%s: format %s, %d criteria", path, s.Format, len(s.Criteria))
			}
		}
	}
}

func milestoneIDs(s *spec.Spec) []string {
	var all []string
	for _, m := range s.Milestones {
		all = append(all, m.ID)
	}
	return all
}
