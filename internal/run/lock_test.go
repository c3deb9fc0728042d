package run

import (
	"testing"
	"time"

	"lead/internal/git"
	"lead/internal/project"
)

func TestASeizedRunStaysLockedWhenItsOldHolderLetsGo(t *testing.T) {
	p := &project.Project{Repo: &git.Repo{StateDir: t.TempDir()}}
	thaw, err := lock(t.Context(), p, "S", time.Second)
	if err != nil {
		t.Fatal(err)
	}
	unlock, err := seizeLock(t.Context(), p, "S")
	if err != nil {
		t.Fatal(err)
	}
	if thaw(); !locked(p, "S") {
		t.Error("the run counts as interrupted while its new holder works")
	}
	if unlock(); locked(p, "S") {
		t.Error("the run stays locked")
	}
}
