package site

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"lead/internal/config"
	"lead/internal/disk"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/sandbox"
	"lead/internal/site/deps"
	"lead/internal/text"
)

// keptOutput is how much of the output of a step or a service is kept, should it fail.
const keptOutput = 32 << 10

// wordEnds are the characters around a path in an error message.
const wordEnds = " \t\r\n'\"`‘’:,()"

// SetupError means that a commit's dependencies could not be installed, or that
// a service did not come up on it. On an author's commit the fault is the author's.
// Its text is redacted, and holds the end of the output.
type SetupError struct{ problem *problem.Error }

func (e *SetupError) Error() string { return e.problem.Error() }
func (e *SetupError) Unwrap() error { return e.problem }

func (s *Site) installFailure(step deps.Step, how string, output *text.Tail) error {
	if step.Tool == deps.Setup {
		return s.setupError("setup "+how, output, "mend setup in "+config.FileName)
	}
	return s.setupError(fmt.Sprintf("installing dependencies failed: %s %s", s.describe(step), how), output,
		"make that command work in a fresh clone, or give your own as setup in "+config.FileName)
}

func (s *Site) setupError(what string, output *text.Tail, fix string) error {
	said := strings.TrimSpace(text.Plain(string(s.sites.Redact([]byte(output.String())))))
	if said != "" {
		what += ":\n" + text.Clip(said, 3000)
	}
	return &SetupError{problem.Failure("%s", what).Fix("%s", cmp.Or(s.Hint(said), fix))}
}

var (
	denial       = text.Pattern(`(?i)read-only file system|permission denied|operation not permitted|EROFS|EACCES|EPERM`)
	absence      = text.Pattern(`(?i)no such file|not found|cannot find|can't (open|cd)|cannot open|does not exist|ENOENT`)
	unreachable  = text.Pattern(`(?i)unreachable|connect|resol(ve|ution)|dial (tcp|udp)|ENETUNREACH|EAI_AGAIN|ENOTFOUND|urlopen error`)
	absolutePath = text.Pattern(`(?:^|[\s'"‘(]|unix://)(/[^\s'"’:,)]+)`)
)

// Hint explains the output of a failed command if the sandbox may be the cause,
// and names the setting that allows what was denied. Otherwise it returns "".
func (s *Site) Hint(output string) string {
	output = text.Clip(output, 64<<10)
	host := s.sites.host()
	for _, path := range host.credentials {
		name, inHome := strings.CutPrefix(path, host.home+"/")
		mentioned := strings.Contains(output, path) || (inHome && strings.Contains(output, s.Home+"/"+name))
		if mentioned && exists(path) {
			return fmt.Sprintf("the sandbox hides %s; to allow it, add it to sandbox.read in %s", path, config.FileName)
		}
	}
	if hint := cmp.Or(s.checkoutHint(output), s.sideStepHint(output), s.hiddenHint(output)); hint != "" {
		return hint
	}
	if path := s.deniedPath(output); path != "" && !strings.HasPrefix(path, "/dev/tcp/") && s.sites.box.Guarantees().Files {
		if at := slices.IndexFunc(host.write, func(dir string) bool { return sandbox.Within(path, dir) && !exists(dir) }); at >= 0 {
			return fmt.Sprintf("sandbox.write in %s names %s, which has to exist first", config.FileName, host.write[at])
		}
		return fmt.Sprintf("the sandbox does not let %s be written; use $TMPDIR, or add its folder to sandbox.write in %s", path, config.FileName)
	}
	if !s.sites.cfg.Sandbox.Network && unreachable().MatchString(output) {
		return "the network is off; to allow it, set sandbox.network to true in " + config.FileName
	}
	return s.VariableHint(output)
}

// VariableHint names the setting that passes a withheld variable, if the text mentions one.
func (s *Site) VariableHint(said string) string {
	for word := range strings.FieldsFuncSeq(said, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) > 2 && slices.Contains(s.sites.host().withheld, word) {
			return fmt.Sprintf("$%s is withheld by the sandbox; to pass it, add it to sandbox.env in %s", word, config.FileName)
		}
	}
	return ""
}

// hiddenHint explains a failure to open something that exists outside the sandbox.
func (s *Site) hiddenHint(output string) string {
	if !s.Sandboxed() {
		return ""
	}
	home := s.sites.host().home
	hides := sync.OnceValue(func() func(string) bool { return s.policy(Command{}, s.workCaches()).Hides() })
	hidden := func(path string) bool {
		return exists(path) && hides()(disk.RealPath(path)) && !sandbox.Within(home, path) && !sandbox.Within(s.Tree.Top, path) && path != "/tmp"
	}
	for line := range strings.Lines(output) {
		denied := denial().MatchString(line)
		if !denied && !absence().MatchString(line) {
			continue
		}
		for _, path := range pathsIn(text.Clip(line, 2000)) {
			inHome, private := strings.CutPrefix(path, s.Home+"/")
			if private {
				path = filepath.Join(home, inHome)
			}
			switch {
			case s.owns(path):
				continue
			case hidden(path):
			case !denied && !private && hidden(filepath.Dir(path)):
				path = filepath.Dir(path)
			default:
				continue
			}
			return fmt.Sprintf("the sandbox hides %s; to allow it, add it to sandbox.read in %s, or to sandbox.write if it is written", text.Line(path, 200), config.FileName)
		}
	}
	return ""
}

// pathsIn returns what may be absolute paths in a message, which does not tell whether a space ends one.
func pathsIn(line string) (paths []string) {
	for _, match := range absolutePath().FindAllStringSubmatchIndex(line, 8) {
		rest := line[match[2]:]
		paths = append(paths, filepath.Clean(rest[:strings.IndexAny(rest+"\n", wordEnds[1:])]), filepath.Clean(line[match[2]:match[3]]))
	}
	return paths
}

// sideStepHint explains a missing Python module by an install that failed and was passed over.
func (s *Site) sideStepHint(output string) string {
	if strings.Contains(output, "No module named") {
		for _, step := range s.sites.failedSteps.Range {
			return fmt.Sprintf("%s failed; make it work in a fresh clone, or give your own as setup in %s", step, config.FileName)
		}
	}
	return ""
}

// checkoutHint explains a check that failed because it reached for the user's checkout.
func (s *Site) checkoutHint(output string) string {
	if !s.Sandboxed() {
		return ""
	}
	why := "an agent sees only its worktree, and not the files in your checkout"
	if s.use == Check {
		why = "a check sees only the commit, and not the files in your checkout"
	}
	for line := range strings.Lines(output) {
		if s.checkout.editable && strings.Contains(line, "No module named") {
			return why + ", to which an editable Python install points; install the project with setup in " + config.FileName
		}
		if !denial().MatchString(line) && !absence().MatchString(line) {
			continue
		}
		if path := s.hiddenPathIn(line); path != "" {
			return fmt.Sprintf("%s, such as %s; name it from the project's root, and commit it or list it in %s", why, text.Line(path, 200), git.IncludeFile)
		}
	}
	return ""
}

// hiddenPathIn returns the part of a checkout that a line names: outright, by way of ~, or by way of a link.
func (s *Site) hiddenPathIn(line string) string {
	line = strings.ReplaceAll(text.Clip(line, 2000), s.Home+"/", s.sites.host().home+"/")
	var names []string
	for _, top := range s.checkout.hidden {
		// The path of a checkout may hold spaces.
		if _, rest, found := strings.Cut(line, top); found {
			names = append(names, top+rest[:strings.IndexAny(rest+"\n", wordEnds)])
		}
	}
	for _, name := range append(names, strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(wordEnds, r) })...) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(s.Dir, name)
		}
		if path := disk.RealPath(name); s.checkout.hides(path) && exists(path) {
			return path
		}
	}
	return ""
}

// deniedPath returns the last path outside the site on a line that tells of a denial.
func (s *Site) deniedPath(output string) string {
	for line := range strings.Lines(output) {
		if !denial().MatchString(line) {
			continue
		}
		for _, match := range slices.Backward(absolutePath().FindAllStringSubmatch(line, -1)) {
			// A line may start with the program that complains.
			if path := match[1]; !s.owns(path) && !slices.ContainsFunc([]string{"/bin", "/usr/bin"}, func(dir string) bool {
				return strings.HasPrefix(line, path) && sandbox.Within(path, dir)
			}) {
				return text.Line(path, 200)
			}
		}
	}
	return ""
}
