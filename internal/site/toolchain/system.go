package toolchain

import (
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/disk"
	"lead/internal/sandbox"
)

// installed are the folders in which Linux and macOS keep programs and their settings.
const installed = `/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix/store /gnu/store /snap
	/System /Library /Applications /private/etc`

// needed are the parts of /var and /run without which programs cannot look up a
// host, a user, a certificate, a font or their own version.
const needed = `/run/systemd/resolve /run/nscd /var/run/nscd /var/lib/sss/pipes/nss /var/lib/sss/mc /run/current-system/sw /run/opengl-driver
	/var/lib/ca-certificates /var/cache/fontconfig /var/lib/dpkg /var/lib/rpm /var/lib/gems /var/lib/texmf /var/lib/ghc /var/empty
	/private/var/db /private/var/select /private/var/run/mDNSResponder /private/var/run/syslog
	/etc/resolv.conf /etc/hosts /etc/localtime`

// System returns the paths of the operating system that every command may read.
func System() []string { return strings.Fields(installed + " " + needed) }

// inSystem reports whether a path is open to every command anyway. A home
// folder is closed wherever it lies.
func (f *Finder) inSystem(path string) bool {
	within := func(dir string) bool { return sandbox.Within(path, dir) }
	return slices.ContainsFunc(f.system, within) && (f.home == "/" || !within(f.home))
}

// sharedFolders are those in which unrelated things lie side by side. No toolchain owns one.
func sharedFolders(home string) []string {
	var dirs []string
	for _, name := range []string{".", ".local", ".local/share", ".local/state", ".config", ".cache", "Library", "Library/Application Support"} {
		dirs = append(dirs, disk.RealPath(filepath.Join(home, name)))
	}
	for _, dir := range []string{"/tmp", "/var/tmp", "/run", "/home", "/mnt"} {
		dirs = append(dirs, disk.RealPath(dir))
	}
	return dirs
}

// isShared reports whether a real path is a shared folder, or lies above one.
func (f *Finder) isShared(dir string) bool {
	return slices.ContainsFunc(f.shared, func(shared string) bool { return sandbox.Within(shared, dir) })
}
