// Package toolchain finds the files that the user's programs need in order to
// run, so that a sandbox can show those and nothing else of the user's.
package toolchain

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/disk"
	"lead/internal/sandbox"
	"lead/internal/text"
)

// wholeMarks are entries that only a toolchain's own folder has: a Python or conda
// environment, Go's root, a JDK, rustup, Homebrew.
const wholeMarks = "pyvenv.cfg conda-meta pkg/tool lib/modules toolchains Cellar"

// codeParts are the entries beside a program's folder that hold more of its code.
// In a folder that is no project, settingsParts hold its defaults.
const (
	codeParts     = "bin sbin lib lib32 lib64 libexec include share boot node_modules dist package.json pyvenv.cfg VERSION"
	settingsParts = "etc conf plugins"
)

// versioned matches the name of a folder that holds one release, such as apache-maven-3.9.6.
var versioned = text.Pattern(`(^|[-_@v])\d+\.\d+`)

// startsProgram matches the path after "#!" or "exec" in a script.
var startsProgram = text.Pattern(`(?m)(?:\A#! *|\bexec'? +)(?:"(/[^"$]+)"|'(/[^']+)'|(/[^\s"'$;]+))(?: +"?(/[^\s"'$;]+))?`)

// Finder collects paths. It is not safe for concurrent use.
type Finder struct {
	home           string
	system, shared []string
	paths          []string
	// whole are the real folders that are open with all beneath them.
	whole                       []string
	programs, folders, prefixes map[string]bool
}

// NewFinder returns a finder for the user with this home folder.
func NewFinder(home string) *Finder {
	return &Finder{
		home: disk.RealPath(home), system: strings.Fields(installed), shared: sharedFolders(home),
		programs: map[string]bool{}, folders: map[string]bool{}, prefixes: map[string]bool{},
	}
}

// Paths returns what was found, each spelt as a program would reach it.
func (f *Finder) Paths() []string { return slices.Clone(f.paths) }

// open adds a path, unless it is a shared folder or is open already.
func (f *Finder) open(path string) {
	real, err := filepath.EvalSymlinks(path)
	if err != nil || f.isShared(real) || slices.Contains(f.paths, path) || f.isOpen(path) && f.isOpen(real) {
		return
	}
	f.paths, f.whole = append(f.paths, path), append(f.whole, real)
}

func (f *Finder) isOpen(path string) bool {
	return f.inSystem(path) || slices.ContainsFunc(f.whole, func(dir string) bool { return sandbox.Within(path, dir) })
}

// AddSearchPath adds a folder on PATH, and what its programs need. Of a shared
// folder, such as the home folder, it adds only the programs.
func (f *Finder) AddSearchPath(dir string) {
	dir = filepath.Clean(dir)
	real, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return
	}
	// Also where it is open anyway, a rule of its own keeps it read-only.
	if !f.isShared(real) && !slices.Contains(f.paths, dir) {
		f.paths = append(f.paths, dir)
	}
	f.addInstallation(real)
	f.addPrograms(real)
}

// addPrograms follows the programs in a real folder to where they lead.
func (f *Finder) addPrograms(dir string) {
	if f.folders[dir] {
		return
	}
	f.folders[dir] = true
	// A toolchain's own scripts stay within it, and so do the system's.
	scripts := !f.isOpen(dir) || dir == "/usr/local/bin"
	if !f.isShared(dir) {
		f.whole = append(f.whole, dir)
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		isLink := entry.Type() == fs.ModeSymlink
		if isLink && !f.staysInSystem(path) || !isLink && scripts {
			f.addProgram(path)
		}
	}
}

// staysInSystem is a quick test that spares following the many links in /usr/bin.
func (f *Finder) staysInSystem(link string) bool {
	if !f.inSystem(link) {
		return false
	}
	target, _ := os.Readlink(link)
	if strings.HasPrefix(target, "/etc/alternatives/") {
		target, _ = os.Readlink(target)
	}
	return !filepath.IsAbs(target) || f.inSystem(target)
}

// AddFile adds a regular file, and if it is a program, what that needs.
func (f *Finder) AddFile(path string) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		f.addProgram(path)
		f.open(path)
	}
}

// addProgram adds an executable file, its installation, and the programs that it starts.
func (f *Finder) addProgram(path string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 || f.programs[path] {
		return
	}
	f.programs[path] = true
	dir := disk.RealPath(filepath.Dir(path))
	f.addInstallation(dir)
	if target, err := os.Readlink(path); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		f.addProgram(target)
	} else {
		for _, match := range startsProgram().FindAllStringSubmatch(scriptHead(path), -1) {
			f.addProgram(match[1] + match[2] + match[3])
			// The script that a wrapper hands to an interpreter need not be executable.
			if slices.Contains([]string{".js", ".mjs", ".cjs", ".py", ".rb", ".sh", ".jar"}, filepath.Ext(match[4])) {
				f.addInstallation(disk.RealPath(filepath.Dir(match[4])))
				f.AddFile(match[4])
			}
		}
	}
	f.open(path)
}

// scriptHead returns the start of a script, and nothing for another file.
func scriptHead(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head := make([]byte, 4096)
	n, _ := file.Read(head)
	if !strings.HasPrefix(string(head[:n]), "#!") {
		return ""
	}
	return string(head[:n])
}

// addInstallation adds what was installed together with the programs in a real folder.
func (f *Finder) addInstallation(dir string) {
	if above, _, found := strings.Cut(dir+"/", "/node_modules/"); found {
		f.open(filepath.Join(above, "node_modules"))
		return
	}
	if slices.Contains([]string{"bin", "sbin", "shims", "condabin", "libexec", "dist"}, filepath.Base(dir)) {
		dir = filepath.Dir(dir)
	}
	f.AddPrefix(dir)
}

// AddPrefix adds the folder that something was installed to: all of it if it is plainly
// a toolchain's, and otherwise the parts that hold code. Tools keep logins beside those.
func (f *Finder) AddPrefix(prefix string) {
	real, err := filepath.EvalSymlinks(prefix)
	if err != nil || !filepath.IsAbs(prefix) || f.prefixes[prefix] || f.isShared(real) {
		return
	}
	f.prefixes[prefix] = true
	has := func(name string) bool { return disk.Exists(filepath.Join(real, name)) }
	switch project := has(".git"); {
	case f.inSystem(real):
		f.open(prefix)
	// Version managers are themselves clones.
	case has("shims"), has("Cellar"), !project && (slices.ContainsFunc(strings.Fields(wholeMarks), has) || versioned().MatchString(filepath.Base(real))):
		f.open(prefix)
	case project:
		f.openParts(prefix, codeParts)
	default:
		f.openParts(prefix, codeParts+" "+settingsParts)
	}
	// A Python environment runs the interpreter that it was made from.
	settings, _ := os.ReadFile(filepath.Join(real, "pyvenv.cfg"))
	for line := range strings.Lines(string(settings)) {
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == "home" {
			f.addProgram(filepath.Join(strings.TrimSpace(value), "python3"))
			f.addProgram(filepath.Join(real, "bin", "python"))
		}
	}
}

func (f *Finder) openParts(prefix, names string) {
	for name := range strings.FieldsSeq(names) {
		f.open(filepath.Join(prefix, name))
	}
}
