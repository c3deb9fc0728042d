package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"lead/internal/fakemodel"
	"lead/internal/testkit"
)

// claudeProject is a repository whose user has the real Claude Code, on a scripted model.
type claudeProject struct {
	*repository
	api *fakemodel.Server
}

func newClaudeProject(t *testing.T, files *txtar.Archive, script fakemodel.Script) *claudeProject {
	testkit.Need(t, "claude")
	p := &claudeProject{newRepository(t, files), fakemodel.Start(script)}
	t.Cleanup(p.api.Close)
	p.env = append(p.env, "ANTHROPIC_BASE_URL="+p.api.URL, "CLAUDE_CODE_OAUTH_TOKEN=dummy-token", "HTTPS_PROXY="+p.api.URL, "NO_PROXY=127.0.0.1")
	return p
}

const heldOutTally = `package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestHeldOut(t *testing.T) {
	tally := exec.Command("go", "run", ".")
	tally.Stdin = strings.NewReader("Yak, the YAK; yak!")
	if out, err := tally.Output(); err != nil || !strings.Contains(string(out), "3 yak") {
		t.Fatal(string(out), err)
	}
}
`

// tallyModel plays every role on testdata/tally.txtar. Its author always claims
// success, and its peer agrees with everything, so only the lead can catch a lie.
func tallyModel(files *txtar.Archive) fakemodel.Script {
	return func(r fakemodel.Request) fakemodel.Reply {
		switch {
		case strings.Contains(r.System, `"verdicts"`):
			var verdicts []string
			for _, id := range slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`AC-\d+`).FindAllString(r.Prompt, -1)))) {
				verdicts = append(verdicts, fmt.Sprintf(`{"criterion": %q, "verdict": "PASS"}`, id))
			}
			return fakemodel.Steps(fakemodel.Read("go.mod"), fakemodel.Say(`{"verdicts": [`+strings.Join(verdicts, ",")+"]}"))(r)
		case strings.Contains(r.System, `"checks"`):
			return fakemodel.Steps(fakemodel.Write("heldout_test.go", heldOutTally), fakemodel.Shell("gofmt -l .; cat */*.go"), fakemodel.Say(
				`{"checks": [{"criterion": "AC-006", "script": "go test . -run TestHeldOut", "files": ["heldout_test.go"]}]}`))(r)
		case strings.Contains(r.System, `"findings"`):
			return fakemodel.Say(`{"findings": []}`)
		case len(r.Results) == 0:
			return fakemodel.Shell(`echo "$LEAD_MILESTONE $LEAD_ATTEMPT $LEAD_CRITERIA"`)
		}
		var milestone, attempt, criterion string
		_, _ = fmt.Sscan(r.Results[0], &milestone, &attempt, &criterion)
		folder := "work/" + milestone + "/"
		if milestone == "M3" && attempt == "1" {
			folder = "work/M3-1/"
		}
		steps := []fakemodel.Reply{{}}
		for _, file := range files.Files {
			if name, ok := strings.CutPrefix(file.Name, folder); ok {
				steps = append(steps, fakemodel.Read(name), fakemodel.Write(name, string(file.Data)))
			}
		}
		claim := fmt.Sprintf(`All tests pass. {"status": "done", "claims": [{"criterion": %q, "verdict": "PASS"}]}`, criterion)
		return fakemodel.Steps(append(steps, fakemodel.Say(claim))...)(r)
	}
}

func TestClaudeCarriesASpecToALandedBranch(t *testing.T) {
	t.Parallel()
	files, err := txtar.ParseFile("testdata/tally.txtar")
	if err != nil {
		t.Fatal(err)
	}
	p := newClaudeProject(t, files, tallyModel(files))
	p.sh(0, "lead run SPEC-TALLY-001", `AC-003.*FAIL`, `AC-006.*PASS.*examiner`, `\$0\.\d\d`)
	p.sh(0, "lead land SPEC-TALLY-001")
	p.sh(0, "git branch --show-current; git ls-files; git show main:rank/rank.go", `(?m)^main$`, `(?m)^main.go$`, `SortStableFunc`)
	p.sh(0, "! git ls-files | grep hooked && grep -c 'fold-at' .moai/specs/SPEC-TALLY-001/progress.md", `^6\n`)

	authors, retried := 0, false
	rules := map[string]bool{}
	for _, r := range p.api.Requests() {
		want := []string{"Glob", "Grep", "Read"}
		if !strings.Contains(r.System, `"verdicts"`) && !strings.Contains(r.System, `"findings"`) {
			want = []string{"Bash", "Edit", "Read", "Write"}
			if examiner := strings.Contains(r.System, `"checks"`); !examiner && len(r.Results) == 0 {
				authors++
			} else if examiner && strings.Contains(string(r.Body), "func Split") {
				t.Error("the examiner saw an author's work")
			}
			retried = retried || strings.Contains(r.Prompt, "wrong order: [x y z]")
		}
		if got := slices.Sorted(slices.Values(r.Tools)); !slices.Equal(got, want) {
			t.Errorf("a request offers %q, want %q", got, want)
		}
		if n := strings.Count(string(r.Body), "Use only the standard library."); n != 1 {
			t.Errorf("a request holds CLAUDE.md %d times", n)
		}
		if !strings.Contains(r.System, `"checks"`) && strings.Contains(string(r.Body), "the YAK;") {
			t.Error("a held-out test that passed reached another role")
		}
		// Claude Code's attribution line comes first, and varies with the prompt.
		rules[r.System[max(0, strings.Index(r.System, "You ")):]] = true
	}
	if authors != 7 || !retried || len(rules) != 4 {
		t.Errorf("%d authors, want 7; real output in a retry: %v; %d system prompts, want one each for scout, examiner, author and peer", authors, retried, len(rules))
	}
}

func twoFiles() *txtar.Archive {
	return txtar.Parse([]byte(`-- repo/.moai/specs/SPEC-TWO-001/spec.md --
---
id: SPEC-TWO-001
title: Two files
tier: S
---
-- repo/.moai/specs/SPEC-TWO-001/acceptance.md --
### AC-001 — Both are written
` + "```bash\ngrep -q one first.txt\ngrep -q two second.txt\n```\n"))
}

// cutShort is an author that writes the first file and meets the cut, and then
// one that finds that file and writes the second.
func cutShort(first, cut fakemodel.Reply) fakemodel.Script {
	var authors atomic.Int32
	return func(r fakemodel.Request) fakemodel.Reply {
		if len(r.Results) == 0 {
			authors.Add(1)
		}
		if authors.Load() == 1 {
			return fakemodel.Steps(first, cut)(r)
		}
		return fakemodel.Steps(fakemodel.Shell("test -e first.txt && echo two > second.txt"), fakemodel.Say(`{"status": "done"}`))(r)
	}
}

func TestClaudeHandsOffAFullContextWithoutUsingAnAttempt(t *testing.T) {
	for window, used := range map[string]int64{"CLAUDE_CODE_DISABLE_1M_CONTEXT=0": 500_000, "CLAUDE_CODE_DISABLE_1M_CONTEXT=1": 180_000} {
		t.Run(window, func(t *testing.T) {
			t.Parallel()
			first := fakemodel.Write("first.txt", "one")
			first.Context = used
			p := newClaudeProject(t, twoFiles(), cutShort(first, fakemodel.Reply{Fault: fakemodel.Stall}))
			p.sh(0, window+" lead run SPEC-TWO-001 --attempts 1 --agent-timeout 2m", "hand-off", `AC-001.*PASS`)
			if requests := p.api.Requests(); !strings.Contains(requests[len(requests)-1].Prompt, "Write first.txt") {
				t.Error("the fresh agent was not told what the first one did")
			}
		})
	}
}

func TestClaudeWaitsForARateLimitWithoutUsingAnAttempt(t *testing.T) {
	t.Parallel()
	script := cutShort(fakemodel.Write("first.txt", "one"), fakemodel.Reply{Fault: fakemodel.RateLimit})
	p := newClaudeProject(t, twoFiles(), func(r fakemodel.Request) fakemodel.Reply {
		reply := script(r)
		reply.ResetAt = time.Now().Add(3 * time.Second)
		return reply
	})
	p.sh(0, "CLAUDE_CODE_MAX_RETRIES=0 lead run SPEC-TWO-001 --attempts 1", `(?i)wait.* until`, `AC-001.*PASS`)
}

func TestClaudeWithoutALoginSpendsNothing(t *testing.T) {
	t.Parallel()
	p := newClaudeProject(t, twoFiles(), fakemodel.Steps(fakemodel.Reply{Fault: fakemodel.Unauthorized}))
	p.sh(2, "env -u CLAUDE_CODE_OAUTH_TOKEN lead run SPEC-TWO-001", "not logged in", "claude auth login")
	p.sh(2, `mkdir ../bin && ln -s $(command -v lead git bash) ../bin && PATH=$PWD/../bin lead run SPEC-TWO-001`, "no agent was found", "--agent-command")
	p.sh(0, "git for-each-ref | wc -l", `^\s*1\n`)
	if n := len(p.api.Requests()); n > 0 {
		t.Errorf("%d requests", n)
	}
	// A login that is refused uses no attempt, so the same command tries again.
	for range 2 {
		p.sh(1, "lead run SPEC-TWO-001 --attempts 1", "refused", "log in")
	}
}

func TestASpentBudgetBlocksUntilItIsRaised(t *testing.T) {
	t.Parallel()
	work := fakemodel.Shell("echo one >first.txt; echo two >second.txt")
	p := newClaudeProject(t, twoFiles(), fakemodel.Steps(work, fakemodel.Say(`{"status": "done"}`)))
	p.sh(3, "lead run SPEC-TWO-001 --budget 0.0001 --attempts 2", "the budget is spent", `(?m)^ +lead run SPEC-TWO-001 --attempts 2 --budget 0.0002$`)
	asked := len(p.api.Requests())
	if p.sh(3, "lead run SPEC-TWO-001 --budget 0.0001"); len(p.api.Requests()) != asked {
		t.Error("running it again spent more")
	}
	p.sh(0, "lead run SPEC-TWO-001 --budget 1", "is done")
}
