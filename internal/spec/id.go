package spec

import (
	"strings"

	"lead/internal/problem"
)

// maxID keeps "<milestone>.<criterion>.log" and "<spec>-<milestone>.md" within
// the 255 bytes that a file name may have.
const maxID = 100

// SafeID turns a name into an id that can be a file name, part of a git ref
// and a shell word. A name that loses letters gains a digest, so that two
// names do not become one id.
func SafeID(name string) string {
	if isSafe(name) {
		return name
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return !isAlphanumeric(r) })
	id := strings.Join(words, "-")
	if id == strings.ReplaceAll(name, " ", "-") && isSafe(id) {
		return id
	}
	id = strings.TrimRight(id[:min(len(id), maxID-9)], "-")
	return strings.TrimLeft(id+"-"+Digest(name)[:8], "-")
}

func isSafe(id string) bool {
	stray := func(r rune) bool { return !isAlphanumeric(r) && r != '-' && r != '_' && r != '.' }
	return id != "" && len(id) <= maxID && isAlphanumeric(rune(id[0])) && !strings.ContainsFunc(id, stray) &&
		!strings.Contains(id, "..") && !strings.HasSuffix(id, ".") && !strings.HasSuffix(id, ".lock")
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// checkIDs refuses too many ids, unsafe ones, and two that a file system
// blind to case would take for one.
func (s *Spec) checkIDs() error {
	if n := len(s.Milestones); n > MaxMilestones {
		return tooMany(s.Milestones[MaxMilestones].At, "milestones", MaxMilestones)
	}
	if n := len(s.Criteria); n > MaxCriteria {
		return tooMany(s.Criteria[MaxCriteria].At, "criteria", MaxCriteria)
	}
	milestones, criteria := idSet{}, idSet{}
	for _, m := range s.Milestones {
		if err := milestones.add(m.ID, m.At); err != nil {
			return err
		}
	}
	for _, c := range s.Criteria {
		if err := criteria.add(c.ID, c.At); err != nil {
			return err
		}
	}
	return nil
}

func tooMany(at Pos, what string, limit int) error {
	return problem.Input("%s: the SPEC has more than %d %s", at, limit, what).Fix("Split it into several SPECs.")
}

type idSet map[string]Pos

func (set idSet) add(id string, at Pos) error {
	if !isSafe(id) {
		return problem.Input("%s: the id %.120q cannot name a file or a git ref", at, id).
			Fix("Use at most %d letters, digits, dots and hyphens.", maxID)
	}
	key := strings.ToLower(id)
	if first, taken := set[key]; taken {
		return problem.Input("%s: the id %s is already used at %s", at, id, first).Fix("Give one of them another number.")
	}
	set[key] = at
	return nil
}
