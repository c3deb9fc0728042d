package sandbox

import "syscall"

// macOS has no signal for a parent's death.
func diesWithParent() *syscall.SysProcAttr { return nil }
