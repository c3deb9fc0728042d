package workspace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/problem"
)

// sealedAttributes outranks every .gitattributes. Line ends are still
// converted, as in a fresh clone; nothing else may rewrite a file, hide a diff
// or settle a conflict.
const sealedAttributes = "* -ident !working-tree-encoding !diff !merge !conflict-marker-size\n"

// sealedGit is the git that reads and writes agents' files. It has a git
// directory of its own and shares only objects with the user's. No config is
// read, so a .gitattributes has no filter or driver to name.
func (r *Repo) sealedGit(ctx context.Context) (git, error) {
	dir, err := r.sealed.get(r.makeSealedDir)
	if err != nil {
		return git{}, problem.ExplainFullDisk(err)
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	g := git{dir: dir, env: env}.with("LC_ALL=C", "GIT_DIR="+dir, "GIT_OBJECT_DIRECTORY="+r.objectsDir(),
		"GIT_SHALLOW_FILE="+filepath.Join(r.CommonDir, "shallow"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_ATTR_NOSYSTEM=1").
		set("core.hooksPath="+os.DevNull, "core.attributesFile="+os.DevNull, "core.quotePath=false", "core.safecrlf=false",
			"index.version=2", "index.skipHash=true", "checkout.workers=0")
	return g, ctx.Err()
}

func (r *Repo) objectsDir() string { return filepath.Join(r.CommonDir, "objects") }

func (r *Repo) makeSealedDir() (string, error) {
	dir := filepath.Join(r.CacheDir, "git")
	if err := os.MkdirAll(filepath.Join(dir, "refs"), 0o700); err != nil {
		return "", err
	}
	for name, content := range map[string]string{
		"git/HEAD":            "ref: refs/heads/none\n",
		"git/config":          r.minimalConfig(),
		"git/info/attributes": sealedAttributes,
		ownerFile:             r.CommonDir,
		// The cache folder is inside the repository when the home folder is one.
		".gitignore": "*\n",
	} {
		file := filepath.Join(r.CacheDir, name)
		if old, err := os.ReadFile(file); err == nil && bytes.Equal(old, []byte(content)) {
			continue
		}
		if err := ReplaceFile(file, []byte(content)); err != nil {
			return "", err
		}
	}
	return dir, nil
}

func (r *Repo) minimalConfig() string {
	if r.objectFormat == "sha1" {
		return "[core]\n\trepositoryformatversion = 0\n"
	}
	return fmt.Sprintf("[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = %s\n", r.objectFormat)
}
