package git_test

import (
	"fmt"
	"strings"
	"testing"

	"lead/internal/git"
	"lead/internal/testkit/gittest"
)

func TestLargeFileIsNamedAndNotLoaded(t *testing.T) {
	f := gittest.Setup(t, "echo small >'two\nlines'")
	commit := f.Commit(fmt.Sprintf("yes line | head -c %d >large; echo seen >small", git.TextLimit+1))
	patch := gittest.Must(f.Diffs.Diff(t.Context(), f.Base, commit))
	gittest.Equal(t, patch, strings.Contains(patch, "b/large differ") && strings.Contains(patch, "+seen"), true)

	var got []string
	for _, head := range gittest.Must(f.Files.ReadHeads(t.Context(), commit+":large", commit+":no\nsuch", commit+"^{tree}", commit+":two\nlines")) {
		got = append(got, fmt.Sprint(len(head.Data), head.Cut))
	}
	gittest.Equal(t, "heads", strings.Join(got, ", "), fmt.Sprint(git.TextLimit, " true, 0 false, 0 false, 6 false"))
}
