package site

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"lead/internal/disk"
	"lead/internal/sandbox"
	"lead/internal/site/deps"
	"lead/internal/worktree"
)

// Site is a worktree in use. Run may be called concurrently.
type Site struct {
	Tree *worktree.Tree
	// Dir is the project's root in the worktree.
	Dir string
	// Temp is $TMPDIR and Home is $HOME. Both are made for this site alone.
	Temp, Home string

	sites     *Sites
	use       Use
	heldOut   bool
	throwaway bool
	lease     *lease
	steps     []deps.Step
	// venvs are the Python environments that were installed.
	venvs    []string
	services []*service
	checkout checkoutView
	// installs are the stored installs that serve the commit.
	installs []deps.Install
	// goModules are folders, from the top of the tree.
	goModules  []string
	warmed     *sync.Once
	smallGoKey string
	// checkDefaults are variables for checks and installs, unless the user has set them.
	checkDefaults []string
	buildFolders  map[string]deps.Tool
	// build is nil until a check may have compiled into those folders.
	build *deps.Build
}

// Command is a program to run in a site.
type Command struct {
	Args []string
	// Env is added to the scrubbed environment. An agent's own credentials come this way.
	Env []string
	// Read and Write are further paths that it may use, hidden or not.
	Read, Write []string
	// Named are the words of a line that the user wrote. Those that are the paths of regular files can be read.
	Named []string
	// Path is put before PATH, and is read-only.
	Path []string
	// Online keeps the network when lead.yaml turns it off: an agent has to reach its model.
	Online bool
	// ReadsOnly may make the worktree read-only, which spares its next reset a walk.
	ReadsOnly      bool
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs the command in Dir, inside the sandbox. It fails only if the command
// could not start or ctx ended; nothing that the command started outlives it.
func (s *Site) Run(ctx context.Context, c Command) (exit int, err error) {
	s.sites.redactor.LearnEnvironment(c.Env)
	if !c.ReadsOnly {
		s.warm(ctx)
	}
	return s.sites.box.Run(ctx, s.confined(c, s.workCaches()))
}

// warm readies a check's build caches, before the first command that may build.
func (s *Site) warm(ctx context.Context) {
	s.warmed.Do(func() {
		s.precompile(ctx)
		s.linkJavaDownloads(ctx)
	})
}

// Sandboxed reports whether a sandbox limits the files that a command can write.
func (s *Site) Sandboxed() bool { return s.sites.box.Guarantees().Files }

// confined puts the site's environment and policy around a command.
func (s *Site) confined(c Command, caches caches) sandbox.Command {
	if s.mayWrite(c) {
		s.Tree.MarkDirty()
	}
	return sandbox.Command{
		Args: c.Args, Dir: s.Dir, Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr,
		Env:    slices.Concat(s.environment(c.Path), s.toolSettings(), caches.env, s.serviceEnv(), c.Env),
		Policy: s.policy(c, caches),
	}
}

// Close stops the services and returns the worktree to the pool. It may be called twice.
func (s *Site) Close() error {
	s.stopServices()
	var err error
	if s.lease != nil {
		err, s.lease = errors.Join(s.rememberGoVariants(), s.lease.release()), nil
	}
	err = errors.Join(err, s.wipeHeldOut())
	// A service goes on writing after a snapshot has looked, and so may a daemon that got away.
	if s.sites.blocksAllWrites() && s.sites.Guarantees().Daemons && len(s.sites.cfg.Services) == 0 {
		s.Tree.ConfirmNoOtherWrites()
	}
	return errors.Join(err, s.Tree.Release())
}

// setUp adds to the bare worktree all that it needs apart from services.
func (s *Site) setUp(ctx context.Context, extra []string) (err error) {
	host := s.sites.host()
	if s.lease, err = takeLease(host.scratch); err != nil {
		return err
	}
	if err := errors.Join(s.makeFolders(s.lease.dir), host.makeCaches()); err != nil {
		return err
	}
	included, err := s.sites.includedFiles(ctx)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(s.Tree.Top)
	if err != nil {
		return err
	}
	defer root.Close()
	project := deps.Project{FS: root.FS(), Root: s.sites.fromTop(".")}
	if project.Files, err = s.sites.filesOf(ctx, s.Tree.Commit()); err != nil {
		return err
	}
	if s.goModules = project.GoModules(); len(s.goModules) > 0 && s.use == Check {
		s.smallGoKey = smallGoKey(project)
	}
	s.buildFolders = project.BuildFolders()
	s.checkDefaults = project.CargoDefaults(s.buildFolders)
	if s.checkout, err = s.viewCheckout(ctx, project); err != nil {
		return err
	}
	if err := s.ignoreForAuthor(s.install(ctx, project, included)); err != nil {
		return err
	}
	return s.copyIn(slices.Concat(included, extra))
}

// makeFolders makes Temp and Home in dir.
func (s *Site) makeFolders(dir string) error {
	s.Temp, s.Home = filepath.Join(dir, "tmp"), filepath.Join(dir, "home")
	return errors.Join(os.MkdirAll(s.Temp, 0o700), s.sites.host().makeHome(s.Home))
}

// withOwnFolders returns a copy of the site that runs commands in dir, with a
// Temp and a Home that last until remove is called.
func (s *Site) withOwnFolders(dir string) (isolated *Site, remove func(), err error) {
	isolated = new(*s)
	isolated.Dir = dir
	scratch := filepath.Join(s.lease.dir, "install")
	// What is left goes with the lease.
	return isolated, func() { _ = disk.RemoveAll(scratch) }, isolated.makeFolders(scratch)
}

// madeBy returns the untracked files and folders that action adds to the tree.
func (s *Site) madeBy(ctx context.Context, action func() error) ([]string, error) {
	before, err := s.Tree.Untracked(ctx)
	if err != nil {
		return nil, err
	}
	if err := action(); err != nil {
		return nil, err
	}
	after, err := s.Tree.Untracked(ctx)
	return slices.DeleteFunc(after, func(name string) bool { return slices.Contains(before, name) }), err
}

// ignoreForAuthor drops a setup error in an author's site.
func (s *Site) ignoreForAuthor(err error) error {
	if _, failed := errors.AsType[*SetupError](err); failed && s.use == Write {
		return nil
	}
	return err
}
