package conformance

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"lead/internal/agent"
	"lead/internal/agent/pick"
	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/text"
)

func (r *rig) command(t *testing.T, line string) (agent.Agent, *job) {
	t.Helper()
	return r.agent(t, config.Agent{Command: line}), r.job(t, event.Author, "", "Do the work.")
}

func TestCommandGetsThePromptAndOnlyModelKeys(t *testing.T) {
	r := setup(t, nil)
	t.Setenv("OPENAI_API_KEY", "model-key")
	t.Setenv("GITHUB_TOKEN", "forge-key")
	a, j := r.command(t, `cat; echo " $LEAD_ROLE,$OPENAI_API_KEY,$GITHUB_TOKEN"`)
	got := j.run(t.Context(), t, a.Run, agent.Finished).Reply
	if want := rules + "\n\nDo the work. author,model-key,\n"; got != want {
		t.Errorf("reply %q, want %q", got, want)
	}
}

func TestCommandFindsTheUsersProgramButNotTheirCredentials(t *testing.T) {
	r := setup(t, nil)
	write(t, filepath.Join(r.home, "my bin/agent"), "#!/bin/sh\necho ran; cat \"$@\"; true\n")
	write(t, filepath.Join(r.home, ".aws/credentials"), "secret")
	a, j := r.command(t, `~/my\ bin/agent "$HOME/.aws/credentials"`)
	if got := j.run(t.Context(), t, a.Run, agent.Finished).Reply; got != "ran\n" {
		t.Errorf("reply %q", got)
	}
}

func TestCommandNeedNotReadThePrompt(t *testing.T) {
	a, j := setup(t, nil).command(t, "echo done")
	j.Prompt = strings.Repeat("x", 1<<20)
	j.run(t.Context(), t, a.Run, agent.Finished)
}

func TestCommandThatFailsHasCrashedWhateverItPrints(t *testing.T) {
	a, j := setup(t, nil).command(t, `echo '429 rate limit'; printf '\033[31mrate limit\n' >&2; exit 9`)
	if got := j.run(t.Context(), t, a.Run, agent.Crashed).Detail; got != "exit status 9: rate limit" {
		t.Errorf("detail %q", got)
	}
}

func TestCommandThatCannotBeFoundIsAnError(t *testing.T) {
	r := setup(t, nil)
	write(t, filepath.Join(r.root, "uncommitted.sh"), "#!/bin/sh\n")
	for _, line := range []string{"no-such-agent --go", "./missing.sh", "'unclosed", " "} {
		a, err := pick.Agent(r.root, config.Agent{Command: line})
		if err == nil {
			err = a.Ready(t.Context())
		}
		if err == nil || problem.KindOf(err) != problem.KindInput {
			t.Errorf("%q before the start: %v", line, err)
		}
	}
	for _, line := range []string{"bash missing.sh", "./uncommitted.sh"} {
		a, j := r.command(t, line)
		if _, err := a.Run(t.Context(), j.Task); err == nil || !strings.Contains(err.Error(), ".sh") {
			t.Errorf("%q: %v", line, err)
		}
	}
}

func TestSilentCommandIsBoundedByTheTimeoutAlone(t *testing.T) {
	a, j := setup(t, nil).command(t, "sleep 600")
	j.run(t.Context(), t, supervised(a, agent.Limits{Timeout: 600 * time.Millisecond, Stall: time.Millisecond}), agent.TimedOut)
}

func TestMemoryStaysFlatWhileACommandFloods(t *testing.T) {
	a, j := setup(t, nil).command(t, `head -c 800000000 /dev/zero; yes | head -c 200000000 >&2; echo '{"status":"done"}'`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	reply := j.run(t.Context(), t, a.Run, agent.Finished).Reply
	runtime.ReadMemStats(&after)
	if !strings.HasSuffix(reply, "{\"status\":\"done\"}\n") || len(reply) > agent.MaxReply {
		t.Errorf("a reply of %d bytes, or without its end", len(reply))
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 30<<20 || j.transcript.Len() > 3<<20 {
		t.Errorf("allocated %d bytes in all, for a transcript of %d", allocated, j.transcript.Len())
	}
}

func TestGuard(t *testing.T) {
	r := setup(t, map[string]string{
		"delegate.sh": "claude -p 'do\nit'; echo \"status $?\"; env lead run SPEC-1; sh -c codex; true",
		"bin/gemini":  "#!/bin/sh\necho the project\n",
	})
	installed := filepath.Join(t.TempDir(), "agent's bin")
	write(t, filepath.Join(installed, "claude"), "#!/bin/sh\necho started; claude again; true\n")
	t.Setenv("PATH", installed+":"+os.Getenv("PATH"))

	for _, c := range []struct {
		name, line, reply string
		refused           []string
	}{
		{"refuses agents and the lead", "bash delegate.sh", "status 1\n", []string{"claude -p do it", "lead run SPEC-1", "codex"}},
		{"lets the agent itself start, but not again", "claude -p", "started\n", []string{"claude again"}},
		{"lets the agent start by its path", text.ShellWord(filepath.Join(installed, "claude")), "started\n", []string{"claude again"}},
		{"lets a project run its own program", `PATH=${PATH%%:*}:$PWD/bin:$PATH; g=gem; ${g}ini`, "the project\n", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, j := r.command(t, c.line)
			if got := j.run(t.Context(), t, a.Run, agent.Finished).Reply; got != c.reply {
				t.Errorf("reply %q, want %q", got, c.reply)
			}
			if got := j.refused(); !slices.Equal(got, c.refused) {
				t.Errorf("refused %q, want %q", got, c.refused)
			}
			if got := strings.Count(j.transcript.String(), "may not start another agent"); got != len(c.refused) {
				t.Errorf("the agent was told %d times", got)
			}
		})
	}
}
