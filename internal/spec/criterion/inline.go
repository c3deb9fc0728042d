package criterion

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"lead/internal/check"
	"lead/internal/spec/ids"
	"lead/internal/spec/md"
	"lead/internal/spec/prose"
	"lead/internal/text"
)

// command is a place in a clause that gives something to run.
type command struct {
	source     string
	line       int
	start, end int
	// inline is false for a fence that the clause cites by name.
	inline bool
}

// commandsIn finds the commands that a clause asks to be run.
func (r *reader) commandsIn(c clause) []command {
	if c.role == aside || c.role == given || c.role == expect && len(r.criterion.Scripts) > 0 {
		return nil
	}
	var found []command
	line, from := c.line, 0
	for _, span := range md.Spans(c.text) {
		line += strings.Count(c.text[from:span.Start], "\n")
		from = span.Start
		source := strings.TrimPrefix(span.Code, "$ ")
		if c.cell {
			source = prose.FromTableCell(source)
		}
		before, after := c.text[max(0, span.Start-80):span.Start], c.text[span.End:]
		joined := len(found) > 0 && trimJoints(c.text[found[len(found)-1].end:span.Start]) == ""
		if len(found) > 0 && isAlternative(c.text[found[len(found)-1].end:span.Start]) {
			continue
		}
		if LooksLikeCommand(source) && (joined || isAskedFor(c.role, before, after)) &&
			(prose.Runnable(source) || c.role == verify && isTemplate(source) || isOwnProgram(c.role, source, before, after)) &&
			(c.role != when || !changesState(source)) {
			found = append(found, command{source, line, span.Start, span.End, true})
		}
	}
	for id, rest := range ids.All("CMD", c.text) {
		if named, ok := r.shared.command(id); ok && (c.role == verify || md.Says(c.text, "run ", "실행")) {
			end := len(c.text) - len(rest)
			found = append(found, command{named.Text, named.Line, end - len(id), end, false})
		}
	}
	slices.SortFunc(found, func(a, b command) int { return a.start - b.start })
	return found
}

// isAlternative reports whether the words between two commands offer the second in
// place of the first. It then stays among the words that the peer reads.
func isAlternative(between string) bool {
	between = md.Lower(between[max(0, len(between)-maxMarker):])
	remark := between[strings.LastIndexAny(between, "()")+1:]
	return endsWithAny(between, " or ", "(or ") || strings.HasPrefix(remark, "if ") || strings.HasPrefix(remark, "or ")
}

// LooksLikeCommand rules out names and settings, which most spans are, without parsing them.
func LooksLikeCommand(source string) bool {
	first, _, _ := strings.Cut(source, " ")
	if first == "" || first[0] >= utf8.RuneSelf || strings.ContainsAny(first[:1], "#-@<") || strings.HasSuffix(first, ":") {
		return false
	}
	// "sort = date" is a setting, although sort is a program.
	if second, _, _ := strings.Cut(strings.TrimLeft(source[len(first):], " "), " "); text.OneOf(second, "= := += => :") && first != "[" {
		return false
	}
	return strings.Contains(source, " ") || source[0] == '.' || len(source) < 8
}

// isAskedFor tells a command to be run from one that is only spoken of, by the
// words on either side of it.
func isAskedFor(r role, before, after string) bool {
	before = md.Lower(strings.TrimRight(before, " \n*("))
	near := before[max(0, len(before)-24):]
	if md.Says(near, "without", " not ", "never", "instead of", "e.g.", "such as", "예:") || endsWithAny(before,
		"types", "enters", "contains", "containing", "mentions", "includes", "says", "prints", "shows", "documents", "suggests") {
		return false
	}
	after = md.Lower(strings.TrimLeft(after[:min(len(after), 60)], " \n*)"))
	switch r {
	case verify:
		return true
	case when:
		// What a user or another program runs is the scenario, not its check.
		// What something is set to is a value.
		return !endsWithAny(before, " to", " is", "=") && !md.Says(before, "user", "사용자", "agent", "hook") && !md.Says(after, "is typed", "is submitted", "입력")
	case then:
		if isBlank(before) && isBlank(after) {
			return false
		}
	case expect:
		return isBlank(before) && opensResult(after)
	case claim, given, aside:
	}
	return isBlank(before) || endsWithAny(before, ":", "—", "→", " by", " via", "run", "running", "pass", "passes", "succeeds", "green", "output of") ||
		opensResult(after)
}

// opensResult reports whether the words after a command tell its result.
func opensResult(after string) bool {
	return slices.ContainsFunc([]string{"→", "->", "=", "≥", ">", "≤", "return", "exit", "pass", "succeed", "print", "show", "report", "output", "yield", "find",
		"produce", "emit", "give", "list", "equal", "fail", "complete", "is green", "is clean", "is empty", "green", "clean", "shall", "must", "should", "remains", "stays",
		"통과", "결과", "성공", "출력", "실행", "의 출력", "의 결과", "를 실행", "을 실행"}, func(word string) bool { return strings.HasPrefix(after, word) })
}

func endsWithAny(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// changesState tells a step of a scenario, such as an install or a push, from a check.
func changesState(source string) bool {
	script, _ := prose.Parse(source)
	return script.HasFlaw(check.ChangesState, check.Publishes)
}

// isTemplate reports whether source would be a command but for a blank in it.
func isTemplate(source string) bool {
	if !strings.Contains(source, " ") || !strings.ContainsAny(source, "<…") {
		return false
	}
	_, err := prose.Parse(source)
	return errors.Is(err, prose.ErrPlaceholder) && prose.Runnable(strings.NewReplacer("<", "", ">", "", "…", "x").Replace(source))
}

// isOwnProgram accepts "Verify: `cart list` → empty", where nothing but the
// label and the result shows that cart is a program.
func isOwnProgram(r role, source, before, after string) bool {
	words := strings.Fields(source)
	if len(words) < 2 || !isBlank(before) || strings.Trim(words[0]+words[1], "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" ||
		slices.Contains([]string{"go", "git", "grep", "test", "diff", "wc", "find", "package", "func", "type", "import"}, words[0]) {
		return false
	}
	after = strings.TrimLeft(after, " \n")
	shown := strings.HasPrefix(after, "→") || strings.HasPrefix(after, "exit") || strings.HasPrefix(after, "print")
	if r == when {
		shown = strings.Contains(source, "/")
	}
	if !shown && (r != verify || !isBlank(after)) {
		return false
	}
	_, err := prose.Parse(source)
	return err == nil
}

// readCommands adds a clause's commands, each with the words that follow it.
// Those of a When only set the scene, unless it stands alone.
func (r *reader) readCommands(c clause, commands []command, alone bool) {
	setsScene := c.role == when && !alone
	switch lead := c.text[:commands[0].start]; {
	case c.role == then && r.acted && trimJoints(lead) != "":
		r.expect(trimJoints(lead))
	case !setsScene && isDemand(lead):
		r.leaveUnread(c.text)
	}
	r.acted = c.role == when
	// waiting are commands joined by "and", which share the words after the last of them.
	var waiting []int
	for i, cmd := range commands {
		end := len(c.text)
		if i+1 < len(commands) {
			end = max(cmd.end, commands[i+1].start)
		}
		if r.addScript(cmd.source, cmd.line, cmd.inline) {
			waiting = append(waiting, len(r.criterion.Scripts)-1)
		}
		tail := trimJoints(c.text[cmd.end:end])
		switch {
		case tail == "":
		case len(waiting) == 1 && prose.Tests(r.criterion.Scripts[waiting[0]]) && prose.DescribesTest(c.text[cmd.end:end]):
		case setsScene:
			r.staged = r.staged || isDemand(tail)
		default:
			scripts := make([]*check.Script, len(waiting))
			for j, index := range waiting {
				scripts[j] = &r.criterion.Scripts[index]
			}
			prose.ExpectOfAll(scripts, tail)
			waiting = nil
		}
	}
}

// isDemand reports whether the words beside a command ask for more than to run it.
func isDemand(words string) bool {
	words = md.Lower(strings.TrimRight(words, " \n*(,."))
	words = strings.TrimSuffix(words, " run")
	if endsWithAny(words, ":", "—", "→", "verified by", "verified via", "verifiable by") {
		return false
	}
	fields := strings.FieldsFunc(words, func(r rune) bool { return strings.ContainsRune(" \n*(),.", r) })
	return strings.Contains(words, "`") || len(slices.DeleteFunc(fields, isFiller)) > 1
}

func isFiller(word string) bool {
	return slices.Contains([]string{"a", "the", "is", "are", "and", "then", "run", "runs", "running", "executed", "executes", "invoked", "command",
		"we", "i", "you", "from", "at", "in", "project", "repo", "repository", "root", "full", "test", "suite", "all", "tests", "pass", "passes", "output", "of",
		"을", "를", "실행", "실행하면", "실행한다"}, word)
}

// trimJoints removes the "and", "+" or ";" that leads over to the next command.
func trimJoints(tail string) string {
	tail = strings.TrimLeft(tail, " \n*)")
	for {
		trimmed := strings.TrimRight(tail, " \n*+;,.(&")
		space := strings.LastIndexAny(trimmed, " \n*")
		switch md.Lower(trimmed[space+1:]) {
		case "and", "then", "plus", "run", "및", "그리고", "(a)", "(b)", "(c)", "(d)":
			trimmed = trimmed[:space+1]
		}
		if trimmed == tail {
			return tail
		}
		tail = trimmed
	}
}
