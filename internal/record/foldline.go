package record

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"lead/internal/check"
	"lead/internal/event"
)

// lineKey identifies a fold line: each milestone has one in each session.
type lineKey struct{ session, milestone string }

func keyOf(session, milestone string) lineKey { return lineKey{safeName(session), safeName(milestone)} }

func foldLine(session string, f event.Folded) string {
	return fmt.Sprintf("%s: %s | evidence: %s/%[1]s.* | fold-at: %[4]s",
		safeName(f.Milestone), cmp.Or(strings.Join(verdictsOf(f), ", "), "no criteria"), sessionDir(session), f.At.UTC().Format(time.RFC3339))
}

// verdictsOf returns the fold line's items, such as "AC-003=PASS".
func verdictsOf(f event.Folded) []string {
	var items []string
	for _, result := range f.Results {
		if !result.Gate {
			items = append(items, safeName(result.Criterion)+"="+verdictWord(result.Verdict))
		}
	}
	return items
}

// verdictWord spells a verdict as MoAI's files do.
func verdictWord(v check.Verdict) string {
	if v == check.Debt {
		return "PASS-WITH-DEBT"
	}
	return string(v)
}

// writtenLine is what reads as a fold line in progress.md, whoever wrote it.
type writtenLine struct {
	lineKey
	index int
	// text is the line without what a Markdown formatter may have added.
	text     string
	verdicts []string
}

var foldLinePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([^\s:|]+) ?: ?([^|]*?) ?\| ?(?i:evidence) ?: ?(\S*)`)
})

func (d *document) foldLines() []writtenLine {
	var found []writtenLine
	unmark := strings.NewReplacer(`\`, "", "`", "", "**", "")
	for i, l := range d.lines {
		if l.literal || !strings.Contains(l.text, "|") {
			continue
		}
		text := strings.Join(strings.Fields(strings.TrimLeft(unmark.Replace(l.text), "-*+> \t")), " ")
		if m := foldLinePattern().FindStringSubmatch(text); m != nil {
			verdicts := strings.FieldsFunc(m[2], func(r rune) bool { return r == ',' || r == ' ' })
			found = append(found, writtenLine{lineKey{path.Base(path.Dir(m[3])), m[1]}, i, text, verdicts})
		}
	}
	return found
}

// putFoldLine writes f's line in place of its earlier one, or else adds it.
func (d *document) putFoldLine(session string, f event.Folded) {
	key, written := keyOf(session, f.Milestone), d.foldLines()
	for _, w := range written {
		if w.lineKey == key {
			d.lines[w.index].text = foldLine(session, f)
			return
		}
	}
	d.addFoldLines(written, foldLine(session, f))
}

// addFoldLines adds texts to §E.2: after its last fold line, or at its end.
func (d *document) addFoldLines(written []writtenLine, texts ...string) {
	start, end := d.find(numbered("E.2", "Run-phase Evidence", "sync", "plan"))
	for i := len(written) - 1; i >= 0; i-- {
		if at := written[i].index; start < at && at < end {
			d.replace(at+1, at+1, texts...)
			return
		}
	}
	isRule := func(i int) bool { return strings.TrimSpace(d.lines[i].text) == "---" && d.lines[i-1].blank() }
	for end-1 > start && (d.lines[end-1].blank() || isRule(end-1)) {
		end--
	}
	d.insertParagraph(end, texts...)
}
