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
	"time"

	"lead/internal/sandbox"
	"lead/internal/site/deps"
	"lead/internal/text"
	"lead/internal/workspace"
)

const installTimeout = 30 * time.Minute

// installed is a step that has run in a worktree.
type installed struct {
	Key string `json:"key"`
	// Machine is what else the result rests on.
	Machine string    `json:"machine"`
	Seal    deps.Seal `json:"seal"`
}

// listing is the files of a commit, sorted, from the top of the tree.
type listing struct {
	commit string
	files  []string
}

// install brings the tree's dependencies in line with its lock files. Those of
// an earlier holder stay if the lock files are the same and nobody touched them.
func (s *Site) install(ctx context.Context, included []string) error {
	root, err := os.OpenRoot(s.Tree.Top)
	if err != nil {
		return err
	}
	defer root.Close()
	files, err := s.sites.filesOf(ctx, s.Tree.Commit())
	if err != nil {
		return err
	}
	project := deps.Project{FS: root.FS(), Files: files, Root: s.sites.fromTop(".")}
	s.steps = project.Plan(s.sites.cfg.Setup)
	defer s.findVenvs()

	before := s.loadInstalled()
	var done []installed
	var pending []deps.Step
	for _, step := range s.steps {
		key, machine := project.Key(step), s.machineFor(step)
		at := slices.IndexFunc(before, func(i installed) bool { return i.Key == key && i.Machine == machine })
		if at >= 0 && !slices.ContainsFunc(before[at].Seal.Paths, project.Tracks) && before[at].Seal.Restore(s.Tree.Top) {
			done = append(done, before[at])
		} else {
			pending = append(pending, step)
		}
	}
	if len(done) != len(before) || len(sealedPaths(done)) != len(s.Tree.Kept()) {
		if err := s.keepOnly(ctx, done); err != nil {
			return err
		}
	}
	if s.use == Read {
		return nil
	}

	var firstFailure error
	for _, step := range pending {
		result, err := s.installStep(ctx, project, step, included)
		if _, failed := errors.AsType[*SetupError](err); err != nil && !failed {
			return err
		}
		if err == nil {
			done = append(done, result)
		} else if firstFailure == nil && !step.Optional {
			firstFailure = err
		}
		// This also undoes whatever else the step did to the tree.
		if err := s.keepOnly(ctx, done); err != nil {
			return err
		}
	}
	return firstFailure
}

func (s *Site) installStep(ctx context.Context, project deps.Project, step deps.Step, included []string) (installed, error) {
	result := installed{Key: project.Key(step)}
	if err := s.copyIn(included); err != nil {
		return result, err
	}
	made, err := s.madeBy(ctx, func() error { return s.runStep(ctx, step) })
	if err != nil {
		return result, err
	}
	var kept []string
	for _, name := range made {
		if step.Keeps(name) {
			kept = append(kept, s.sites.fromTop(name))
		}
	}
	result.Machine = s.machineFor(step)
	result.Seal, err = deps.NewSeal(s.Tree.Top, kept)
	return result, err
}

// machineFor changes when the cache that a step filled is deleted, or the
// interpreter that it installed for is replaced.
func (s *Site) machineFor(step deps.Step) string {
	host := s.sites.host()
	paths := []string{host.tools}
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
	apart := *s
	apart.Dir = filepath.Join(s.Tree.Top, step.Dir)
	scratch := filepath.Join(s.lease.dir, "install")
	defer func() { _ = workspace.RemoveAll(scratch) }()
	if err := apart.makeFolders(scratch); err != nil {
		return err
	}
	output := text.NewTail(keptOutput)
	command := apart.confined(Command{
		Args:   []string{"bash", "-e", "-c", step.Line},
		Env:    []string{"CI=true", "COREPACK_ENABLE_DOWNLOAD_PROMPT=0", "UV_COMPILE_BYTECODE=1"},
		Online: true, Stdout: output, Stderr: output,
	}, s.installCaches())
	if step.Tool == deps.Go {
		if err := apart.downloadAsUser(&command); err != nil {
			return err
		}
	}

	defer s.announce(ctx, step)()
	limited, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	exit, err := s.sites.box.Run(limited, command)
	switch {
	case err != nil && (ctx.Err() != nil || limited.Err() == nil):
		return err
	case err != nil:
		return apart.installFailure(step, fmt.Sprintf("did not end within %v", installTimeout), output)
	case exit != 0:
		return apart.installFailure(step, fmt.Sprintf("ended with status %d", exit), output)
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
	files, err := s.repo.ListFiles(ctx, commit)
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
