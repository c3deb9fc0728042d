package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/disk"
	"lead/internal/problem"
)

// isolatedAttributes outranks every .gitattributes. Line ends are still
// converted, as in a fresh clone; nothing else may rewrite a file, hide a diff
// or settle a conflict.
const isolatedAttributes = "* -ident !working-tree-encoding !diff !merge !conflict-marker-size\n"

// Isolated is the git that reads and writes agents' files. It has a git
// directory of its own and shares only objects with the user's. No config is
// read, so a .gitattributes has no filter or driver to name.
func (r *Repo) Isolated(ctx context.Context) (Command, error) {
	dir, err := r.isolatedDir.get(r.makeIsolatedDir)
	if err != nil {
		return Command{}, problem.ExplainFullDisk(err)
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	g := Command{dir: dir, env: env}.With("LC_ALL=C", "GIT_DIR="+dir, "GIT_OBJECT_DIRECTORY="+r.ObjectsDir(),
		"GIT_SHALLOW_FILE="+filepath.Join(r.CommonDir, "shallow"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_ATTR_NOSYSTEM=1").
		Set("core.hooksPath="+os.DevNull, "core.attributesFile="+os.DevNull, "core.quotePath=false", "core.safecrlf=false",
			"index.version=2", "index.skipHash=true").streamLargeFiles()
	return g, ctx.Err()
}

// ObjectsDir is the folder of the repository's objects.
func (r *Repo) ObjectsDir() string { return filepath.Join(r.CommonDir, "objects") }

func (r *Repo) makeIsolatedDir() (string, error) {
	dir := filepath.Join(r.CacheDir, "git")
	if err := os.MkdirAll(filepath.Join(dir, "refs"), 0o700); err != nil {
		return "", err
	}
	for name, content := range map[string]string{
		"git/HEAD":            "ref: refs/heads/none\n",
		"git/config":          r.MinimalConfig(),
		"git/info/attributes": isolatedAttributes,
		OwnerFile:             r.CommonDir,
		// The cache folder is inside the repository when the home folder is one.
		".gitignore": "*\n",
	} {
		file := filepath.Join(r.CacheDir, name)
		if old, err := os.ReadFile(file); err == nil && bytes.Equal(old, []byte(content)) {
			continue
		}
		if err := disk.ReplaceFile(file, []byte(content)); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// MinimalConfig is a config file with only what git needs to read the repository's objects.
func (r *Repo) MinimalConfig() string {
	if r.objectFormat == "sha1" {
		return "[core]\n\trepositoryformatversion = 0\n"
	}
	return fmt.Sprintf("[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = %s\n", r.objectFormat)
}

// OwnerFile, in a CacheDir, holds the CommonDir that it serves.
const OwnerFile = "repository"
