package sandbox

import "syscall"

// macOS has no subreaper and no signal for a parent's death, so the process
// group is all that the reaper can end.
const adoptsOrphans = false

func mechanisms() []mechanism { return []mechanism{seatbelt{}} }

func diesWithParent() *syscall.SysProcAttr { return nil }

func becomeReaper() error { return nil }

func confineThread(job) error { return nil }

func killDescendants(group int) { _ = syscall.Kill(-group, syscall.SIGKILL) }
