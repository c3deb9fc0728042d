package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestRandomPlansLoseNoWork runs seeded plans whose authors fail, give up and
// clash at random, through the real binary.
func TestRandomPlansLoseNoWork(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 6))
		writers := 2 + random.IntN(4)
		var plan, acceptance, files strings.Builder
		folds := map[int]bool{}
		const milestones = 8
		for n := 1; n <= milestones; n++ {
			needs, script, possible := []string{}, "", true
			for earlier := 1; earlier < n; earlier++ {
				if random.IntN(5) == 0 {
					needs, possible = append(needs, fmt.Sprintf("M%d", earlier)), possible && folds[earlier]
					script += fmt.Sprintf("test -e M%d.txt || touch $log/too-early\n", earlier)
				}
			}
			failures := []int{0, 0, 0, 1, 1, 99}[random.IntN(6)]
			folds[n] = possible && failures < 2
			script += fmt.Sprintf("failures=%d clashes=%d\n. $log/../work.sh\n", failures, random.IntN(2))
			fmt.Fprintf(&files, "-- do/author-M%d.sh --\n%s", n, script)
			fmt.Fprintf(&plan, "### M%d — Part\nDepends on: %s\nCriteria: AC-%[1]d\n\n", n, strings.Replace(strings.Join(append(needs, "none"), ", "), ", none", "", 1))
			fmt.Fprintf(&acceptance, "### AC-%d — Done\n```bash\ngrep -x right M%[1]d.txt\n```\n\n", n)
		}
		home := "-- repo/.moai/specs/SPEC-ABC-001/"
		r := newLetters(t, files.String()+home+"plan.md --\n"+plan.String()+home+"acceptance.md --\n"+acceptance.String()+`
-- work.sh --
touch "$log/busy.$LEAD_MILESTONE"
ls "$log" | grep -c ^busy >>"$log/at-once"
echo "$LEAD_ATTEMPT" >>"$LEAD_MILESTONE.txt"
[ "$LEAD_ATTEMPT" -le $failures ] || echo right >>"$LEAD_MILESTONE.txt"
[ $clashes = 0 ] || echo "$LEAD_MILESTONE" >>README.md
grep -v '^[<=>|]' README.md | sort -u >"$TMPDIR/merged" && cp "$TMPDIR/merged" README.md
echo "$LEAD_MILESTONE $clashes" >"$log/wrote.$LEAD_MILESTONE"
rm "$log/busy.$LEAD_MILESTONE"
`)
		r.sh(0, fmt.Sprintf("lead run SPEC-ABC-001 --attempts 2 --parallel %d; [[ $? == [03] ]] && ! lead audit SPEC-ABC-001 | grep GAP", writers))
		r.sh(0, fmt.Sprintf("test ! -e ../log/too-early -a $(sort -n ../log/at-once | tail -1) -le %d", writers))
		for n := 1; n <= milestones; n++ {
			id := fmt.Sprintf("M%d", n)
			wrote, err := os.ReadFile(filepath.Join(r.repo, "../log/wrote."+id))
			switch {
			case folds[n] && strings.HasSuffix(string(wrote), " 1\n"):
				r.sh(0, "git show lead/SPEC-ABC-001:README.md", "(?m)^"+id+"$")
				fallthrough
			case folds[n]:
				r.sh(0, "git show lead/SPEC-ABC-001:"+id+".txt", "^1\n(.*\n)*right\n$")
			case err == nil:
				r.sh(0, "! git cat-file -e lead/SPEC-ABC-001:"+id+".txt && git show refs/lead/SPEC-ABC-001/work/"+id+"-2:"+id+".txt", "1\n2\n")
			}
		}
	}
}
