package record

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/text"
)

// lineKey identifies a fold line: each milestone has one in each session.
type lineKey struct{ session, stage string }

func keyOf(session, stage string) lineKey { return lineKey{safeName(session), safeName(stage)} }

// evidenceLine is a line of §E.2: a fold line, or one of its shape for the
// final check or the user's decisions.
type evidenceLine struct {
	lineKey
	text string
	// verdicts are its items, such as "AC-003=PASS".
	verdicts []string
}

// FoldLine returns f's line in progress.md.
func FoldLine(f event.Folded, session string) string { return foldLine(session, f).text }

func foldLine(session string, f event.Folded) evidenceLine {
	return newLine(keyOf(session, f.Milestone), f.Results, "fold-at", f.At)
}

func newLine(key lineKey, results []event.Result, timeLabel string, at time.Time) evidenceLine {
	l := evidenceLine{lineKey: key}
	for _, result := range results {
		if !result.Gate {
			l.verdicts = append(l.verdicts, safeName(result.Criterion)+"="+verdictWord(result.Verdict))
		}
	}
	l.text = fmt.Sprintf("%s: %s | evidence: %s.* | %s: %s", key.stage, cmp.Or(strings.Join(l.verdicts, ", "), "no criteria"),
		path.Join(SessionDir(key.session), key.stage), timeLabel, at.UTC().Format(time.RFC3339))
	return l
}

// verdictWord spells a verdict as MoAI's files do.
func verdictWord(v check.Verdict) string {
	if v == check.Debt {
		return "PASS-WITH-DEBT"
	}
	return string(v)
}

// writtenLine is what reads as a fold line in progress.md, whoever wrote it.
// Its text is without what a Markdown formatter may have added.
type writtenLine struct {
	evidenceLine
	index int
}

var foldLinePattern = text.Pattern(`^([^\s:|]+) ?: ?([^|]*?) ?\| ?(?i:evidence) ?: ?(\S*)`)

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
			found = append(found, writtenLine{evidenceLine{lineKey{path.Base(path.Dir(m[3])), m[1]}, text, verdicts}, i})
		}
	}
	return found
}

// putLine writes l in place of its earlier version, or else adds it.
func (d *document) putLine(l evidenceLine) {
	written := d.foldLines()
	for _, w := range written {
		if w.lineKey == l.lineKey {
			d.lines[w.index].text = l.text
			return
		}
	}
	d.addFoldLines(written, l.text)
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
