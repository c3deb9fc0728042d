package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"lead/internal/disk"

	"golang.org/x/sys/unix"
)

// macOS has no subreaper and no signal for a parent's death.
const adoptsOrphans = false

func mechanisms() []mechanism { return []mechanism{seatbelt{sync.OnceValue(userFolder)}} }

// userFolder asks macOS for the user's folder under /var/folders.
func userFolder() string {
	temp, err := Trusted(context.Background(), "/usr/bin/getconf", "DARWIN_USER_TEMP_DIR").Output()
	if err != nil {
		return ""
	}
	return filepath.Dir(disk.RealPath(filepath.Clean(strings.TrimSpace(string(temp)))))
}

func diesWithParent() *syscall.SysProcAttr { return nil }

func becomeReaper() error { return nil }

func confineThread(job) error { return nil }

func killDescendants(group int) {
	_ = syscall.Kill(-group, syscall.SIGKILL)
	endSandboxed(os.Getpid(), processes, syscall.Kill)
}

func processes() []process {
	const zombie = 5 // SZOMB in sys/proc.h
	rows, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]process, len(rows))
	for i, row := range rows {
		table[i] = process{
			pid: int(row.Proc.P_pid), parent: int(row.Eproc.Ppid), group: int(row.Eproc.Pgid), user: int(row.Eproc.Ucred.Uid),
			name: unix.ByteSliceToString(row.Proc.P_comm[:]), started: time.Unix(row.Proc.P_starttime.Unix()), zombie: row.Proc.P_stat == zombie,
		}
	}
	return table
}
