package site

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"lead/internal/git"
	"lead/internal/sandbox"
	"lead/internal/site/deps"
	"lead/internal/text"
	"lead/internal/wait"
)

const installTimeout = 30 * time.Minute

// installed is a stored install of which a worktree has a copy.
type installed struct {
	ID   string    `json:"id"`
	Seal deps.Seal `json:"seal"`
}

// listing is the files of a commit, sorted, from the top of the tree.
type listing struct {
	commit string
	files  []string
}

// installer brings the dependencies of one site in line with its lock files.
//
// A step runs once for a repository, and other worktrees get a copy of what it left.
// It can run the project's code, which can write anything into the installed files
// and the download cache. So it runs on the user's own commit wherever that has the
// same lock files. An install on an author's commit gets a copy of the cache, and
// serves only that commit and its descendants.
type installer struct {
	*Site
	project  deps.Project
	included []string
	done     []installed
}

// install keeps what an earlier holder had, if the lock files are the same and
// nobody touched it, and provides for the other steps.
func (s *Site) install(ctx context.Context, project deps.Project, included []string) error {
	s.steps = slices.DeleteFunc(project.Plan(s.sites.cfg.Setup), func(step deps.Step) bool {
		return step.Dispensable && s.goesWithout(project.Key(step))
	})
	in := &installer{Site: s, project: project, included: included}
	defer s.findVenvs()
	pending, err := in.reuse(ctx)
	if err != nil || s.use == Read || len(pending) == 0 {
		return err
	}
	// Without a common ancestor, no commit is the user's own.
	base, _ := s.sites.repo.History.MergeBase(ctx, "HEAD", s.Tree.Commit())
	// What every commit will trust is installed while the tree holds nothing that an author's commit installed.
	var rest []deps.Step
	var firstFailure error
	note := func(step deps.Step, err error) error {
		if _, failed := errors.AsType[*SetupError](err); !failed {
			return err
		}
		if firstFailure == nil && !step.Optional {
			firstFailure = err
		}
		return nil
	}
	for _, step := range pending {
		err := errNotOnBase
		// A setup line may need what the steps before it download.
		if len(rest) == 0 || step.Tool != deps.Setup {
			err = in.provide(ctx, step, base)
		}
		if errors.Is(err, errNotOnBase) {
			rest = append(rest, step)
		} else if err := note(step, err); err != nil {
			return err
		}
	}
	for _, step := range rest {
		if err := note(step, in.provide(ctx, step, "")); err != nil {
			return err
		}
	}
	return firstFailure
}

// errNotOnBase means that a step has to be installed on the author's commit.
var errNotOnBase = errors.New("the user's own commit cannot provide the install")

// goesWithout reports whether a step has failed on the user's own commit, or on this one.
func (s *Site) goesWithout(key string) bool {
	_, always := s.sites.failedSteps.Load(key)
	_, here := s.sites.failedSteps.Load(key + s.Tree.Commit())
	return always || here
}

// reuse fills done from the worktree's last holder, and returns the steps that remain.
func (in *installer) reuse(ctx context.Context) (pending []deps.Step, err error) {
	before := in.loadInstalled()
	stored, allStored := make([]deps.Install, len(in.steps)), true
	for i, step := range in.steps {
		var found bool
		stored[i], found = in.find(ctx, step)
		allStored = allStored && found
	}
	for i, step := range in.steps {
		at := slices.IndexFunc(before, func(had installed) bool { return had.ID == stored[i].ID })
		if at >= 0 && stored[i].ID != "" && (allStored || stored[i].RanOn == "") && before[at].Seal.Restore(in.Tree.Top) {
			in.done, in.installs = append(in.done, before[at]), append(in.installs, stored[i])
		} else {
			pending = append(pending, step)
		}
	}
	if len(in.done) != len(before) || len(sealedPaths(in.done)) != len(in.Tree.Kept()) {
		err = in.keepOnly(ctx, in.done)
	}
	return pending, err
}

// find returns a stored install that serves the site's commit.
func (in *installer) find(ctx context.Context, step deps.Step) (deps.Install, bool) {
	key, machine := in.project.Key(step), in.machineFor(step)
	return in.sites.store.Find(step, func(i deps.Install) bool {
		return i.Key == key && i.Machine == machine && (i.Movable || i.Top == in.Tree.Top) &&
			!slices.ContainsFunc(i.Paths, in.project.Tracks) && exists(i.Downloads) && in.inherits(ctx, i.RanOn)
	})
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

// provide copies a step's files from the store, and runs the step if it has none.
// Given a base, it takes nothing that an author's commit installed.
func (in *installer) provide(ctx context.Context, step deps.Step, base string) error {
	// Whoever needs the same step meanwhile waits here, and then finds its result.
	unlock, err := wait.LockAs(ctx, in.sites.store.LockFile(step), wait.Install, "waiting for another worktree's install")
	if err != nil {
		return err
	}
	defer unlock()
	stored, found := in.find(ctx, step)
	switch {
	case found && base != "" && stored.RanOn != "":
		return errNotOnBase
	case found:
		err = in.copyFromStore(ctx, step, stored)
	case in.goesWithout(in.project.Key(step)):
		return nil
	default:
		if stored, err = in.runAndStore(ctx, step, base); stored.ID == "" {
			return cmp.Or(in.keepOnly(ctx, in.done), err)
		}
	}
	if err != nil {
		return err
	}
	return in.adopt(ctx, step, stored)
}

func (in *installer) copyFromStore(ctx context.Context, step deps.Step, stored deps.Install) error {
	if len(stored.Paths) == 0 || !in.takesFiles(step) {
		return nil
	}
	defer wait.Announce(ctx, wait.Install, "copying "+text.Abridge(stored.Paths)+" into a worktree")()
	in.Tree.MarkDirty()
	return in.sites.store.CopyOut(ctx, stored, in.Tree.Top)
}

// takesFiles is false for what only spares checks work. An author builds with a
// cache of its own, and may want to commit a Cargo.lock.
func (in *installer) takesFiles(step deps.Step) bool { return in.use != Write || !step.FillsCache() }

// adopt fits the files of an install, which are in the tree, to this site, and seals them.
func (in *installer) adopt(ctx context.Context, step deps.Step, stored deps.Install) error {
	in.installs = append(in.installs, stored)
	caches := in.downloads()
	if in.use == Write {
		caches = filepath.Join(in.sites.host().tools, in.writerCache())
		in.seedAuthorCache(ctx, stored.Downloads)
	}
	var paths []string
	if in.takesFiles(step) {
		paths = stored.Paths
		if err := stored.Relocate(in.Tree.Top, caches); err != nil {
			return err
		}
	}
	seal, err := deps.NewSeal(in.Tree.Top, paths)
	if err != nil {
		return err
	}
	in.done = append(in.done, installed{stored.ID, seal})
	// This also undoes whatever else the step did to the tree.
	return in.keepOnly(ctx, in.done)
}

// runAndStore runs a step on base, or without one on the site's commit. It returns
// neither an install nor an error for a step that checks go without.
func (in *installer) runAndStore(ctx context.Context, step deps.Step, base string) (stored deps.Install, err error) {
	key, commit := in.project.Key(step), in.Tree.Commit()
	inPlace := base == commit || !step.RunsCode()
	switch {
	case inPlace:
		stored, err = in.run(ctx, step, "")
	case base == "":
		stored, err = in.run(ctx, step, commit)
		inPlace, key = true, key+commit
	default:
		stored, err = in.runOnBase(ctx, step, base)
	}
	switch _, failed := errors.AsType[*SetupError](err); {
	case failed && step.Dispensable:
		in.sites.failedSteps.Store(key, in.describe(step))
		return stored, nil
	case failed && !inPlace:
		return stored, errNotOnBase // The author may have mended it.
	}
	return stored, err
}

// runOnBase runs a step with the tree at base, if its inputs are the same there.
func (in *installer) runOnBase(ctx context.Context, step deps.Step, base string) (stored deps.Install, err error) {
	commit, key, atCommit := in.Tree.Commit(), in.project.Key(step), in.project
	defer func() { in.project = atCommit }()
	if in.project.Files, err = in.sites.filesOf(ctx, base); err != nil {
		return stored, err
	}
	if err := in.Tree.Reset(ctx, base); err != nil {
		return stored, err
	}
	if err = errNotOnBase; in.project.Key(step) == key {
		stored, err = in.run(ctx, step, "")
	}
	if slices.ContainsFunc(stored.Paths, atCommit.Tracks) {
		stored, err = deps.Install{}, errNotOnBase
	}
	kept := append(slices.Clone(in.done), installed{Seal: deps.Seal{Paths: stored.Paths}})
	if treeErr := errors.Join(in.keep(kept), in.Tree.Reset(ctx, commit)); treeErr != nil {
		return deps.Install{}, treeErr
	}
	return stored, err
}

// run runs one step on the tree as it is, and stores what it left.
func (in *installer) run(ctx context.Context, step deps.Step, ranOn string) (stored deps.Install, err error) {
	result := deps.Install{Key: in.project.Key(step), RanOn: ranOn, Top: in.Tree.Top, Downloads: in.sites.host().downloads}
	if ranOn != "" {
		if result.Downloads, err = in.sites.store.DownloadsOf(ctx, ranOn, in.downloads()); err != nil {
			return stored, err
		}
	}
	if err := in.copyIn(in.included); err != nil {
		return stored, err
	}
	// Checks will trust the result, so the step sees what a check sees, in whichever worktree it runs.
	asCheck := *in.Site
	asCheck.use = Check
	if asCheck.checkout, err = asCheck.viewCheckout(ctx, in.project); err != nil {
		return stored, err
	}
	defer wait.Announce(ctx, wait.Install, "installing dependencies: "+in.describe(step))()
	made, err := in.madeBy(ctx, func() error { return asCheck.runStep(ctx, step, result.Downloads) })
	if err != nil {
		return stored, err
	}
	for _, name := range made {
		if step.Keeps(name) {
			result.Paths = append(result.Paths, in.sites.fromTop(name))
		}
	}
	result.Machine = in.machineFor(step)
	return in.sites.store.Add(ctx, step, result)
}

// machineFor changes when the cache that a step filled is deleted, or the
// interpreter that it installed for is replaced.
func (s *Site) machineFor(step deps.Step) string {
	host := s.sites.host()
	paths := []string{filepath.Dir(host.downloads)}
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

func (s *Site) runStep(ctx context.Context, step deps.Step, downloads string) error {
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
	}, s.withModules(s.cachesIn(downloads)))
	if step.Tool == deps.Go {
		if err := isolated.downloadAsUser(&command); err != nil {
			return err
		}
	}

	limited, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	exit, err := s.sites.box.Run(limited, command)
	switch {
	case err != nil && (ctx.Err() != nil || limited.Err() == nil):
		return err
	case err != nil:
		return isolated.installFailure(step, fmt.Sprintf("did not end within %v", installTimeout), output)
	case exit == 127 && step.Missing() != "":
		return isolated.installFailure(step, "needs "+step.Missing()+", which is not installed", output)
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
	data, err := json.Marshal(steps)
	if err != nil {
		return err
	}
	if err := errors.Join(s.keep(steps), s.Tree.Reset(ctx, s.Tree.Commit())); err != nil {
		return err
	}
	return os.WriteFile(s.installedFile(), data, 0o600)
}

func (s *Site) keep(steps []installed) error {
	kept := sealedPaths(steps)
	for i, name := range kept {
		kept[i] = s.sites.fromRoot(name)
	}
	return s.Tree.Keep(kept...)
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

// PlannedSteps returns the steps that a commit would install with, going by its files as the user's checkout has them.
func PlannedSteps(ctx context.Context, repo *git.Repo, setup, commit string) ([]deps.Step, error) {
	s := &Sites{repo: repo}
	files, err := s.filesOf(ctx, commit)
	return deps.Project{FS: os.DirFS(repo.Top), Files: files, Root: s.fromTop(".")}.Plan(setup), err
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
	return fmt.Sprintf("`%s` in %s/", text.Line(string(s.sites.Redact([]byte(step.Summary()))), 200), s.sites.fromRoot(step.Dir))
}
