package verify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"lead/internal/check"
	"lead/internal/text"
)

// standInsForBuilt returns a folder for PATH in which each program that the
// script calls by name, and that the project itself provides, starts the
// project's version. A copy that the user has installed would prove nothing.
func (v *verification) standInsForBuilt(script check.Script, r *execution) ([]string, error) {
	var dir string
	for _, name := range script.Programs() {
		own := v.ownProgram(name)
		if own.start == "" {
			continue
		}
		if own.displaces {
			r.substituted = append(r.substituted, name)
		}
		if dir == "" {
			var err error
			if dir, err = os.MkdirTemp(v.site.Temp, "built-"); err != nil {
				return nil, err
			}
		}
		standIn := fmt.Sprintf("#!/usr/bin/env bash\nproject=%s\n%s\n", text.ShellWord(v.site.Dir), own.start)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(standIn), 0o755); err != nil {
			return nil, err
		}
	}
	if dir == "" {
		return nil, nil
	}
	return []string{dir}, nil
}

// program is how a name that a check calls is started.
type program struct {
	// start is the shell text that starts the project's own version, and empty if the name is not the project's.
	start string
	// displaces is set when only the work says that the name is the project's, and such a program is installed.
	displaces bool
}

// ownProgram finds the project's own program of this name. Whether an installed
// one is the project's is for the user's checkout and the plan to say: an author
// must not be able to put a program of their own in the place of a tool.
func (v *verification) ownProgram(name string) program {
	if !programName().MatchString(name) || check.IsStandardTool(name) {
		return program{}
	}
	own := builtBy(os.DirFS(v.repo.Root), name) != "" || v.plansProgram(name)
	_, err := exec.LookPath(name)
	installed := err == nil
	if !own && (check.IsProjectTool(name) || installed && !v.Spec.Mentions(name)) {
		return program{}
	}
	if root, err := os.OpenRoot(v.site.Dir); err == nil {
		defer root.Close()
		if start := builtBy(root.FS(), name); start != "" {
			return program{start, installed && !own}
		}
	}
	if own {
		return program{start: fmt.Sprintf(`echo "%s: this commit does not provide it, and an installed copy does not count" >&2; exit 127`, name)}
	}
	return program{}
}

var programName = text.Pattern(`^\w[\w.-]*$`)

func (v *verification) plansProgram(name string) bool {
	if v.Spec == nil {
		return false
	}
	for _, milestone := range v.Spec.Work() {
		if slices.ContainsFunc(milestone.Files, func(file string) bool {
			return strings.HasPrefix(file, "cmd/"+name+"/") || file == "bin/"+name || file == "src/bin/"+name+".rs"
		}) {
			return true
		}
	}
	return false
}

func builtBy(project fs.FS, name string) string {
	read := func(file string) string {
		// A file that cannot be read declares nothing.
		data, _ := fs.ReadFile(project, file)
		return text.Decode(data)
	}
	isFile := func(file string) bool { info, err := fs.Stat(project, file); return err == nil && !info.IsDir() }
	goBuild := func(folder string) string {
		return `[ -e "$TMPDIR/built/` + name + `" ] || go -C "$project" build -o "$TMPDIR/built/` + name + `" ` + folder + " || exit\n" +
			`exec "$TMPDIR/built/` + name + `" "$@"`
	}

	if sources, _ := fs.Glob(project, "cmd/"+name+"/*.go"); len(sources) > 0 {
		return goBuild("./cmd/" + name)
	}
	if unversioned, _, _ := module.SplitPathVersion(modfile.ModulePath([]byte(read("go.mod")))); isFile("main.go") && path.Base(unversioned) == name {
		return goBuild(".")
	}
	for _, crate := range []string{".", "crates/" + name, name} {
		if isFile(path.Join(crate, "src/bin", name+".rs")) || crateBuilds(read(path.Join(crate, "Cargo.toml")), name, isFile(path.Join(crate, "src/main.rs"))) {
			return fmt.Sprintf(`exec cargo run -q --manifest-path "$project/%s/Cargo.toml" --bin %s -- "$@"`, crate, name)
		}
	}
	if file := packageBin(read("package.json"), name); file != "" {
		return `exec node "$project"/` + text.ShellWord(file) + ` "$@"`
	}
	if entry := entryPoint().FindStringSubmatch(pythonScript(read("pyproject.toml"), name)); entry != nil {
		return fmt.Sprintf(`PYTHONPATH=$project:$project/src exec python3 -c 'import sys; sys.argv[0] = "%s"; from %s import %s as main; sys.exit(main())' "$@"`, name, entry[1], entry[2])
	}
	if isFile("bin/"+name) || regexp.MustCompile(fmt.Sprintf(`(?m)-o (\S*/)?%[1]s\s|^(bin|build)/%[1]s:`, regexp.QuoteMeta(name))).MatchString(read("Makefile")) {
		return fmt.Sprintf(`for program in "$project"/{bin/,build/,dist/,}%[1]s; do [ -f "$program" ] && exec "$program" "$@"; done`+"\n"+
			`make -s -C "$project" >&2 && for program in "$project"/{bin/,build/,dist/,}%[1]s; do [ -f "$program" ] && exec "$program" "$@"; done`+"\n"+
			`echo "%[1]s: the project did not build it, and an installed copy does not count" >&2; exit 127`, name)
	}
	return ""
}

// packageBin returns the file that package.json installs under this name.
func packageBin(manifest, name string) string {
	var several struct{ Bin map[string]string }
	if json.Unmarshal([]byte(manifest), &several) == nil {
		return several.Bin[name]
	}
	var one struct{ Name, Bin string }
	if json.Unmarshal([]byte(manifest), &one) == nil && path.Base(one.Name) == name {
		return one.Bin
	}
	return ""
}

// crateBuilds reports whether Cargo.toml declares a program of this name.
func crateBuilds(manifest, name string, hasMain bool) bool {
	type target struct{ Name string }
	var crate struct {
		Package target
		Bin     []target
	}
	return toml.Unmarshal([]byte(manifest), &crate) == nil && (slices.Contains(crate.Bin, target{name}) || hasMain && crate.Package.Name == name)
}

// pythonScript returns the entry point that pyproject.toml installs under this name.
func pythonScript(manifest, name string) string {
	type scripts struct{ Scripts map[string]string }
	var project struct {
		Project scripts
		Tool    struct{ Poetry scripts }
	}
	_ = toml.Unmarshal([]byte(manifest), &project) // What cannot be read declares nothing.
	return cmp.Or(project.Project.Scripts[name], project.Tool.Poetry.Scripts[name])
}

var entryPoint = text.Pattern(`^([\w.]+):(\w+)$`)
