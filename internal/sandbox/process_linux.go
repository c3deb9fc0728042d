package sandbox

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const adoptsOrphans = true

func mechanisms() []mechanism {
	return []mechanism{bubblewrap{overlay: true}, bubblewrap{}, newLandlock()}
}

func diesWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
}

// becomeReaper makes this process the parent of every orphan beneath it, and
// closes its memory to the command.
func becomeReaper() error {
	// Under another name the reaper survives "killall -9 lead" and cleans up after it.
	_ = os.WriteFile("/proc/self/comm", []byte("sandbox-reaper"), 0)
	return errors.Join(
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
	)
}

// killDescendants kills the reaper's children, adopts theirs, and repeats until
// none is left. A child's id cannot be reused before it is reaped here, so no
// other process is ever hit.
func killDescendants(int) {
	for {
		reaped, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if reaped > 0 {
			continue
		}
		killable := false
		for _, p := range processes() {
			if p.parent == os.Getpid() {
				killable = syscall.Kill(p.pid, syscall.SIGKILL) == nil || killable
			}
		}
		if !killable {
			return // What is left runs as another user, through sudo.
		}
		time.Sleep(time.Millisecond)
	}
}

// processes has the ids and parents only, which is all that the reaper needs here.
func processes() (table []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line reads "pid (name) state parent …", and the name may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			parent, _ := strconv.Atoi(string(fields[1]))
			table = append(table, process{pid: pid, parent: parent})
		}
	}
	return table
}

// rootCapabilities are the capabilities that root keeps inside a sandbox, by the names
// that bubblewrap takes. Installers and servers need them to own files and change
// user, and none of them lifts a mount flag or a Landlock rule.
func rootCapabilities() map[string]int {
	return map[string]int{
		"CAP_CHOWN":            unix.CAP_CHOWN,
		"CAP_DAC_OVERRIDE":     unix.CAP_DAC_OVERRIDE,
		"CAP_FOWNER":           unix.CAP_FOWNER,
		"CAP_KILL":             unix.CAP_KILL,
		"CAP_NET_BIND_SERVICE": unix.CAP_NET_BIND_SERVICE,
		"CAP_SETGID":           unix.CAP_SETGID,
		"CAP_SETUID":           unix.CAP_SETUID,
	}
}
