package testkit

import "runtime"

// Sandboxes names the mechanisms that this system can have.
func Sandboxes() []string {
	if runtime.GOOS == "darwin" {
		return []string{"sandbox-exec"}
	}
	return []string{"bubblewrap", "landlock"}
}
