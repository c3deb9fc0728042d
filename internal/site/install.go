package site

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lead/internal/sandbox"
	"lead/internal/site/deps"
	"lead/internal/text"
	"lead/internal/wait"
)

const installTimeout = 30 * time.Minute

// installed is a step that has run in a worktree.
type installed struct {
	Key string `json:"key"`
	// Machine is what else the result rests on.
	Machine string    `json:"machine"`
	Seal    deps.Seal `json:"seal"`
	// RanOn is set when the step ran on a commit that is not the user's own, and
	// so may have run an author's code. It then had a private download cache.
	RanOn string `json:"ran_on,omitempty"`
}

// listing is the files of a commit, sorted, from the top of the tree.
type listing struct {
	commit string
	files  []string
}

// installer brings the dependencies of one site in line with its lock files.
//
// An install can run the project's code, which can write anything into the
// installed files and the download cache. So a check installs on the user's own
// commit wherever that has the same lock files. An install on an author's commit
// gets a copy of the cache, and serves only that commit and its descendants.
type installer struct {
	*Site
	project  deps.Project
	included []string
	done     []installed
}

// install keeps what an earlier holder installed, if the lock files are the same
// and nobody touched it, and runs the other steps.
func (s *Site) install(ctx context.Context, project deps.Project, included []string) error {
	s.steps = project.Plan(s.sites.cfg.Setup)
	s.steps = slices.DeleteFunc(s.steps, func(step deps.Step) bool {
		if !step.Side {
			return false
		}
		_, failed := s.sites.failedSideSteps.Load(project.Key(step))
		return failed
	})
	in := &installer{Site: s, project: project, included: included}
	defer func() {
		s.findVenvs()
		s.privateDownloads = slices.ContainsFunc(in.done, func(i installed) bool { return i.RanOn != "" })
	}()
	pending, err := in.reuse(ctx)
	if err != nil || s.use == Read || len(pending) == 0 {
		return err
	}
	var ranOn string
	if s.use == Check && slices.ContainsFunc(pending, deps.Step.RunsCode) {
		// Without a common ancestor, no commit is the user's own.
		if base, _ := s.sites.repo.History.MergeBase(ctx, "HEAD", s.Tree.Commit()); base != s.Tree.Commit() {
			if pending, err = in.installOnBase(ctx, base, pending); err != nil {
				return err
			}
			ranOn = s.Tree.Commit()
		}
	}
	if ranOn != "" && slices.ContainsFunc(pending, deps.Step.RunsCode) {
		if err := s.copyDownloads(); err != nil {
			return err
		}
	}

	var firstFailure error
	for _, step := range pending {
		failure, err := in.run(ctx, step, ranOn)
		if err != nil {
			return err
		}
		if firstFailure == nil && !step.Optional {
			firstFailure = failure
		}
	}
	return firstFailure
}

// reuse fills done from the worktree's last holder, and returns the steps that remain.
func (in *installer) reuse(ctx context.Context) (pending []deps.Step, err error) {
	before := in.loadInstalled()
	found := make([]*installed, len(in.steps))
	stale := false
	for i, step := range in.steps {
		key, machine := in.project.Key(step), in.machineFor(step)
		at := slices.IndexFunc(before, func(i installed) bool { return i.Key == key && i.Machine == machine })
		if at >= 0 && in.inherits(ctx, before[at].RanOn) && !slices.ContainsFunc(before[at].Seal.Paths, in.project.Tracks) && before[at].Seal.Restore(in.Tree.Top) {
			found[i] = &before[at]
		} else {
			stale = stale || step.RunsCode()
		}
	}
	for i, step := range in.steps {
		// The private download cache is made anew for a step that runs, and those that used it go with it.
		if found[i] == nil || stale && found[i].RanOn != "" {
			pending = append(pending, step)
		} else {
			in.done = append(in.done, *found[i])
		}
	}
	if len(in.done) != len(before) || len(sealedPaths(in.done)) != len(in.Tree.Kept()) {
		err = in.keepOnly(ctx, in.done)
	}
	return pending, err
}

// inherits reports whether the site's commit may use what was installed on
// another: one in its history, or one with the files of such a commit, as an
// attempt has once it is folded. A rejected attempt is neither.
func (in *installer) inherits(ctx context.Context, ranOn string) bool {
	if ranOn == "" || ranOn == in.Tree.Commit() {
		return true
	}
	held, err := in.sites.repo.History.HoldsFilesOf(ctx, in.Tree.Commit(), ranOn)
	return held && err == nil
}

// installOnBase runs, with the tree at base, the steps whose inputs are the same
// there. It returns the others, and those that failed.
func (in *installer) installOnBase(ctx context.Context, base string, steps []deps.Step) (rest []deps.Step, err error) {
	if base == "" {
		return steps, nil
	}
	commit, files := in.Tree.Commit(), in.project.Files
	keys := make([]string, len(steps))
	for i, step := range steps {
		keys[i] = in.project.Key(step)
	}
	if in.project.Files, err = in.sites.filesOf(ctx, base); err != nil {
		return nil, err
	}
	if err := in.Tree.Reset(ctx, base); err != nil {
		return nil, err
	}
	atCommit := deps.Project{Files: files}
	for i, step := range steps {
		count := len(in.done)
		// A setup line may need what the steps before it download.
		if (len(rest) == 0 || step.Tool != deps.Setup) && in.project.Key(step) == keys[i] {
			if _, err := in.run(ctx, step, ""); err != nil {
				return nil, err
			}
		}
		if _, skipped := in.sites.failedSideSteps.Load(keys[i]); skipped {
			continue
		}
		if len(in.done) == count || slices.ContainsFunc(in.done[count].Seal.Paths, atCommit.Tracks) {
			in.done, rest = in.done[:count], append(rest, step)
		}
	}
	in.project.Files = files
	if err := in.keepOnly(ctx, in.done); err != nil {
		return nil, err
	}
	return rest, in.Tree.Reset(ctx, commit)
}

// run runs one step and adds it to done. failure is a *SetupError.
func (in *installer) run(ctx context.Context, step deps.Step, ranOn string) (failure, err error) {
	if !step.RunsCode() {
		ranOn = ""
	}
	result := installed{Key: in.project.Key(step), RanOn: ranOn}
	if err := in.copyIn(in.included); err != nil {
		return nil, err
	}
	in.privateDownloads = ranOn != ""
	made, err := in.madeBy(ctx, func() error { return in.runStep(ctx, step) })
	if _, failed := errors.AsType[*SetupError](err); failed {
		if step.Side && ranOn == "" && in.use == Check {
			// It fails on the user's own commit, so no author is to blame.
			in.sites.failedSideSteps.Store(result.Key, in.describe(step))
			err = nil
		}
		return err, in.keepOnly(ctx, in.done)
	} else if err != nil {
		return nil, err
	}
	var kept []string
	for _, name := range made {
		if step.Keeps(name) {
			kept = append(kept, in.sites.fromTop(name))
		}
	}
	result.Machine = in.machineFor(step)
	if result.Seal, err = deps.NewSeal(in.Tree.Top, kept); err != nil {
		return nil, err
	}
	in.done = append(in.done, result)
	// This also undoes whatever else the step did to the tree.
	return nil, in.keepOnly(ctx, in.done)
}

// machineFor changes when the cache that a step filled is deleted, or the
// interpreter that it installed for is replaced.
func (s *Site) machineFor(step deps.Step) string {
	host := s.sites.host()
	paths := []string{host.tools, filepath.Dir(host.downloads)}
	if step.Tool == deps.Go {
		paths = append(paths, filepath.Join(host.goEnv.modules, "cache"))
	}
	for _, interpreter := range step.Interpreters() {
		path, _ := exec.LookPath(interpreter)
		paths = append(paths, path)
	}
	var stamps string
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamps += fmt.Sprintln(info.ModTime().UnixNano())
		}
	}
	return stamps
}

func (s *Site) runStep(ctx context.Context, step deps.Step) error {
	// With folders of its own, a package's scripts leave nothing for what runs next.
	isolated, remove, err := s.withOwnFolders(filepath.Join(s.Tree.Top, step.Dir))
	if err != nil {
		return err
	}
	defer remove()
	output := text.NewTail(keptOutput)
	command := isolated.confined(Command{
		Args:   []string{"bash", "-e", "-c", step.Line},
		Env:    []string{"CI=true", "COREPACK_ENABLE_DOWNLOAD_PROMPT=0", "UV_COMPILE_BYTECODE=1"},
		Online: true, Stdout: output, Stderr: output,
	}, s.installCaches())
	if step.Tool == deps.Go {
		if err := isolated.downloadAsUser(&command); err != nil {
			return err
		}
	}

	defer wait.Announce(ctx, wait.Install, "installing dependencies: "+s.describe(step))()
	limited, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	exit, err := s.sites.box.Run(limited, command)
	switch {
	case err != nil && (ctx.Err() != nil || limited.Err() == nil):
		return err
	case err != nil:
		return isolated.installFailure(step, fmt.Sprintf("did not end within %v", installTimeout), output)
	case exit != 0:
		return isolated.installFailure(step, fmt.Sprintf("ended with status %d", exit), output)
	}
	return nil
}

// downloadAsUser lets "go mod download" fill the user's own module cache with their
// credentials. That is safe because it runs none of the project's code, and it
// makes private modules work with no settings.
func (s *Site) downloadAsUser(command *sandbox.Command) error {
	goEnv := s.sites.host().goEnv
	command.Env = append(os.Environ(), "TMPDIR="+s.Temp, "PWD="+command.Dir, "GOCACHE="+s.Temp, "GOWORK=off", "GIT_TERMINAL_PROMPT=0")
	command.Policy.Hide, command.Policy.Discard = nil, nil
	command.Policy.Write = []string{s.Tree.Top, s.Temp, goEnv.modules, goEnv.sumdb}
	return errors.Join(os.MkdirAll(goEnv.modules, 0o777), os.MkdirAll(goEnv.sumdb, 0o777))
}

// keepOnly resets the tree to its commit and the paths of these steps.
func (s *Site) keepOnly(ctx context.Context, steps []installed) error {
	kept := sealedPaths(steps)
	for i, name := range kept {
		kept[i] = s.sites.fromRoot(name)
	}
	data, err := json.Marshal(steps)
	if err != nil {
		return err
	}
	if err := errors.Join(s.Tree.Keep(kept...), s.Tree.Reset(ctx, s.Tree.Commit())); err != nil {
		return err
	}
	return os.WriteFile(s.installedFile(), data, 0o600)
}

func sealedPaths(steps []installed) (paths []string) {
	for _, step := range steps {
		paths = append(paths, step.Seal.Paths...)
	}
	return paths
}

func (s *Site) installedFile() string { return filepath.Join(s.Tree.Private, "installed.json") }

// loadInstalled takes a list that a crash cut short for an empty one.
func (s *Site) loadInstalled() (steps []installed) {
	if data, err := os.ReadFile(s.installedFile()); err != nil || json.Unmarshal(data, &steps) != nil {
		return nil
	}
	return steps
}

// findVenvs notes the installed Python environments, the one nearest to the root first.
func (s *Site) findVenvs() {
	for _, name := range s.Tree.Kept() {
		if path := filepath.Join(s.Dir, name); exists(filepath.Join(path, "pyvenv.cfg")) {
			s.venvs = append(s.venvs, path)
		}
	}
	slices.SortStableFunc(s.venvs, func(a, b string) int { return len(a) - len(b) })
}

// filesOf remembers the last commit, since several sites are opened on each.
func (s *Sites) filesOf(ctx context.Context, commit string) ([]string, error) {
	s.mu.Lock()
	last := s.listed
	s.mu.Unlock()
	if last.commit == commit {
		return last.files, nil
	}
	files, err := s.repo.Files.ListFiles(ctx, commit)
	if err != nil {
		return nil, err
	}
	if s.repo.Root != s.repo.Top {
		for i, name := range files {
			files[i] = s.fromTop(name)
		}
	}
	slices.Sort(files)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listed = listing{commit, files}
	return files, nil
}

func (s *Site) describe(step deps.Step) string {
	line, _, _ := strings.Cut(step.Line, " &&\n")
	return fmt.Sprintf("`%s` in %s/", text.Line(string(s.sites.Redact([]byte(line))), 200), s.sites.fromRoot(step.Dir))
}
