package lint_test

import (
	"os"
	"path/filepath"
	"testing"

	"lead/internal/spec/lint"
	"lead/internal/spec/load"
)

// BenchmarkCorpus lints the real MoAI SPECs in the folder that LEAD_CORPUS names.
func BenchmarkCorpus(b *testing.B) {
	root := filepath.Join(os.Getenv("LEAD_CORPUS"), "moai")
	paths := load.All(root)
	if len(paths) == 0 {
		b.Skip("LEAD_CORPUS does not name a folder of real SPECs")
	}
	for b.Loop() {
		lint.All(root, paths)
	}
}
