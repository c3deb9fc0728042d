package prose

import (
	"slices"
	"strings"

	"lead/internal/check/shell"
)

// shownOutput is what a transcript shows after the command that starts on a line.
type shownOutput struct {
	line   int
	output string
}

// splitTranscript separates the commands of a "$ " transcript from the output
// between them. Every command stays on its line. Other text comes back as it is.
func splitTranscript(source string) (code string, shown []shownOutput) {
	lines := strings.Split(source, "\n")
	first := slices.IndexFunc(lines, func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && line[0] != '#'
	})
	if first < 0 || !strings.HasPrefix(strings.TrimSpace(lines[first]), "$ ") {
		return source, nil
	}
	start, open := first, false
	for i := first; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		switch {
		case open:
			lines[i] = strings.TrimPrefix(lines[i], "> ")
		case strings.HasPrefix(line, "$ "):
			lines[i], start = line[2:], i
			shown = append(shown, shownOutput{line: i + 1})
		case strings.HasPrefix(line, "#"):
			continue
		default:
			shown[len(shown)-1].output += line + "\n"
			lines[i] = ""
			continue
		}
		open = i-start < maxContinuedLines && !shell.StandsAlone(strings.Join(lines[start:i+1], "\n")) && !strings.HasPrefix(lines[start], "#")
	}
	return strings.Join(lines, "\n"), shown
}

// maxContinuedLines bounds how often one command of a transcript is parsed.
const maxContinuedLines = 100

func (a *attacher) attachTranscript(shown []shownOutput) {
	showsAny := slices.ContainsFunc(shown, func(s shownOutput) bool { return strings.TrimSpace(s.output) != "" })
	first := 0
	for n, s := range shown {
		last := first - 1
		for last+1 < len(a.Statements) && (n+1 == len(shown) || a.Statements[last+1].Line < shown[n+1].line) {
			last++
		}
		if last < first {
			continue
		}
		checks := a.candidates(first, last)
		for _, i := range checks {
			switch {
			case strings.TrimSpace(s.output) == "":
				if sh := a.Shapes[i]; showsAny && sh.Lists() && !sh.Last().Quiet() && a.Statements[i].Bare() && !a.StatusIsRead(i) {
					a.LeaveUnread(i, "the transcript shows no output for it")
				}
			case len(checks) == 1:
				a.attachOutput(i, s.output)
			default:
				a.LeaveUnread(i, "output like: "+s.output)
			}
		}
		first = last + 1
	}
}
