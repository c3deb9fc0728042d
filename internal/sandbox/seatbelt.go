package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/disk"
	"lead/internal/text"
)

// seatbelt is the sandbox of macOS, reached through sandbox-exec. It is built
// on every system so that all but the kernel's part can be tested on any.
type seatbelt struct {
	// userFolder returns the user's folder under /var/folders, or "" if there is none.
	userFolder func() string
}

// In a profile the last rule that matches decides. What is denied here would start a program
// outside the sandbox, change the user's settings, or show their clipboard or the environment
// of their processes, for which the kernel asks about both the process and the sysctl.
const seatbeltBase = `(version 1)
(allow default)
(deny file-write*)
(deny signal)
(allow signal (target same-sandbox))
(deny process-info-pidinfo)
(allow process-info-pidinfo (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(deny appleevent-send lsopen job-creation user-preference-write)
(deny mach-lookup (global-name-prefix "com.apple.pasteboard"))
`

// seatbeltAlways follows the policy's rules. The bash 3.2 of macOS ignores TMPDIR for a
// here-document, and keeps it in /var/tmp if it finds that folder writable.
const seatbeltAlways = `(allow file-read-data (subpath "/dev"))
(allow file-write-data (regex #"^/dev/(null|zero|u?random|tty|ttys[0-9]+|ptmx|dtracehelper|fd/[0-9]+)$"))
(allow file-write-data (literal "/private/var/tmp"))
(allow file-read-data file-write* (regex #"^/private/var/tmp/sh-thd[-.][0-9A-Za-z]+$"))
`

const seatbeltOffline = `(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
`

func (seatbelt) name() string { return SandboxExec }

// guarantees leaves out Daemons: the reaper looks for them, but a command can kill it first.
func (seatbelt) guarantees() Guarantees {
	return Guarantees{Files: true, Metadata: true, Offline: true, Sockets: true, Signals: true}
}

// confine passes paths as parameters, so that no name can be read as a rule.
func (seatbelt) confine(p Policy, j *job) ([]string, error) {
	args := []string{"/usr/bin/sandbox-exec"}
	parameter := func(path string) string {
		name := fmt.Sprintf("P%d", len(args)/2)
		args = append(args, "-D", name+"="+path)
		return fmt.Sprintf("(param %q)", name)
	}
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	if p.Offline {
		profile.WriteString(seatbeltOffline)
	}
	rules := p.rules()
	for i, r := range rules {
		if r.Access == accessAt(rules[:i], r.Path) {
			continue
		}
		read, write := "allow", "deny"
		if r.Access == hidden {
			read = "deny"
		}
		if r.Access == writable {
			write = "allow"
		}
		fmt.Fprintf(&profile, "(%[1]s file-read-data process-exec %[3]s)\n(%[1]s network-outbound (remote unix-socket %[3]s))\n(%[2]s file-write* %[3]s)\n",
			read, write, "(subpath "+parameter(r.Path)+")")
	}
	// The loader opens "/", and a program may list the folders above its own to learn where it is.
	for dir := disk.RealPath(j.Dir); ; dir = filepath.Dir(dir) {
		fmt.Fprintf(&profile, "(allow file-read-data (literal %s))\n", parameter(dir))
		if dir == filepath.Dir(dir) {
			break
		}
	}
	profile.WriteString(seatbeltAlways)
	return append(args, "-p", profile.String()), nil
}

// prepare gives the command folders of its own in the user's temporary and cache folders, to
// which mktemp, Java and Apple's shims for git and make go whatever TMPDIR says. It also
// provides a ps, since no sandbox can start the system's, which is setuid.
func (s seatbelt) prepare(p *Policy, j *job, self string) (remove func(), err error) {
	user := s.userFolder()
	if user == "" || j.Program == "" {
		return func() {}, nil
	}
	temp, err := os.MkdirTemp(filepath.Join(user, "T"), "lead-")
	if err != nil {
		return nil, err
	}
	suffix := filepath.Base(temp)
	dirs := []string{temp, filepath.Join(user, "C", suffix), filepath.Join(user, "0", suffix)}
	remove = func() {
		for _, dir := range dirs {
			_ = disk.RemoveAll(dir) // The system clears what stays.
		}
	}
	bin := filepath.Join(dirs[1], "lead-bin")
	ps := fmt.Sprintf("#!/bin/sh\nexec %s %s \"$@\"\n", text.ShellWord(self), psArg)
	if err := errors.Join(os.MkdirAll(bin, 0o700), os.MkdirAll(dirs[2], 0o700), os.WriteFile(filepath.Join(bin, "ps"), []byte(ps), 0o700)); err != nil {
		remove()
		return nil, err
	}
	// The shims are slow without their table of tools. A command must not write the user's.
	if table, err := os.ReadFile(filepath.Join(user, "T", "xcrun_db")); err == nil {
		_ = os.WriteFile(filepath.Join(temp, "xcrun_db"), table, 0o600)
	}
	p.Write = slices.Concat(p.Write, dirs)
	j.Env = append(slices.Clone(j.Env), "DIRHELPER_USER_DIR_SUFFIX="+suffix, "PATH="+strings.TrimSuffix(bin+":"+searchPath(j.Env), ":"))
	return remove, nil
}
