package verify

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/sandbox"
	"lead/internal/text"
)

const (
	// resultLife bounds the harm from what no key can hold, such as a server that the tests call.
	resultLife = 12 * time.Hour
	// maxResult keeps the folder small. Larger results are simply run again.
	maxResult = 4 << 20
)

// results keeps executions for later processes, in a folder that no agent or check can reach.
type results struct {
	dir string
	// afresh keeps results from being read. They are still written.
	afresh bool

	mu sync.Mutex
	// machine is a digest of all that a result depends on beside its commands and files.
	machine string
}

// KeepResults lets v share the results of checks with earlier and later
// processes, provided that the sandbox keeps checks from forging them.
func (v *Verifier) KeepResults() *Verifier {
	if v.sites.Guarantees().Files {
		v.results = &results{dir: filepath.Join(v.repo.StateDir, "results")}
	}
	return v
}

// Afresh makes v run every check itself. Call it before any check.
func (v *Verifier) Afresh() {
	if v.results != nil {
		v.results.afresh = true
	}
}

// storedExecution is what a later process gets of an execution.
type storedExecution struct {
	Seen                   [][]check.Observation
	Sought                 string
	Reports                []testrun.Report
	Started                time.Time
	Took                   time.Duration
	Output                 []byte
	Hint                   string
	Rewritten, Substituted []string
	Unopened               []string
	WithoutPort            bool
}

// resultFile returns where a job's result is kept, or "" if it is not worth
// keeping or may depend on more than the key says.
func (v *verification) resultFile(ctx context.Context, j job, key runKey) string {
	commands := commandsOf(j.scripts)
	if v.results == nil || j.heldOut || OnlyInspects(j.scripts) ||
		slices.ContainsFunc(commands, func(c check.Command) bool { return c.ReadsHistory() || v.readsSpec(c) }) {
		return ""
	}
	machine := v.describeMachine(ctx)
	if machine == "" {
		return ""
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %#v\n", machine, key)
	for _, script := range j.scripts {
		for _, program := range script.Programs() {
			fmt.Fprintln(hash, stampOfProgram(program))
		}
	}
	return filepath.Join(v.results.dir, fmt.Sprintf("%x.json", hash.Sum(nil)))
}

// readsSpec reports whether a command names the SPEC, which is laid over every commit as it now reads.
func (v *verification) readsSpec(c check.Command) bool {
	return v.Spec != nil && strings.Contains(c.Text, filepath.Base(v.Spec.Path))
}

// load returns the result of an earlier process, or nil. A failure is trusted
// only of an earlier commit, and a failed test only if it failed twice: what
// fails the work is always seen afresh, since the user may have mended the machine.
func (v *verification) load(ctx context.Context, j job, key runKey) *execution {
	e := v.read(v.resultFile(ctx, j, key))
	if e == nil || e.judge(j.scripts).verdict == check.Pass {
		return e
	}
	if j.commit == v.Commit && !v.warming {
		return nil
	}
	if key.again = true; e.tests().Counts().Failed > 0 {
		if second := v.read(v.resultFile(ctx, j, key)); second == nil || second.tests().Counts() != e.tests().Counts() {
			return nil
		}
	}
	return e
}

func (v *verification) read(file string) *execution {
	if file == "" || v.results.afresh {
		return nil
	}
	var s storedExecution
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &s) != nil || time.Since(s.Started) > resultLife {
		return nil
	}
	return &execution{
		seen: s.Seen, sought: s.Sought, reports: s.Reports, started: s.Started, took: s.Took, output: s.Output, hint: s.Hint,
		rewritten: s.Rewritten, substituted: s.Substituted, unopened: s.Unopened, withoutPort: s.WithoutPort,
		reused: fmt.Sprintf("The result was reused: the same commands ran on the same files at %s.\n", s.Started.UTC().Format(time.RFC3339)),
	}
}

// keep stores a result in place of any earlier one. Failing to costs only another run.
func (v *verification) keep(ctx context.Context, j job, key runKey, e *execution) {
	file := v.resultFile(ctx, j, key)
	if file == "" {
		return
	}
	data, err := json.Marshal(storedExecution{e.seen, e.sought, e.reports, e.started, e.took, e.output, e.hint, e.rewritten, e.substituted, e.unopened, e.withoutPort})
	holdsSecret := slices.ContainsFunc(slices.Concat(e.seen...), func(o check.Observation) bool {
		return string(v.sites.Redact([]byte(o.Stdout+o.Stderr))) != o.Stdout+o.Stderr
	})
	if err != nil || e.cutShort != "" || len(e.artifacts) > 0 || len(data) > maxResult || holdsSecret {
		_ = os.Remove(file)
	} else if os.MkdirAll(v.results.dir, 0o700) == nil {
		_ = renameio.WriteFile(file, data, 0o600)
	}
}

// describeMachine returns a digest of the lead itself, the environment, the
// toolchains and the project's settings, or "" if they cannot be read.
func (v *verification) describeMachine(ctx context.Context) string {
	v.results.mu.Lock()
	defer v.results.mu.Unlock()
	if v.results.machine != "" {
		return v.results.machine
	}
	settings, err := v.sites.Fingerprint(ctx)
	if err != nil {
		return ""
	}
	self, _ := os.Executable() // Without a name it has an empty stamp, as a missing program has.
	env := slices.DeleteFunc(os.Environ(), ofSession().MatchString)
	slices.Sort(env)
	parts := []string{settings, stampOfProgram(self), v.repo.Root, strings.Join(env, "\n")}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		parts = append(parts, stampOf(folder)) // It changes when a program is installed there.
	}
	parts = append(parts, toolchainVersions(ctx, v.repo.Root)...)
	if ctx.Err() != nil {
		return ""
	}
	v.results.machine = fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
	v.results.dropExpired()
	return v.results.machine
}

// ofSession matches the variables that differ from one terminal, folder or caller to the next.
var ofSession = text.Pattern(`^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|WINDOWID|(TERM|ITERM|TMUX|SSH|XDG_SESSION|VSCODE)\w*)=`)

// toolchainVersions asks each toolchain that the project uses, since a version
// manager's shim stays the same when the version behind it changes.
func toolchainVersions(ctx context.Context, root string) []string {
	toolchains := []struct{ manifests, command string }{
		{"go.mod", "go version"}, {"package.json", "node --version"}, {"Cargo.toml", "rustc --version"},
		{"pyproject.toml setup.py requirements.txt", "python3 --version"}, {"pom.xml build.gradle build.gradle.kts", "java -fullversion"},
	}
	versions := make([]string, len(toolchains))
	var asked sync.WaitGroup
	for i, t := range toolchains {
		if slices.ContainsFunc(strings.Fields(t.manifests), func(name string) bool { return stampOf(filepath.Join(root, name)) != "" }) {
			asked.Go(func() {
				words := strings.Fields(t.command)
				cmd := sandbox.Trusted(ctx, words[0], words[1:]...)
				cmd.Dir = "/" // No file of the project may choose what runs outside the sandbox.
				output, _ := cmd.CombinedOutput()
				versions[i] = string(output)
			})
		}
	}
	asked.Wait()
	return versions
}

func stampOfProgram(name string) string {
	file, _ := exec.LookPath(name) // One that is missing has no stamp.
	return stampOf(file)
}

// stampOf returns a file's size and time, or "" if there is none.
func stampOf(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return ""
	}
	return fmt.Sprint(file, " ", info.Size(), info.ModTime().UnixNano())
}

func (r *results) dropExpired() {
	entries, _ := os.ReadDir(r.dir) // There may be no folder yet.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > resultLife {
			_ = os.Remove(filepath.Join(r.dir, entry.Name()))
		}
	}
}
