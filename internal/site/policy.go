package site

import (
	"slices"

	"lead/internal/sandbox"
)

func (s *Site) policy(c Command, caches caches) sandbox.Policy {
	host := s.sites.host()
	granted := slices.Concat(c.Read, c.Write)
	hide := slices.DeleteFunc(slices.Clone(host.credentials), func(path string) bool { return slices.Contains(granted, path) })

	p := sandbox.Policy{
		Read:    slices.Concat(host.protected, host.read, c.Read, c.Path, []string{s.Tree.Top}),
		Hide:    append(hide, s.sites.repo.StateDir, host.scratch),
		Discard: caches.discard,
		Write:   slices.Concat([]string{s.Temp, s.Home}, s.serviceDirs(), caches.write, host.write, c.Write),
		// SPECs often send output to /tmp by name. An agent can be told to use $TMPDIR.
		SharedTemp: s.use == Check,
		Offline:    !s.sites.cfg.Sandbox.Network && !c.Online,
	}
	// Reading is allowed by default, and Landlock could not keep a folder
	// writable around a read-only part.
	if !s.sites.box.Guarantees().Metadata {
		p.Read = slices.DeleteFunc(p.Read, func(path string) bool { return s.owns(path) })
	}
	if s.use != Check {
		p.Read = append(p.Read, namedInTemp(c.Args)...)
	}
	if s.use != Read {
		p.Write = append(p.Write, s.Tree.Top)
	}
	return p
}

// owns reports whether path lies in a folder that was made for this site.
func (s *Site) owns(path string) bool {
	return sandbox.Within(path, s.Temp) || sandbox.Within(path, s.Home) || sandbox.Within(path, s.Tree.Top)
}
