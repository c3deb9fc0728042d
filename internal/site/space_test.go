package site

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"lead/internal/disk"
	"lead/internal/git"
	"lead/internal/site/deps"
	"lead/internal/testkit/gittest"
	"lead/internal/worktree"
)

func newSpace(t *testing.T, dir string) *Space {
	s := NewSpace(worktree.NewPool(&git.Repo{CacheDir: filepath.Join(dir, "cache"), StateDir: filepath.Join(dir, "state")}))
	s.tools = filepath.Join(dir, "tools")
	return s
}

func TestToolCachesAreCutWholeAndOnlyWhenNobodyUsesThem(t *testing.T) {
	dir := t.TempDir()
	gittest.Sh(t, dir, `mkdir -p tools/author/npm tools/author/pip tools/compiled tools/theirs; cd tools
		for d in author/npm author/pip compiled theirs; do head -c 300000 /dev/urandom >$d/a; done; touch -t 202001010000 author/npm/a author/npm`)
	left := func() string { return gittest.Sh(t, dir, "cd tools; echo $(find . -name a | sort)") }
	cleaner, user := newSpace(t, dir), newSpace(t, dir)
	gittest.OK(t, cleaner.trimTools(700_000))
	gittest.Equal(t, "within the limit", left(), "./author/pip/a ./compiled/a ./theirs/a")

	gittest.OK(t, user.use(t.Context()))
	gittest.Equal(t, "in use", errors.Is(cleaner.RemoveTools(), ErrCacheInUse) && errors.Is(cleaner.RemoveInstalls(), ErrCacheInUse), true)
	user.leave(t.Context())
	gittest.OK(t, cleaner.RemoveTools())
	gittest.Equal(t, "removed", left(), "./theirs/a")
}

func TestOnlyTheLatestInstallOutlastsTheLimit(t *testing.T) {
	s, top := newSpace(t, t.TempDir()), t.TempDir()
	gittest.OK(t, os.WriteFile(filepath.Join(top, "modules"), []byte("x"), 0o600))
	store, step := deps.Store{Dir: s.installs}, deps.Step{Tool: deps.NPM, Dir: "."}
	var installs []deps.Install
	for n := range 2 {
		downloads := gittest.Must(store.DownloadsOf(t.Context(), fmt.Sprint(n), top))
		installs = append(installs, gittest.Must(store.Add(t.Context(), step, deps.Install{Top: top, Paths: []string{"modules"}, RanOn: fmt.Sprint(n), Downloads: downloads})))
	}
	gittest.Sh(t, s.installs, "touch -t 202001010000 "+installs[0].ID+"/install.json")
	for _, step := range []struct {
		limit int64
		want  string
	}{{installsLimit, "[true true true true]"}, {1, "[false false true true]"}} {
		gittest.OK(t, s.trimRepository(t.Context(), poolLimit, step.limit))
		var there []bool
		for _, i := range installs {
			there = append(there, disk.Exists(filepath.Join(s.installs, i.ID)), disk.Exists(i.Downloads))
		}
		gittest.Equal(t, "installs and their downloads", fmt.Sprint(there), step.want)
	}
}
