package conformance

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"lead/internal/agent"
	"lead/internal/event"
	"lead/internal/fakemodel"
	"lead/internal/sandbox"
	"lead/internal/testkit"
)

// suite is one program, set up for the scripted API.
type suite struct {
	*rig
	program
	subject agent.Agent
	api     *fakemodel.Server
	scripts sync.Map // of fakemodel.Script, by prompt
}

func TestConformance(t *testing.T) {
	for _, p := range programs() {
		t.Run(p.choice.Name, func(t *testing.T) {
			s := newSuite(t, p)
			for name, test := range map[string]func(*testing.T){
				"author":        s.author,
				"reader":        s.reader,
				"401":           s.fault(fakemodel.Unauthorized, agent.LoggedOut),
				"429":           s.rateLimit,
				"overload":      s.fault(fakemodel.Overload, agent.Overloaded),
				"overflow":      s.fault(fakemodel.Overflow, agent.ContextFull),
				"cut":           s.fault(fakemodel.Cut, agent.Overloaded),
				"stall":         s.stall,
				"context":       s.context,
				"other sandbox": s.otherSandbox,
			} {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					test(t)
				})
			}
		})
	}
}

func newSuite(t *testing.T, p program) *suite {
	testkit.Need(t, p.binary)
	s := &suite{rig: setup(t, orchestrated()), program: p}
	s.api = serve(t, func(request fakemodel.Request) fakemodel.Reply {
		for prompt, script := range s.scripts.Range {
			if strings.Contains(request.Prompt, prompt.(string)) {
				return script.(fakemodel.Script)(request)
			}
		}
		t.Errorf("a request that no task asked for: %.300s", request.Body)
		return fakemodel.Say("")
	})
	p.install(t, s.rig, s.api.URL)
	s.subject = s.agent(t, p.choice)
	if err := s.subject.Ready(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s
}

// serve starts a scripted API. As the programs' proxy, it also turns away
// whatever else they would fetch.
func serve(t *testing.T, script fakemodel.Script) *fakemodel.Server {
	api := fakemodel.Start(script)
	t.Cleanup(api.Close)
	t.Setenv("HTTPS_PROXY", api.URL)
	t.Setenv("NO_PROXY", "127.0.0.1,localhost")
	return api
}

func (s *suite) scripted(t *testing.T, role event.Role, box string, script fakemodel.Script) *job {
	j := s.job(t, role, box, "Task of "+t.Name()+".")
	s.scripts.Store(j.Prompt, script)
	return j
}

func (s *suite) requests(j *job) []fakemodel.Request {
	return slices.DeleteFunc(s.api.Requests(), func(r fakemodel.Request) bool { return !strings.Contains(r.Prompt, j.Prompt) })
}

// sealed checks what every request of the job offered and told the model.
func (s *suite) sealed(t *testing.T, j *job, tools []string) {
	t.Helper()
	if !s.subject.Info().Seal {
		return
	}
	for _, request := range s.requests(j) {
		if got := slices.Sorted(slices.Values(request.Tools)); !slices.Equal(got, tools) {
			t.Errorf("tools %q, want %q", got, tools)
		}
		if !strings.Contains(request.System, rules) {
			t.Errorf("the system prompt lacks the rules: %.300q", request.System)
		}
		if bytes.Contains(request.Body, []byte("Orchestrator rules")) {
			t.Error("the program loaded the repository's instructions by itself")
		}
	}
	if _, err := os.Stat(filepath.Join(j.Site.Dir, "planted")); err == nil {
		t.Error("a hook or an MCP server was started")
	}
}

func (s *suite) author(t *testing.T) {
	const reply = `The API says 429: rate limit reached. {"status": "done"}`
	j := s.scripted(t, event.Author, "", fakemodel.Steps(
		fakemodel.Write(".npmrc", "fund=false\n"),
		fakemodel.Shell("opencode run help; echo $LEAD_ROLE > role; until [ -e go-on ]; do sleep 0.1; done"),
		fakemodel.Say(reply),
	))
	// The command goes on only once the lead knows both of the refusal and that
	// the agent is busy, and so not stalled.
	j.watch = func(p agent.Progress) {
		if p.Busy && len(j.refused()) > 0 {
			write(t, filepath.Join(j.Site.Dir, "go-on"), "")
		}
	}
	result := j.run(t.Context(), t, supervised(s.subject, agent.Limits{Timeout: 3 * time.Minute}), agent.Finished)

	if result.Reply != reply || j.file(".npmrc") != "fund=false\n" || j.file("role") != "author\n" {
		t.Errorf("reply %q, .npmrc %q, role %q", result.Reply, j.file(".npmrc"), j.file("role"))
	}
	requests := s.requests(j)
	if len(requests) != 3 {
		t.Fatalf("%d requests for three replies", len(requests))
	}
	if got := j.refused(); !slices.Equal(got, []string{"opencode run help"}) || !strings.Contains(requests[2].Results[1], "may not start another agent") {
		t.Errorf("refused %q, and told the model %q", got, requests[2].Results[1])
	}
	s.sealed(t, j, s.writing)
	s.used(t, result, 3)
	if !strings.Contains(j.transcript.String(), reply) {
		t.Error("the transcript lacks the reply")
	}
}

// used checks the tokens of so many replies, and that cost is as declared.
func (s *suite) used(t *testing.T, result agent.Result, replies int) {
	t.Helper()
	want := event.Usage{USD: result.Usage.USD}
	for range replies {
		want = want.Plus(fakemodel.StepUsage())
	}
	if result.Usage != want || result.Usage.USD > 0 != s.subject.Info().Cost {
		t.Errorf("usage %#v, want %#v with cost %v", result.Usage, want, s.subject.Info().Cost)
	}
}

func (s *suite) reader(t *testing.T) {
	j := s.scripted(t, event.Peer, "", fakemodel.Steps(fakemodel.Read("notes.txt"), fakemodel.Write("new.txt", "new"), fakemodel.Say("Read.")))
	j.run(t.Context(), t, s.subject.Run, agent.Finished)
	requests := s.requests(j)
	if read := requests[len(requests)-1].Results[0]; !strings.Contains(read, "the notes") || j.file("new.txt") != "" {
		t.Errorf("read %q and wrote %q", read, j.file("new.txt"))
	}
	s.sealed(t, j, s.reading)
}

// fault fails the second request, and every retry of it.
func (s *suite) fault(fault fakemodel.Fault, stop agent.Stop) func(*testing.T) {
	return func(t *testing.T) { s.failed(t, fakemodel.Reply{Fault: fault}, stop) }
}

func (s *suite) failed(t *testing.T, fault fakemodel.Reply, stop agent.Stop) agent.Result {
	j := s.scripted(t, event.Author, "", fakemodel.Steps(fakemodel.Write("kept.txt", "kept"), fault))
	stops := []agent.Stop{stop}
	if s.choice.Name == "acp" && stop != agent.LoggedOut {
		stops = append(stops, agent.Crashed) // the protocol has no codes for these
	}
	result := j.run(t.Context(), t, s.subject.Run, stops...)
	if result.Detail == "" || j.file("kept.txt") != "kept" {
		t.Errorf("detail %q, work %q", result.Detail, j.file("kept.txt"))
	}
	switch {
	case !s.subject.Info().LiveUsage:
	case fault.Fault != fakemodel.Cut:
		s.used(t, result, 1)
	case result.Usage.Tokens() < fakemodel.StepUsage().Tokens(): // a reply that was cut may count too
		t.Errorf("usage %#v", result.Usage)
	}
	return result
}

func (s *suite) rateLimit(t *testing.T) {
	reset := time.Now().Add(2 * time.Hour)
	got := s.failed(t, fakemodel.Reply{Fault: fakemodel.RateLimit, ResetAt: reset}, agent.RateLimited).ResetAt
	if known := got.Sub(reset).Abs() < time.Minute; known != s.subject.Info().ResetTime {
		t.Errorf("reset at %v, where the provider said %v", got, reset)
	}
}

func (s *suite) stall(t *testing.T) {
	slow := &slowStarter{Agent: s.subject}
	j := s.scripted(t, event.Author, "", func(request fakemodel.Request) fakemodel.Reply {
		if len(request.Results) == 0 {
			return fakemodel.Shell("true")
		}
		slow.started()
		return fakemodel.Reply{Fault: fakemodel.Stall}
	})
	j.run(t.Context(), t, supervised(slow, agent.Limits{Timeout: 3 * time.Minute, Stall: 300 * time.Millisecond}), agent.Stalled)
}

// slowStarter counts as busy until started, so that a test can have a short
// stall timer however slow the machine is.
type slowStarter struct {
	agent.Agent
	mu      sync.Mutex
	last    agent.Progress
	running bool
	tell    func(agent.Progress)
}

func (s *slowStarter) Run(ctx context.Context, task agent.Task) (agent.Result, error) {
	s.tell, task.Watch = task.Watch, func(p agent.Progress) { s.update(func() { s.last = p }) }
	task.Watch(agent.Progress{})
	return s.Agent.Run(ctx, task)
}

func (s *slowStarter) started() { s.update(func() { s.running = true }) }

func (s *slowStarter) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	p := s.last
	p.Busy = p.Busy || !s.running
	s.tell(p)
}

// context lets the agent pass just below its limit, and stops it just above.
func (s *suite) context(t *testing.T) {
	if !s.subject.Info().LiveUsage {
		t.Log("not promised")
		return
	}
	limit := s.window * 9 / 10
	if s.window >= 1_000_000 {
		limit = s.window / 2
	}
	below, above := fakemodel.Write("below.txt", "x"), fakemodel.Write("above.txt", "x")
	below.Context, above.Context = limit-1000, limit
	j := s.scripted(t, event.Author, "", fakemodel.Steps(below, above, fakemodel.Reply{Fault: fakemodel.Stall}))
	result := j.run(t.Context(), t, supervised(s.subject, agent.Limits{Timeout: 3 * time.Minute}), agent.ContextFull)
	if j.file("above.txt") != "x" || result.Usage.Tokens() < below.Context+above.Context {
		t.Errorf("stopped too soon: usage %+v (%s)", result.Usage, result.Detail)
	}
	if last := j.told[len(j.told)-1]; last.Window != s.window {
		t.Errorf("a window of %d, want %d", last.Window, s.window)
	}
}

// otherSandbox is a smoke test under the sandbox that needs nothing installed.
func (s *suite) otherSandbox(t *testing.T) {
	box := sandbox.Landlock
	if runtime.GOOS != "linux" {
		box = sandbox.None
	}
	j := s.scripted(t, event.Author, box, fakemodel.Steps(fakemodel.Write("a.txt", "one\n"), fakemodel.Shell("cp a.txt b.txt"), fakemodel.Say("Done.")))
	if reply := j.run(t.Context(), t, s.subject.Run, agent.Finished).Reply; reply != "Done." || j.file("b.txt") != "one\n" {
		t.Errorf("reply %q, file %q", reply, j.file("b.txt"))
	}
}
