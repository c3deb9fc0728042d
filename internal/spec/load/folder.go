package load

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/check/shell"
	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/text"
)

// folders finds the commands that are meant for a folder other than the project's root. It
// never moves one there: a wrong guess would fail honest work, while the binder can look.
type folders struct {
	spec    *spec.Spec
	project project
	// said has the folder that a plan's words give to the commands of a line.
	said map[spec.Pos]string
	// ofTool has the same by a command's first word, since a plan may say it in one step only.
	ofTool map[string]string
	// nested has the folder of each manifest that is not at the root, once that was looked up.
	nested map[string]string
	warned map[spec.Pos]bool
	// planned has the plan's paths by each name in them, so that a long plan is not searched for every command.
	planned map[string][]string
}

func newFolders(s *spec.Spec, p project, docs []*md.Doc) folders {
	f := folders{spec: s, project: p, said: map[spec.Pos]string{}, ofTool: map[string]string{}, nested: map[string]string{}, warned: map[spec.Pos]bool{},
		planned: map[string][]string{}}
	for _, file := range p.planned {
		for name := range strings.SplitSeq(file, "/") {
			f.planned[name] = append(f.planned[name], file)
		}
	}
	for _, doc := range docs {
		if slices.ContainsFunc(s.Criteria, func(c spec.Criterion) bool { return c.ScriptFile == doc.Name && len(c.Scripts) > 0 }) {
			f.readWords(doc)
		}
	}
	return f
}

var (
	// inFolder matches "from `web/`", "in the web directory" and "cwd: `web`".
	inFolder = text.Pattern("(?i)\\b(?:from|in|inside|within|cwd|working directory)(?: the| is|\\W{0,3}) ?[ (](`?)([\\w@][\\w./@-]*)`?( director| folder| dir\\b)?")
	// ofAllCommands matches what makes that hold for the rest of the file.
	ofAllCommands = text.Pattern(`(?i)\b(?:commands|cwd|working directory)\b[^.;]{0,60}$`)
)

// readWords notes the folder that holds for each line: that of its own block, of the
// last block of the section that ends in a colon, or of a remark on all commands.
func (f folders) readWords(doc *md.Doc) {
	var ofFile, ofSection string
	for _, b := range doc.Blocks {
		if b.Kind == md.Heading {
			ofSection = ""
		}
		own := ""
		if b.Kind != md.Code {
			var standing bool
			if own, standing = f.namedIn(b.Text); standing {
				ofFile = own
			} else if own != "" && (b.Kind == md.Heading || strings.HasSuffix(strings.TrimRight(b.Text, "* "), ":")) {
				ofSection = own
			}
		}
		if own != "" && strings.HasPrefix(md.Lower(md.Unadorned(b.Text)), "run") {
			f.noteTools(b, own)
		}
		for line := b.Line; line <= b.End && own+ofSection+ofFile != ""; line++ {
			f.said[spec.Pos{File: doc.Name, Line: line}] = cmp.Or(own, ofSection, ofFile)
		}
	}
}

func (f folders) noteTools(b md.Block, folder string) {
	for _, span := range md.Spans(b.Text) {
		if tool, _, ok := strings.Cut(span.Code, " "); ok && (tool == "npx" || check.IsToolchain(tool) || check.IsProjectTool(tool)) {
			f.ofTool[tool] = folder
		}
	}
}

// namedIn returns the folder in which words say to be, and whether they say it of all commands.
func (f folders) namedIn(words string) (folder string, standing bool) {
	for _, span := range md.Spans(words) {
		if folder, ok := strings.CutPrefix(span.Code, "cd "); ok && !strings.ContainsAny(folder, " $") {
			return path.Clean(folder), md.Says(words, "commands")
		}
	}
	for _, at := range inFolder().FindAllStringSubmatchIndex(words, -1) {
		name, quoted, called := words[at[4]:at[5]], at[3] > at[2], at[6] >= 0
		before := words[max(0, at[0]-80):at[4]]
		// After a result, as in "no errors in `src/`", the folder is only where to look.
		lead := strings.TrimRight(words[:at[0]], "* \n")
		placed := lead == "" || strings.ContainsAny(lead[len(lead)-1:], "`(:.") || runsIn().MatchString(before)
		if placed && (strings.HasSuffix(name, "/") || called && quoted || (called || quoted) && f.hasFolder(name)) {
			return path.Clean(name), ofAllCommands().MatchString(before)
		}
	}
	return "", false
}

// runsIn matches words that lead from running something straight to a place.
var runsIn = text.Pattern("(?i)\\b(?:run|runs|execute|executed|commands?|cwd|working directory)\\b[^.;:`]{0,40}[: *]*`?$")

// whyElsewhere says why a quoted command is not run from the root, or returns "".
// A fence runs as it is written, so there the reason is a warning.
func (f folders) whyElsewhere(script check.Script, at spec.Pos, quoted bool) string {
	var why, warning string
	if folder := f.meantFor(script, at); folder != "" {
		why = fmt.Sprintf("it seems to be meant for the folder %s; write `cd %[1]s && ` before it", folder)
		warning = "this check will run in the project's root, but seems to be meant for the folder " + folder
	} else if from, to := f.strayCD(script); to != "" {
		why = fmt.Sprintf("its `cd %s` would start from %s, where an earlier line went; put each line in parentheses", to, from)
		warning = "this check will run as one script, so " + why
	}
	if quoted {
		return why
	}
	if why != "" && !f.warned[at] {
		f.warned[at] = true
		f.spec.Warn(at, "%s", warning)
	}
	return ""
}

var (
	// leadingCD matches a line that begins by going down into a folder.
	leadingCD = text.Pattern(`^cd +(\w[\w./@-]*) *(?:&&|;|$)`)
	// goesBack matches what leaves a folder again.
	goesBack = text.Pattern(`\bcd +(?:\.\.|[-/"$~])|\bpopd\b`)
)

// strayCD finds a line that goes to a folder as if from the root, although an earlier line has left it.
func (f folders) strayCD(script check.Script) (from, to string) {
	for _, st := range script.Statements {
		if match := leadingCD().FindStringSubmatch(st.Text); match != nil {
			to := path.Clean(match[1])
			if from != "" && (to == from || f.hasFolder(to)) && !f.hasFolder(path.Join(from, to)) {
				return from, to
			}
			from = path.Join(from, to)
		}
		if goesBack().MatchString(st.Text) {
			from = ""
		}
	}
	return "", ""
}

// meantFor returns the folder that a script needs and does not itself go to.
func (f folders) meantFor(script check.Script, at spec.Pos) string {
	var calls []shell.Call
	for _, sh := range script.Shapes() {
		calls = append(calls, sh.Calls...)
	}
	if slices.ContainsFunc(calls, choosesFolder) {
		return ""
	}
	tool, _, _ := strings.Cut(script.Statements[0].Text, " ")
	if said := cmp.Or(f.said[at], f.ofTool[tool]); said != "" && said != "." && !strings.Contains(script.Source, said+"/") && !strings.Contains(script.Source, " "+said) {
		return said
	}
	for _, c := range calls {
		if folder := cmp.Or(f.ofManifest(c), f.ofOperands(c)); folder != "" {
			return folder
		}
	}
	return ""
}

func choosesFolder(c shell.Call) bool {
	return c.Is("cd pushd") || c.Role != shell.Searcher && slices.ContainsFunc(c.Args, func(arg string) bool {
		option, _, _ := strings.Cut(arg, "=")
		return text.OneOf(option, "-C -f --prefix --dir --cwd --directory --project --manifest-path")
	})
}

// ofManifest returns a folder that has the file by which a tool knows a project, if the root will have none.
func (f folders) ofManifest(c shell.Call) string {
	var manifest string
	switch {
	case c.Is("npm pnpm yarn") || c.WrappedBy("npx"):
		manifest = "package.json"
	case c.Is("cargo"):
		manifest = "Cargo.toml"
	case c.Is("uv poetry") || c.WrappedBy("uv") || c.WrappedBy("poetry"):
		manifest = "pyproject.toml"
	case c.Is("mvn"):
		manifest = "pom.xml"
	case c.Is("make"):
		manifest = "Makefile"
	case c.Is("go") && c.Role == shell.Runner && !exists(filepath.Join(f.project.root, "go.work")):
		manifest = "go.mod"
	default:
		return ""
	}
	folder, known := f.nested[manifest]
	if p := f.project; !known && !exists(filepath.Join(p.root, manifest)) && !slices.Contains(p.planned, manifest) {
		folder, _ = strings.CutSuffix(cmp.Or(endingIn(p.planned, manifest), endingIn(p.files(), manifest)), "/"+manifest)
	}
	f.nested[manifest] = folder
	return folder
}

// ofOperands returns the folder in which the plan puts a file that a test is given by a shorter path.
func (f folders) ofOperands(c shell.Call) string {
	if c.Role != shell.Runner {
		return ""
	}
	for _, operand := range c.Operands() {
		name, _, _ := strings.Cut(path.Clean(operand), "::")
		full := endingIn(f.planned[path.Base(name)], name)
		if full != "" && strings.Contains(name, "/") && !exists(filepath.Join(f.project.root, name)) && !slices.ContainsFunc(f.project.listed, covers(name)) {
			return strings.TrimSuffix(full, "/"+name)
		}
	}
	return ""
}

// hasFolder reports whether a folder of the project exists, or is planned.
func (f folders) hasFolder(name string) bool {
	holds := func(file string) bool { return strings.HasPrefix(file, name+"/") }
	return isDir(filepath.Join(f.project.root, name)) || slices.ContainsFunc(f.planned[path.Base(name)], holds)
}
