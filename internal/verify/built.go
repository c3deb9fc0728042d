package verify

import (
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

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/text"
)

// standInsForBuilt returns a folder for PATH in which each program that the
// script calls by name, and that the project itself provides, starts the
// project's version. A copy that the user has installed would prove nothing.
func (q *inquiry) standInsForBuilt(script check.Script) ([]string, error) {
	var dir string
	for _, name := range script.Programs() {
		start := q.howToStart(name)
		if start == "" {
			continue
		}
		if dir == "" {
			var err error
			if dir, err = os.MkdirTemp(q.site.Temp, "built-"); err != nil {
				return nil, err
			}
		}
		standIn := fmt.Sprintf("#!/usr/bin/env bash\nproject=%s\n%s\n", text.ShellWord(q.site.Dir), start)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(standIn), 0o755); err != nil {
			return nil, err
		}
	}
	if dir == "" {
		return nil, nil
	}
	return []string{dir}, nil
}

// howToStart returns the shell text that starts the project's own program of
// this name, or "" if it has none. Whether an installed program is the project's
// is for the user's checkout and the plan to say: an author must not be able to
// put a program of their own in the place of a tool.
func (q *inquiry) howToStart(name string) string {
	if !regexp.MustCompile(`^\w[\w.-]*$`).MatchString(name) || among(inspectors+drivers+shells+" git diff cmp sleep env ", name) {
		return ""
	}
	own := builtBy(os.DirFS(q.repo.Root), name) != "" || q.plansProgram(name)
	if _, err := exec.LookPath(name); !own && (among(analysers+runners, name) || err == nil && !q.plansInProse(name)) {
		return ""
	}
	if root, err := os.OpenRoot(q.site.Dir); err == nil {
		defer root.Close()
		if start := builtBy(root.FS(), name); start != "" {
			return start
		}
	}
	if own {
		return fmt.Sprintf(`echo "%s: this commit does not provide it, and an installed copy does not count" >&2; exit 127`, name)
	}
	return ""
}

// plansInProse reports whether a milestone speaks of adding or building something of this name.
func (q *inquiry) plansInProse(name string) bool {
	provides := regexp.MustCompile(`(?i)\b(add|build|creat|implement|install|introduc|provid|set up|ship|writ)\w*\b[^.\n]{0,60}\b` + regexp.QuoteMeta(name) + `\b`)
	return q.Spec != nil && slices.ContainsFunc(q.Spec.Work(), func(m spec.Milestone) bool { return provides.MatchString(m.Title + "\n" + m.Text) })
}

func (q *inquiry) plansProgram(name string) bool {
	if q.Spec == nil {
		return false
	}
	for _, milestone := range q.Spec.Work() {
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
	find := func(file, pattern string) []string {
		return regexp.MustCompile(strings.ReplaceAll(pattern, "NAME", regexp.QuoteMeta(name))).FindStringSubmatch(read(file))
	}
	isFile := func(file string) bool { info, err := fs.Stat(project, file); return err == nil && !info.IsDir() }
	goBuild := func(folder string) string {
		return `[ -e "$TMPDIR/built/` + name + `" ] || go -C "$project" build -o "$TMPDIR/built/` + name + `" ` + folder + " || exit\n" +
			`exec "$TMPDIR/built/` + name + `" "$@"`
	}

	if sources, _ := fs.Glob(project, "cmd/"+name+"/*.go"); len(sources) > 0 {
		return goBuild("./cmd/" + name)
	}
	if isFile("main.go") && find("go.mod", `(?m)^module (\S*/)?NAME(/v\d+)?\s*$`) != nil {
		return goBuild(".")
	}
	for _, crate := range []string{".", "crates/" + name, name} {
		declared := find(path.Join(crate, "Cargo.toml"), `(\[\[bin\]\]|\[package\])[^\[]*\bname\s*=\s*"NAME"`)
		if isFile(path.Join(crate, "src/bin", name+".rs")) || declared != nil && (declared[1] == "[[bin]]" || isFile(path.Join(crate, "src/main.rs"))) {
			return fmt.Sprintf(`exec cargo run -q --manifest-path "$project/%s/Cargo.toml" --bin %s -- "$@"`, crate, name)
		}
	}
	if file := packageBin(read("package.json"), name); file != "" {
		return `exec node "$project"/` + text.ShellWord(file) + ` "$@"`
	}
	if entry := find("pyproject.toml", `(?m)^"?NAME"?\s*=\s*"([\w.]+):(\w+)"`); entry != nil {
		return fmt.Sprintf(`PYTHONPATH=$project:$project/src exec python3 -c 'import sys; sys.argv[0] = "%s"; from %s import %s as main; sys.exit(main())' "$@"`, name, entry[1], entry[2])
	}
	if isFile("bin/"+name) || find("Makefile", `(?m)-o (\S*/)?NAME\s|^(bin|build)/NAME:`) != nil {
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
