package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// interleavedFiles give the letters fixture agents that do what a brief says.
// Each demand has the form "put WORD in FILE". The author is careless of the
// criteria while $WORK/log/careless exists, and waits while $WORK/log/hold does.
const interleavedFiles = `
-- do/demands.sh --
demands() { grep -o "$1 w[0-9]* in [a-z0-9]*.txt" "$2" | sort -u | cut -d' ' -f2,4; }
-- do/author.sh --
. "$WORK/do/demands.sh"
touch "$log/began"
while [ -e "$log/hold" ]; do sleep 0.02; done
demands put "$log/$call.prompt" | while read -r word file; do echo "$word" >"$file"; done
grep -o 'grep -x w[0-9]* [a-z0-9]*.txt' "$log/$call.prompt" | while read -r _ _ word file; do
  if [ -e "$log/careless" ]; then word=wrong; fi
  echo "$word" >"$file"
done
-- do/peer.sh --
. "$WORK/do/demands.sh"
while read -r word file; do
  if ! grep -qsx "$word" "$file"; then
    echo "{\"verdicts\": [{\"criterion\": \"${LEAD_CRITERIA##*,}\", \"verdict\": \"FAIL\", \"reason\": \"$file is wrong\"}]}"
    exit
  fi
  cites+="${cites:+\", \"}$file:1"
done < <(demands put "$log/$call.prompt")
for file in $(git diff-tree -r --name-only --no-commit-id --diff-filter=d HEAD); do cites+="\", \"$file:1"; done
approve "$cites"
`

// demand is a file that must hold a word.
type demand struct{ word, file string }

// plannedMilestone makes demands in three ways: in its criterion, its prose and its tasks.
type plannedMilestone struct {
	checked, prose demand
	tasks          []demand
}

// user edits, runs and lands one SPEC at random, and knows what it demands.
type user struct {
	*repository
	random     *rand.Rand
	counter    int
	title      string
	tick       string
	milestones []plannedMilestone
	accepted   []demand
	landings   int
}

const interleavedSpec = "SPEC-ABC-001"

func (u *user) next() string {
	u.counter++
	return strconv.Itoa(u.counter)
}

func (u *user) demand() demand { return demand{"w" + u.next(), "f" + u.next() + ".txt"} }

func (u *user) addMilestone() {
	u.milestones = append(u.milestones, plannedMilestone{checked: u.demand(), prose: u.demand()})
}

func (u *user) rewrite() {
	u.title, u.milestones = "Feature "+u.next(), nil
	for range 1 + u.random.IntN(2) {
		u.addMilestone()
	}
}

func (u *user) edit() {
	m := &u.milestones[u.random.IntN(len(u.milestones))]
	switch u.random.IntN(7) {
	case 0:
		m.checked.word = "w" + u.next()
	case 1, 2:
		m.prose.word = "w" + u.next()
	case 3:
		m.tasks = append(m.tasks, u.demand())
	case 4:
		u.addMilestone()
	case 5:
		u.tick = map[string]string{" ": "x", "x": " "}[u.tick]
	default:
		u.rewrite()
	}
}

// save writes the SPEC into a folder, from the repository.
func (u *user) save(folder string) {
	var plan, acceptance strings.Builder
	for i, m := range u.milestones {
		fmt.Fprintf(&plan, "### M%d — Step\nPlease put %s in %s.\n\nCriteria: AC-%03[1]d\n\n", i+1, m.prose.word, m.prose.file)
		for _, task := range m.tasks {
			fmt.Fprintf(&plan, "- [%s] put %s in %s\n\n", u.tick, task.word, task.file)
		}
		fmt.Fprintf(&acceptance, "### AC-%03d — It holds\n```bash\ngrep -x %s %s\n```\n\n", i+1, m.checked.word, m.checked.file)
	}
	front := fmt.Sprintf("---\ntitle: %s\ntier: S\n---\n", u.title)
	for name, content := range map[string]string{"spec.md": front, "plan.md": plan.String(), "acceptance.md": acceptance.String()} {
		if err := os.WriteFile(filepath.Join(u.repo, folder, name), []byte(content), 0o666); err != nil {
			u.t.Fatal(err)
		}
	}
}

// try runs a command that the lead may refuse, but must never fail at.
func (u *user) try(line string) bool {
	u.t.Helper()
	cmd := u.command(line)
	out, _ := cmd.CombinedOutput()
	u.t.Logf("$ %s\n%s", line, out)
	status := cmd.ProcessState.ExitCode()
	if !slices.Contains([]int{0, 2, 3}, status) {
		u.t.Fatalf("exit status %d", status)
	}
	return status == 0
}

func (u *user) lead(command string, flags ...string) bool {
	u.t.Helper()
	return u.try("lead " + command + " " + interleavedSpec + " " + strings.Join(flags, " "))
}

// land holds the tree against the SPEC whenever a landing moved the user's branch.
func (u *user) land() {
	before := u.sh(0, "git rev-parse HEAD")
	u.lead("land", []string{"", "--squash"}[u.random.IntN(2)])
	if u.sh(0, "git rev-parse HEAD") == before {
		return
	}
	u.landings++
	for _, m := range u.milestones {
		for _, d := range append([]demand{m.checked, m.prose}, m.tasks...) {
			if got, _ := os.ReadFile(filepath.Join(u.repo, d.file)); string(got) != d.word+"\n" && !slices.Contains(u.accepted, d) {
				u.t.Fatalf("landed a tree in which %s holds %q, and the SPEC asks for %s", d.file, got, d.word)
			}
		}
	}
}

func (u *user) act() {
	const folder = ".moai/specs/" + interleavedSpec
	i := u.random.IntN(len(u.milestones))
	switch u.random.IntN(12) {
	case 0, 1, 2:
		u.edit()
		u.save(folder)
	case 3, 4:
		// The second edit is saved while the author of the new milestone works.
		u.addMilestone()
		u.save(folder)
		u.edit()
		u.save("../log")
		u.try(`rm -f ../log/began; touch ../log/hold; lead run ` + interleavedSpec + ` &
			while [ ! -e ../log/began ] && kill -0 $! 2>/dev/null; do sleep 0.02; done
			for name in spec plan acceptance; do mv ../log/$name.md ` + folder + `; done; rm ../log/hold; wait $!`)
	case 5:
		u.edit()
		u.save(folder)
		u.sh(0, "touch ../log/careless")
		u.lead("run", "--attempts 1")
		u.sh(0, "rm ../log/careless")
		if u.lead("resolve", fmt.Sprintf("accept --criterion AC-%03d --note fine", i%len(u.milestones)+1)) {
			u.accepted = append(u.accepted, u.milestones[i%len(u.milestones)].checked)
		}
	case 6:
		u.lead("resolve", []string{"halt", "retry", "recheck"}[u.random.IntN(3)])
	case 7:
		u.sh(0, "rm -rf .git/lead")
	case 8:
		// The user's own commit may break what a criterion checks.
		file := []string{"notes.txt", u.milestones[i].checked.file}[u.random.IntN(2)]
		u.sh(0, fmt.Sprintf("echo %s >%s && git add %[2]s && git commit -qm 'Do other work'", u.next(), file))
	case 9:
		u.sh(0, "git worktree add -q ../rebased lead/"+interleavedSpec+` || exit 0
			git -C ../rebased rebase -q -X theirs main; git worktree remove --force ../rebased`)
	case 10:
		u.lead("run", "--until M1")
	default:
		u.lead("resolve", "retry")
	}
}

// TestWhatLandsMeetsTheSpecAsItThenReads interleaves edits, runs, answers,
// rebases and landings. LEAD_ROUNDS=100 runs that many seeds.
func TestWhatLandsMeetsTheSpecAsItThenReads(t *testing.T) {
	t.Parallel()
	rounds, _ := strconv.Atoi(os.Getenv("LEAD_ROUNDS"))
	landings := 0
	for seed := range cmp.Or(rounds, 5) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			u := &user{repository: newLetters(t, interleavedFiles), random: rand.New(rand.NewPCG(1, uint64(seed))), tick: " "}
			u.rewrite()
			u.save(".moai/specs/" + interleavedSpec)
			for range 5 {
				u.lead("run")
				if u.random.IntN(2) == 0 {
					u.land()
				}
				for range 1 + u.random.IntN(2) {
					u.act()
				}
				u.land()
			}
			landings += u.landings
		})
	}
	if t.Logf("checked %d landings", landings); landings == 0 {
		t.Error("nothing landed, so nothing was tested")
	}
}
