package role

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"lead/internal/text"
)

// importHops is how deep imports are followed.
const importHops = 5

var (
	codeInGuide = text.Pattern("(?ms)^ *```.*?^ *```|^ *~~~.*?^ *~~~|`[^`\n]*`")
	importMark  = text.Pattern(`(?:^|\s)@((?:\\ |\S)+)`)
)

// withImports adds the files that guides import with @path, as Claude Code reads
// them: from the importing file's folder, and not inside code. Together they may
// be as long as one guide.
func withImports(files fs.FS, guides []Guide) []Guide {
	room, level := guideLimit, guides
	for range importHops {
		known := len(guides)
		for _, guide := range level {
			for _, match := range importMark().FindAllStringSubmatch(codeInGuide().ReplaceAllString(guide.Text, ""), -1) {
				imported, ok := readImport(files, path.Join(path.Dir(guide.Name), strings.ReplaceAll(match[1], `\ `, " ")))
				if ok && room > 0 && !slices.ContainsFunc(guides, func(g Guide) bool { return g.Name == imported.Name || g.Text == imported.Text }) {
					imported.Text = text.Clip(imported.Text, room)
					guides, room = append(guides, imported), room-len(imported.Text)
				}
			}
		}
		level = guides[known:]
	}
	return guides
}

// readImport reads no hidden file, such as .env, and nothing of git's: what it reads goes to a model.
func readImport(files fs.FS, name string) (Guide, bool) {
	name, _, _ = strings.Cut(name, "#")
	for _, name := range []string{name, strings.TrimRight(name, ".,;:!?)")} {
		if strings.HasPrefix(path.Base(name), ".") || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
			continue
		}
		if info, err := fs.Stat(files, name); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
			continue
		}
		data, _ := fs.ReadFile(files, name)
		body := strings.TrimSpace(text.Decode(data))
		return Guide{name, body}, body != "" && utf8.ValidString(body) && !strings.ContainsRune(body, 0)
	}
	return Guide{}, false
}
