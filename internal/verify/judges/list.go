package judges

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lead/internal/text"
)

// List is the entries of a plan's "Files:" lines: paths, folders and globs.
type List []string

// Covers reports whether an entry is the file, a glob for it or a folder above it.
func (l List) Covers(file string) bool {
	return slices.ContainsFunc(l, func(entry string) bool {
		entry = path.Clean(entry)
		matched, _ := doublestar.Match(entry, file) // A bad pattern matches nothing.
		return matched || entry == file || strings.HasPrefix(file, entry+"/")
	})
}

// Has reports whether the list hands a judge to the author. An entry may leave
// out leading folders. A folder of source does not hand over the tests in it.
func (l List) Has(file string) bool {
	return slices.ContainsFunc(l, func(entry string) bool {
		entry = path.Clean(entry)
		if strings.HasPrefix(file, entry+"/") {
			return KindOf(entry+"/file") != Work || KindOf(file) == Work
		}
		return List{entry}.Covers(file) || refersTo(entry, file)
	})
}

func (l List) hasFile(f File) bool { return l.Has(f.Path) || l.Has(f.oldPath()) }

// refersTo lets a name leave out folders, unless they make it another kind of
// code: cart.py does not stand for tests/cart.py.
func refersTo(name, file string) bool {
	return strings.HasSuffix("/"+file, "/"+name) && (!IsCode(file) || KindOf(name) == KindOf(file))
}

// Protection says why only "Files:" can permit a change to a file, or returns "".
func Protection(f File) string {
	for _, name := range []string{f.Path, f.oldPath()} {
		switch {
		case strings.EqualFold(path.Base(name), "lead.yaml"), strings.EqualFold(name, ".worktreeinclude"):
			return "it holds the lead's own settings"
		case runsUnasked().MatchString(name):
			return "it can run commands when the project is merely opened or committed to"
		case checksPath().MatchString(name), !f.Added && specPath().MatchString(name):
			return "it belongs to another SPEC"
		}
	}
	return ""
}

var (
	// runsUnasked matches git hooks, and the settings of shells, editors and coding agents.
	runsUnasked = text.Pattern(`(?i)(^|/)(` +
		`\.(husky|githooks|git-hooks|lefthook|claude|codex|gemini|cursor|opencode|windsurf|continue|vscode|idea|zed|devcontainer|mise)/.*|` +
		`\.kiro/(hooks|settings)/.*|\.github/hooks/.*|\.moai/(hooks|config)/.*|` +
		`\.?lefthook(-local)?\.\w+|\.pre-commit-config\.ya?ml|\.(husky|lintstaged)rc(\.\w+)?|\.?simple-git-hooks\.\w+|` +
		`\.mcp\.json|opencode\.jsonc?|\.aider\.conf\.yml|\.devcontainer\.json|[^/]*\.code-workspace|` +
		`\.envrc|\.?mise(\.\w+)?\.toml|\.(nvim\.lua|nvimrc|exrc|vimrc|dir-locals\.el|lazy\.lua)` +
		`)$`)
	// specPath matches the documents in each format's folder of SPECs.
	specPath   = text.Pattern(`(?i)(^|/)(\.moai/specs|\.kiro/specs|openspec/changes|docs/plans|specs/\d+-[^/]+)/.*\.md$`)
	checksPath = text.Pattern(`(?i)(^|/)(\.moai/specs|\.kiro/specs|openspec/changes|specs)/[^/]+/checks\.md$|\.checks\.md$`)
)
