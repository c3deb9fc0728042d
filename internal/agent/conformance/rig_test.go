package conformance

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"lead/internal/agent"
	"lead/internal/agent/pick"
	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/sandbox"
	"lead/internal/site"
	"lead/internal/testkit"
	"lead/internal/worktree"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	// No login or setting of whoever runs the tests may reach a real program.
	kept := agent.Inherit("PATH", "TMPDIR", "LEAD_TEST_STRICT")
	os.Clearenv()
	testkit.Export(kept.List()...)
	os.Exit(m.Run())
}

// rig is a user with an empty home folder and a repository.
type rig struct {
	home, root string
	repo       *git.Repo
	head       string
}

func setup(t *testing.T, files map[string]string) *rig {
	t.Helper()
	r := &rig{home: t.TempDir(), root: t.TempDir()}
	t.Setenv("HOME", r.home)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for name, content := range files {
		write(t, filepath.Join(r.root, name), content)
	}
	gitCommand := exec.Command("bash", "-c", "git init -q -b main && git add -A && git commit -q --allow-empty -m Start")
	gitCommand.Dir = r.root
	if out, err := gitCommand.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	r.repo = must(git.Open(t.Context(), r.root))(t)
	r.head = must(r.repo.Refs.Head(t.Context()))(t)
	return r
}

func (r *rig) agent(t *testing.T, choice config.Agent) agent.Agent {
	t.Helper()
	return must(pick.Agent(r.root, choice))(t)
}

// job is a task in a site of its own, and all that was told of it.
type job struct {
	agent.Task
	told       []agent.Progress
	transcript bytes.Buffer
	// watch, if set, is called after each addition to told.
	watch func(agent.Progress)
}

// The rules hold what OpenCode would fill in, were they part of its config.
const rules = "Standing rules: keep {env:HOME} as it is."

// job opens a site in the named sandbox, or in the best.
func (r *rig) job(t *testing.T, role event.Role, box, prompt string) *job {
	t.Helper()
	chosen, err := sandbox.Choose(t.Context(), box)
	if err != nil {
		testkit.Lack(t, err.Error())
	}
	sites := site.New(worktree.NewPool(r.repo), config.Default(), chosen)
	use := site.Read
	if role.Writes() {
		use = site.Write
	}
	s := must(sites.Open(t.Context(), site.Request{Use: use, Commit: r.head}))(t)
	j := &job{}
	j.Task = agent.Task{Role: role, Site: s, Rules: rules, Prompt: prompt, Env: []string{"LEAD_ROLE=" + string(role)}, Transcript: &j.transcript}
	j.Watch = func(p agent.Progress) {
		if j.told = append(j.told, p); j.watch != nil {
			j.watch(p)
		}
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("transcript:\n%.6000s", &j.transcript)
		}
		_, _ = s.Close(), sites.Close()
	})
	return j
}

// run runs the job and requires it to end in one of the stops.
func (j *job) run(ctx context.Context, t *testing.T, run func(context.Context, agent.Task) (agent.Result, error), stops ...agent.Stop) agent.Result {
	t.Helper()
	result := must(run(ctx, j.Task))(t)
	if !slices.Contains(stops, result.Stop) {
		t.Fatalf("stopped as %q (%s), want %q", result.Stop, result.Detail, stops)
	}
	return result
}

// supervised runs an agent under a supervisor that never waits for a provider.
func supervised(a agent.Agent, limits agent.Limits) func(context.Context, agent.Task) (agent.Result, error) {
	return func(ctx context.Context, task agent.Task) (agent.Result, error) {
		return agent.NewSupervisor(limits).Run(ctx, a, task)
	}
}

func (j *job) refused() []string {
	var lines []string
	for _, p := range j.told {
		if p.Refused != "" {
			lines = append(lines, p.Refused)
		}
	}
	return lines
}

// file returns a file of the job's worktree, or nothing if it is absent.
func (j *job) file(name string) string {
	data, _ := os.ReadFile(filepath.Join(j.Site.Dir, name))
	return string(data)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}
