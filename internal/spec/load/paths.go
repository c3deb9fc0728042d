package load

import (
	"path"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/shell"
	"lead/internal/text"
)

// neededPaths returns the files and folders that a script of one statement reads,
// and fails without. It returns none if the statement could itself make them.
func neededPaths(s check.Script) []string {
	if len(s.Statements) != 1 {
		return nil
	}
	sh := s.Shapes()[0]
	var paths []string
	for _, c := range sh.Calls {
		switch {
		case c.Is("grep egrep fgrep rg cat head tail wc diff cmp jq yq awk sed") && c.Role != shell.Setup:
			paths = append(paths, c.Files()...)
		case c.Is("test [") && len(sh.Calls) == 1 && !s.Statements[0].ExpectsFailure() && text.OneOf(strings.Join(c.Args[:min(1, len(c.Args))], ""), "-e -f -d -s -x"):
			paths = append(paths, c.Subcommand())
		case !c.Measures() && c.Role != shell.Printer:
			return nil
		}
	}
	named := s.Paths()
	return slices.DeleteFunc(named, func(name string) bool {
		return !slices.ContainsFunc(paths, func(p string) bool { return path.Clean(p) == name })
	})
}
