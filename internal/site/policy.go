package site

import (
	"path/filepath"
	"slices"

	"lead/internal/disk"
	"lead/internal/sandbox"
)

func (s *Site) policy(c Command, caches caches) sandbox.Policy {
	host := s.sites.host()
	granted := slices.Concat(c.Read, c.Write)
	hide := slices.DeleteFunc(slices.Clone(host.credentials), func(path string) bool { return slices.Contains(granted, path) })
	// These are writable anyway, and an earlier command could have made one a link to elsewhere.
	write := slices.DeleteFunc(slices.Clone(c.Write), s.inScratch)

	p := sandbox.Policy{
		Read:    slices.Concat(host.protected, slices.DeleteFunc(slices.Clone(s.checkout.path), s.needsNoRule), host.read, c.Read, c.Path),
		Hide:    append(hide, s.sites.repo.StateDir, host.scratch),
		Discard: caches.discard,
		Write:   slices.Concat([]string{s.Temp, s.Home}, s.serviceDirs(), caches.write, host.write, write),
		// SPECs often send output to /tmp by name. An agent can be told to use $TMPDIR.
		SharedTemp: s.use == Check,
		Offline:    !s.sites.cfg.Sandbox.Network && !c.Online,
	}
	if s.use == Check {
		// What an author left outside its commit is as uncommitted as the user's files.
		p.Hide = slices.Concat(p.Hide, s.checkout.hidden, []string{s.sites.pool.Dir(), filepath.Join(host.tools, authorCache)})
		p.Read = slices.Concat(p.Read, s.checkout.open, []string{s.Tree.Top, s.Tree.GitDir})
	}
	// Landlock cannot keep a folder writable around a read-only part.
	if s.sites.box.Name() == sandbox.Landlock {
		p.Read = slices.DeleteFunc(p.Read, s.owns)
	}
	if s.use != Check {
		p.Read = append(p.Read, namedInTemp(c.Args)...)
	}
	if s.mayWrite(c) {
		p.Write = append(p.Write, s.Tree.Top)
	}
	return p
}

// needsNoRule reports whether making a folder on PATH read-only would
// open a part of the user's checkout, or close a part of the worktree.
func (s *Site) needsNoRule(dir string) bool {
	return s.owns(dir) || len(s.checkout.hidden) > 0 && s.checkout.hides(disk.RealPath(dir))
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
