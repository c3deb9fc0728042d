package record

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestHugeFileOfTheUsersIsRefusedUnread(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "progress.md")
	if err := os.WriteFile(file, []byte(strings.Repeat("\n", maxDocumentLines+1)), 0o600); err != nil {
		t.Fatal(err)
	}
	// The second is sparse, and reading it whole would take a terabyte.
	for _, size := range []int64{maxDocumentLines + 1, 1 << 40} {
		if err := os.Truncate(file, size); err != nil {
			t.Fatal(err)
		}
		if _, _, err := folder(dir).read("progress.md"); !strings.Contains(fmt.Sprint(err), "progress.md has more than") {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}
