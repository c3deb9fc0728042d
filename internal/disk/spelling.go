package disk

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Spelling returns a slash-separated path below top as the disk spells it. Where
// the disk ignores case, as a Mac's does, that may differ from the name that was asked for.
func Spelling(top, name string) string {
	spelled := ""
	for part := range strings.SplitSeq(name, "/") {
		entries, _ := os.ReadDir(filepath.Join(top, spelled)) // What cannot be listed keeps its name.
		listed := slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == part })
		if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), part) }); i >= 0 && !listed && Exists(filepath.Join(top, spelled, part)) {
			part = entries[i].Name()
		}
		spelled = path.Join(spelled, part)
	}
	return spelled
}
