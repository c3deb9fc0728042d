package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestSeatbeltProfilePutsDeeperRulesLaterAndKeepsNamesOut(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	tree := filepath.Join(home, `")(allow default)`)
	must(t, os.Mkdir(tree, 0o700))

	args, err := seatbelt{}.confine(Policy{Write: []string{tree}, Hide: []string{home}}, nil)
	must(t, err)
	if want := []string{"/usr/bin/sandbox-exec", "-D", "P0=" + home, "-D", "P1=" + tree, "-p"}; !slices.Equal(args[:len(args)-1], want) {
		t.Errorf("got %q", args)
	}
	profile := args[len(args)-1]
	hide := strings.Index(profile, `(deny file-read-data (subpath (param "P0")))`)
	write := strings.Index(profile, `(allow file-write* (subpath (param "P1")))`)
	if hide < 0 || write < hide || strings.Contains(profile, home) {
		t.Errorf("got\n%s", profile)
	}
}
