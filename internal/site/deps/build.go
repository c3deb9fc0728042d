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
		if tool, _ := b.locate(e.name); tool == "" {
			return true, e.addTo(sum)
		}
		return true, nil
	})
	b.outside = sum.Sum(nil)
	return b, err
}

// Cargo names what it compiles by a hash of the settings, and links the results to plain names.
var (
	byCargo = text.Pattern(`-[0-9a-f]{16}\b`)
	byMaven = text.Pattern(`^((test-)?classes|generated-(test-)?sources|maven-status)(/|$)`)
	// Each tool writes its record once it has compiled.
	buildRecord = text.Pattern(`(^|/)(\.fingerprint|maven-status)/`)
)

// KeepOnlyCompiled takes out of the tools' folders all that was added, apart from what these
// tools compiled. It reports whether something of that sort is there, and is all that differs.
// It is not if a command wrote elsewhere in the tree, or among the compiled files after the build.
func (b *Build) KeepOnlyCompiled(tools ...Tool) bool {
	var compiled, recorded int64
	sum := sha256.New()
	err := walk(b.top, []string{"."}, func(e entry) (bool, error) {
		switch tool, name := b.locate(e.name); {
		case slices.Contains(b.lockFiles, e.name):
		case tool == "":
			return true, e.addTo(sum)
		case slices.Contains(tools, tool) && (tool == Cargo && byCargo().MatchString(name) || tool == Maven && byMaven().MatchString(name)):
			if compiled = max(compiled, e.modified); e.changed > b.newest && buildRecord().MatchString(name) {
				recorded = max(recorded, e.modified)
			}
		case e.changed > b.newest, e.empty && !b.empty[e.name]:
			return false, os.Remove(filepath.Join(b.top, e.name))
		}
		return true, nil
	})
	return err == nil && recorded > 0 && compiled == recorded && bytes.Equal(sum.Sum(nil), b.outside)
}

// locate returns the tool whose folder holds a path, if any, and the path from that folder.
func (b *Build) locate(name string) (tool Tool, inside string) {
	for folder := name; folder != "."; folder = path.Dir(folder) {
		if tool, found := b.folders[folder]; found {
			return tool, strings.TrimPrefix(name[len(folder):], "/")
		}
	}
	return "", ""
}
