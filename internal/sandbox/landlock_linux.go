package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The Landlock versions that brought what the policy needs.
const (
	abiTruncate = 3 // Linux 6.2. Before it, any file of the user's can be emptied.
	abiTCP      = 4
	abiScopes   = 6
	abiSockets  = 9
	abiUDP      = 10
)

const (
	readRights  = ll.AccessFSReadFile | ll.AccessFSExecute | ll.AccessFSResolveUnix
	writeRights = ll.AccessFSWriteFile | ll.AccessFSTruncate
	// folderRights can be granted only on a folder.
	folderRights = ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir | ll.AccessFSMakeReg |
		ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym | ll.AccessFSRefer
)

// landlock has the kernel filter access to the machine's own files. It needs
// neither a program nor a privilege.
type landlock struct{ abi int }

func newLandlock() landlock {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return landlock{}
	}
	return landlock{abi}
}

func (landlock) name() string { return Landlock }

func (l landlock) guarantees() Guarantees {
	return Guarantees{
		Files: true, Daemons: true,
		Offline: l.abi >= abiTCP, Signals: l.abi >= abiScopes, Sockets: l.abi >= abiSockets,
	}
}

func (l landlock) confine(p Policy, j *job) ([]string, error) {
	if l.abi < abiTruncate {
		return nil, errors.New("it needs Linux 6.2 or later, with Landlock turned on")
	}
	if p.Offline && l.abi < abiTCP {
		return nil, errors.New("turning the network off needs bubblewrap, or Linux 6.7 or later")
	}
	j.Landlock = &landlockJob{Rules: p.rules(), Offline: p.Offline}
	return nil, nil
}

// confineThread puts the job's Landlock rules, if any, on the calling thread
// and on all that it starts.
func confineThread(j job) error {
	if j.Landlock == nil {
		return nil
	}
	attr := newLandlock().handled(j.Landlock.Offline)
	fd, err := ll.LandlockCreateRuleset(&attr, 0)
	if err != nil {
		return fmt.Errorf("create a Landlock ruleset: %w", err)
	}
	defer unix.Close(fd)

	set := ruleset{fd: fd, handled: attr.HandledAccessFS}
	if err := set.allow(j.Landlock.Rules); err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("give up new privileges: %w", err)
	}
	if err := ll.LandlockRestrictSelf(fd, 0); err != nil {
		return fmt.Errorf("enforce the Landlock ruleset: %w", err)
	}
	return keepOnlyRootCapabilities()
}

// handled is all that is denied unless a rule allows it. Listing folders is not.
func (l landlock) handled(offline bool) ll.RulesetAttr {
	attr := ll.RulesetAttr{HandledAccessFS: readRights | writeRights | folderRights | ll.AccessFSMakeChar | ll.AccessFSMakeBlock}
	if l.abi < abiSockets {
		attr.HandledAccessFS &^= ll.AccessFSResolveUnix
	}
	if l.abi >= abiScopes {
		attr.Scoped = ll.ScopeSignal | ll.ScopeAbstractUnixSocket
	}
	if offline {
		attr.HandledAccessNet = ll.AccessNetConnectTCP
		if l.abi >= abiUDP {
			attr.HandledAccessNet |= ll.AccessNetConnectSendUDP
		}
	}
	return attr
}

type ruleset struct {
	fd      int
	handled uint64
}

func (s ruleset) allow(rules []rule) error {
	var unreadable, unwritable []string
	for _, r := range rules {
		if r.Access == hidden {
			unreadable = append(unreadable, r.Path)
		}
		if r.Access != writable {
			unwritable = append(unwritable, r.Path)
		}
	}

	errs := []error{s.grantAround("/", readRights, unreadable), s.grant("/proc", readRights), s.grantAround("/dev", readRights, unreadable)}
	for _, r := range rules {
		if r.Access != hidden {
			errs = append(errs, s.grantAround(r.Path, readRights, unreadable))
		}
		if r.Access == writable {
			errs = append(errs, s.grantAround(r.Path, writeRights|folderRights, unwritable))
		}
	}
	for _, device := range []string{"null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts"} {
		errs = append(errs, s.grant("/dev/"+device, writeRights))
	}
	errs = append(errs, s.grantAround("/dev/shm", writeRights|folderRights, unwritable))
	if os.Getuid() != 0 {
		// Browsers write uid_map to build their own sandbox. For root this would open /proc/sys.
		errs = append(errs, s.grant("/proc", writeRights))
	}
	return errors.Join(errs...)
}

// grantAround grants rights on path, but not on the exceptions beneath it. Landlock
// can only add rights, so a folder above an exception is granted entry by entry.
func (s ruleset) grantAround(path string, rights uint64, exceptions []string) error {
	beneath := slices.DeleteFunc(slices.Clone(exceptions), func(e string) bool { return !Within(e, path) })
	if len(beneath) == 0 {
		return s.grant(path, rights)
	}
	if slices.Contains(beneath, path) {
		return nil
	}
	// What cannot be listed stays closed.
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if err := s.grantAround(filepath.Join(path, entry.Name()), rights, beneath); err != nil {
			return err
		}
	}
	return nil
}

// grant passes over a path that is gone or closed to the user. It does not
// follow a link, whose target has the rights of the place where it lies.
func (s ruleset) grant(path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil //nolint:nilerr // A path that cannot be opened needs no rule.
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &^= folderRights
	}
	if err := ll.LandlockAddPathBeneathRule(s.fd, &ll.PathBeneathAttr{AllowedAccess: rights & s.handled, ParentFd: fd}, 0); err != nil {
		return fmt.Errorf("add a Landlock rule for %s: %w", path, err)
	}
	return nil
}

// keepOnlyRootCapabilities drops the calling thread's other capabilities. With new
// privileges given up, no program that it starts gets them back.
func keepOnlyRootCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return fmt.Errorf("read capabilities: %w", err)
	}
	var keep uint32
	for _, bit := range rootCapabilities() {
		keep |= 1 << bit
	}
	kept := [2]unix.CapUserData{{Effective: held[0].Effective & keep, Permitted: held[0].Permitted & keep}}
	if err := unix.Capset(&header, &kept[0]); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	return nil
}
