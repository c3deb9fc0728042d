package testkit

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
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

// GitEnv gives git an identity and keeps the machine's settings from it.
func GitEnv() []string {
	return []string{
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// UserEnv is the whole environment of a user who has only the programs on PATH and this home folder.
// Agents can read the folder around it, where tests keep their scripts.
func UserEnv(home string) []string {
	return append(GitEnv(), "PATH="+os.Getenv("PATH"), "HOME="+home, "RUSTUP_HOME="+RustupHome(),
		"XDG_CACHE_HOME="+home+"-cache", "LEAD_TOOL_CACHE="+ToolCache(), "LEAD_SANDBOX_READ="+filepath.Dir(home))
}

// RustupHome is where the real user's Rust toolchains are. Call it before changing HOME.
func RustupHome() string { return cmp.Or(os.Getenv("RUSTUP_HOME"), os.ExpandEnv("$HOME/.rustup")) }

// Export gives this process GitEnv and more variables of the form NAME=value, for good.
func Export(more ...string) {
	for _, variable := range append(GitEnv(), more...) {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value) // Only a malformed name fails.
	}
}
