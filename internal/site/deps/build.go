package deps

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/text"
)

// Build is the state of a worktree before anything was compiled in it. With that,
// what Cargo or Maven compiles there can be told from all else that a command does.
type Build struct {
	top string
	// folders are the tools' own, from the top of the tree, and lockFiles those that Cargo may add.
	folders   map[string]Tool
	lockFiles []string
	// newest and empty are as in a Seal, and outside is the digest of all beyond the folders.
	newest  int64
	empty   map[string]bool
	outside []byte
}

// BuildFolders returns where Cargo and Maven put what they compile.
func (p Project) BuildFolders() map[string]Tool {
	folders := map[string]Tool{}
	for _, file := range p.Files {
		var tool Tool
		switch path.Base(file) {
		case "Cargo.toml":
			tool = Cargo
		case "pom.xml":
			tool = Maven
		default:
			continue
		}
		if folder := path.Join(path.Dir(file), "target"); !p.Tracks(folder) {
			folders[folder] = tool
		}
	}
	return folders
}

// BeginBuild records a worktree as it is now.
func BeginBuild(top string, folders map[string]Tool) (*Build, error) {
	b, sum := &Build{top: top, folders: folders, empty: map[string]bool{}}, sha256.New()
	for folder, tool := range folders {
		name := path.Join(path.Dir(folder), "Cargo.lock")
		if _, err := os.Lstat(filepath.Join(top, name)); tool == Cargo && err != nil {
			b.lockFiles = append(b.lockFiles, name)
		}
	}
	err := walk(top, []string{"."}, func(e entry) (bool, error) {
		if b.newest = max(b.newest, e.changed); e.empty {
			b.empty[e.name] = true
		}
		if folder, _ := b.locate(e.name); folder == "" {
			return true, e.addTo(sum)
		}
		return true, nil
	})
	b.outside = sum.Sum(nil)
	return b, err
}

var (
	// Cargo names what it compiles by a hash of the settings, and links the results to plain names.
	byCargo = text.Pattern(`-[0-9a-f]{16}\b`)
	byMaven = text.Pattern(`^((test-)?classes|generated-(test-)?sources|maven-status)(/|$)`)
	// lastOfBuild matches the files that a build writes last.
	lastOfBuild = text.Pattern(`(^|/)(\.fingerprint|maven-status)/|\.class$`)
)

// KeepOnlyCompiled removes all that was added to the tools' folders, apart from what one tool
// had compiled when its build ended. It reports false if that is nothing, or if the rest of the tree has changed.
func (b *Build) KeepOnlyCompiled(tool Tool) bool {
	ended, err := b.endsOf(tool)
	if err != nil || len(ended) == 0 {
		return false
	}
	sum := sha256.New()
	err = walk(b.top, []string{"."}, func(e entry) (bool, error) {
		switch folder, name := b.locate(e.name); {
		case folder == "" && !slices.Contains(b.lockFiles, e.name):
			return true, e.addTo(sum)
		case isCompiled(tool, name) && e.modified <= ended[folder]:
		case e.changed > b.newest, e.empty && !b.empty[e.name]:
			return false, os.Remove(filepath.Join(b.top, e.name))
		}
		return true, nil
	})
	return err == nil && bytes.Equal(sum.Sum(nil), b.outside)
}

// endsOf returns when a tool's last build ended, for each folder that it has built in.
func (b *Build) endsOf(tool Tool) (map[string]int64, error) {
	ended := map[string]int64{}
	return ended, walk(b.top, []string{"."}, func(e entry) (bool, error) {
		if folder, name := b.locate(e.name); b.folders[folder] == tool && e.changed > b.newest && isCompiled(tool, name) && lastOfBuild().MatchString(name) {
			ended[folder] = max(ended[folder], e.modified)
		}
		return true, nil
	})
}

func isCompiled(tool Tool, name string) bool {
	return tool == Cargo && byCargo().MatchString(name) || tool == Maven && byMaven().MatchString(name)
}

// locate returns the tool's folder that holds a path, if any, and the path from there.
func (b *Build) locate(name string) (folder, inside string) {
	for folder := name; folder != "."; folder = path.Dir(folder) {
		if _, found := b.folders[folder]; found {
			return folder, strings.TrimPrefix(name[len(folder):], "/")
		}
	}
	return "", ""
}
