package prose

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check/shell"
	"lead/internal/text"
)

// placeholder returns the first blank that a reader was meant to fill in.
func placeholder(source string, file *syntax.File) string {
	// "git diff <base>..HEAD" parses, as two redirections.
	for r := range shell.Nodes[*syntax.Redirect](file) {
		if at := shell.Offset(r.OpPos); r.Op == syntax.RdrIn && at < len(source) {
			line, _, _ := strings.Cut(source[at:], "\n")
			if hole := angled().FindString(line); hole != "" && strings.HasPrefix(line, hole) && !strings.HasSuffix(hole, " 2>") {
				return hole
			}
		}
	}
	for c := range shell.Nodes[*syntax.CallExpr](file) {
		for _, word := range c.Args {
			if lit := word.Lit(); mayBeBlank(lit) && blank().MatchString(lit) && !text.OneOf(c.Args[0].Lit(), "echo printf") {
				return lit
			}
		}
	}
	return ""
}

func mayBeBlank(word string) bool {
	return strings.ContainsAny(word, "{…") || strings.Contains(word, "...") || strings.Contains(word, "path/")
}

var (
	angled = text.Pattern(`<\pL([\pL\d _./:,+-]*[\pL\d.])?>`)
	blank  = text.Pattern(`(?m)^\.\.\.$|…|^\.\.\./|/\.\.\./|\{\{?[A-Za-z_][\w-]*\}|(^|/)path/to/`)
)

// quotedPlaceholder returns a blank in quotes that stands where only a name can:
// for a file, a revision, a test or the value of a variable.
func quotedPlaceholder(code string, shapes []shell.Shape) string {
	if !strings.Contains(code, "<") {
		return ""
	}
	for _, sh := range shapes {
		// Every later statement that uses the variable would fail on it.
		if len(sh.Calls) == 0 && !isMeantAsWritten(code) {
			if hole := possiblePlaceholder(sh); hole != "" {
				return hole
			}
		}
		for _, c := range sh.Calls {
			for _, name := range namesIn(c) {
				if hole := angled().FindString(name); hole != "" {
					return hole
				}
			}
		}
	}
	return ""
}

// isMeantAsWritten reports whether the user has written a script for the lead, and not as an example.
func isMeantAsWritten(source string) bool { return strings.Contains(source, "# expect:") }

// namesIn returns the arguments of c that cannot be free text.
func namesIn(c shell.Call) []string {
	switch {
	case c.Is("grep egrep fgrep rg cat head tail wc diff cmp ls stat cd"):
		return c.Files()
	case c.Is("test [") && c.HasOption("efdsx", "") && len(c.Operands()) <= 2 && !c.HasOption("", "-eq -ne -ge -le"):
		return c.Operands()
	case c.Is("git") && text.OneOf(c.Subcommand(), "diff show rev-parse rev-list merge-base ls-files") && !c.HasOption("SGI", "--format --pretty"),
		c.Is("go") && c.Role == shell.Runner:
		return c.Args
	}
	return []string{c.Name, c.Script()}
}

// possiblePlaceholder returns a blank such as "<symbol>" in a pattern or in a
// program's argument. There it may as well be a tag or a type, meant as it stands.
func possiblePlaceholder(sh shell.Shape) string {
	if sh.CallsAny(func(c shell.Call) bool { return slices.ContainsFunc(c.Args, isMarkupFile) }) {
		return ""
	}
	for word := range shell.Nodes[*syntax.Word](sh.Stmt) {
		arg := shell.Unquote(word.Parts)
		hole := angled().FindString(arg)
		// Among other words, as in "usage: shop <file>", it is text to look for.
		if hole == "" || strings.Contains(strings.Replace(arg, hole, "", 1), " ") || strings.Contains(arg, "</") {
			continue
		}
		if strings.Contains(hole, " ") || standsForName().MatchString(hole) {
			return hole
		}
	}
	return ""
}

var standsForName = text.Pattern(`(?i)[^\x00-\x7f]|(\b|_)(id|sha|ref|dir)>|(name|file|path|pattern|symbol|domain|module|package|pkg|version|commit|branch|base|key|value|token|url)>`)

func isMarkupFile(name string) bool {
	return text.OneOf(strings.ToLower(path.Ext(name)), ".html .htm .xml .svg .jsx .tsx .vue .svelte .plist")
}

// doubtPlaceholder leaves statement i to a reader if it may hold a blank. Run as
// it stands, it would find nothing, which proves neither presence nor absence.
func (a *attacher) doubtPlaceholder(i int) {
	st := &a.Statements[i]
	if !strings.Contains(st.Text, "<") || a.Shapes[i].Last().Role == shell.Printer {
		return
	}
	if hole := possiblePlaceholder(a.Shapes[i]); hole != "" {
		a.LeaveUnread(i, hole+" may be a placeholder")
		for _, e := range st.Expect {
			a.LeaveUnread(i, e.String())
		}
		st.Expect = nil
	}
}
