package site

import (
	"path/filepath"
	"slices"

	"lead/internal/disk"
	"lead/internal/sandbox"
	"lead/internal/site/toolchain"
)

// policy closes the whole machine, and opens what the command needs.
func (s *Site) policy(c Command, caches caches) sandbox.Policy {
	host, repo := s.sites.host(), s.sites.repo
	granted := slices.Concat(c.Read, c.Write)
	credentials := slices.DeleteFunc(slices.Clone(host.credentials), func(path string) bool { return slices.Contains(granted, path) })
	// What an author left outside its commit is as uncommitted as the user's files.
	own := append(s.sites.pool.Dirs(), repo.StateDir, host.scratch, s.sites.store.Dir)
	for _, name := range []string{authorCache, readerCache, examinerCache} {
		own = append(own, filepath.Join(host.tools, name))
	}
	// These are writable anyway, and an earlier command could have made one a link to elsewhere.
	write := slices.DeleteFunc(slices.Clone(c.Write), s.inScratch)

	p := sandbox.Policy{
		Read: slices.Concat(
			host.shared, slices.DeleteFunc(slices.Clone(host.toolchains), s.inCheckout), s.checkout.open,
			s.namedFiles(c, slices.Concat(credentials, own, host.write)), []string{s.Tree.Top, s.Tree.GitDir, s.Tree.Private},
			host.read, c.Read, c.Path),
		Hide:    slices.Concat(host.closed, s.checkout.hidden, credentials, own),
		Discard: caches.discard,
		Write:   slices.Concat([]string{s.Temp, s.Home}, s.serviceDirs(), caches.write, host.write, write),
		Offline: !s.sites.cfg.Sandbox.Network && !c.Online,
	}
	for _, i := range s.installs {
		p.Read = append(p.Read, i.Downloads)
	}
	if s.mayWrite(c) {
		p.Write = append(p.Write, s.Tree.Top)
	}
	// Landlock cannot keep a folder writable around a read-only part.
	if s.sites.box.Name() == sandbox.Landlock {
		p.Read = slices.DeleteFunc(p.Read, func(path string) bool { return s.owns(path) && path != s.Tree.Top })
	}
	return p
}

// namedFiles returns the regular files that a command's line names, with the
// toolchains behind those that are programs. Naming a file changes nothing in
// settled: what is closed stays so, and what the user made writable does too.
func (s *Site) namedFiles(c Command, settled []string) []string {
	finder := toolchain.NewFinder(s.sites.host().home)
	for _, name := range slices.Concat(c.Args[:min(1, len(c.Args))], c.Named) {
		// A link in the site is an agent's work, and may lead anywhere.
		if filepath.IsAbs(name) && !s.owns(filepath.Clean(name)) {
			finder.AddFile(name)
		}
	}
	return slices.DeleteFunc(finder.Paths(), func(path string) bool {
		return withinAny(disk.RealPath(path), settled) || withinAny(path, settled) || s.use == Check && s.inCheckout(path)
	})
}

// inCheckout reports whether a path leads to a closed part of the user's checkouts.
func (s *Site) inCheckout(path string) bool { return s.checkout.hides(disk.RealPath(path)) }

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return sandbox.Within(path, dir) })
}

// mayWrite reports whether a command can change the tree.
func (s *Site) mayWrite(c Command) bool {
	return s.use != Read && (!c.ReadsOnly || !s.sites.blocksAllWrites())
}

// owns reports whether path lies in a folder that was made for this site.
func (s *Site) owns(path string) bool {
	return s.inScratch(path) || sandbox.Within(path, s.Tree.Top)
}

func (s *Site) inScratch(path string) bool {
	return sandbox.Within(path, s.Temp) || sandbox.Within(path, s.Home)
}
