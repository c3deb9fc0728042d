package cli

import (
	"cmp"
	"runtime/debug"
)

var release string //nolint:gochecknoglobals // Only the linker sets it, in a release build.

// version is the release, or else what Go derived from the clone's tags and commit.
func version() string {
	built := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		built = cmp.Or(info.Main.Version, built)
	}
	return cmp.Or(release, built)
}
