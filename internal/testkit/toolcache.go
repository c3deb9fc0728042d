package testkit

import (
	"os"
	"path/filepath"
)

// ToolCache is a value for LEAD_TOOL_CACHE that all tests share, so that Go's
// standard library is compiled once and not for each fresh home folder. Call it
// before changing HOME.
func ToolCache() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	return filepath.Join(cache, "lead-test")
}
