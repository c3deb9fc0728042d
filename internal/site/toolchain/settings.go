package toolchain

import (
	"os"
	"path/filepath"
	"strings"

	"lead/internal/disk"
	"lead/internal/text"
)

var (
	// pathInValue matches a path in a list, after an option such as -I, or in a file URL.
	pathInValue = text.Pattern(`(?:file://|^|[\s:,="']|(?:^|\s)-[IL])(/[^/\s:,"'][^\s:,"']*)`)
	// pathSetting matches a line of a package manager's settings that names certificates or a mirror on disk.
	pathSetting = text.Pattern(`(?im)^\s*"?(?:cafile|(?:https)?caFilePath|cainfo|cert|ssl_verify|find-links|directory|local-registry|yarnPath|yarn-path|yarn-offline-mirror)"?\s*[=: ]\s*(.+)$|(file:///.+)$`)
	quotedPath  = text.Pattern(`'(/[^']+)'`)
)

// AddSetting adds the files and folders that the value of a toolchain's setting names.
func (f *Finder) AddSetting(value string) {
	names := filepath.SplitList(value)
	for _, match := range pathInValue().FindAllStringSubmatch(value, -1) {
		names = append(names, match[1])
	}
	for _, name := range names {
		info, err := os.Stat(name)
		switch {
		case err != nil || !filepath.IsAbs(name):
		case info.IsDir():
			f.open(filepath.Clean(name))
		default:
			f.AddFile(name)
		}
	}
}

// AddSettingsFile adds what the text of a package manager's settings needs to reach its registry.
func (f *Finder) AddSettingsFile(content string) {
	for _, match := range pathSetting().FindAllStringSubmatch(content, -1) {
		f.AddSetting(strings.Trim(match[1]+match[2], "\"' \t\r"))
	}
}

// AddPythonSources adds the code of editable installs, given the folders that their .pth
// files list and the text of their import hooks. The rest of those projects stays closed.
func (f *Finder) AddPythonSources(dirs []string, hooks string) {
	var candidates []string
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			candidates = append(candidates, filepath.Join(dir, entry.Name()))
		}
	}
	for _, match := range quotedPath().FindAllStringSubmatch(hooks, -1) {
		candidates = append(candidates, match[1], match[1]+".py")
	}
	for _, path := range candidates {
		if filepath.Ext(path) == ".py" || disk.Exists(filepath.Join(path, "__init__.py")) {
			f.open(path)
		}
	}
}
