package record

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/text"
)

// Evidence is a result with everything that backs it. Its texts are already
// redacted and capped.
type Evidence struct {
	event.Result
	Commit  string
	Sandbox string
	Started time.Time
	Took    time.Duration
	// Steps are the statements that the lead ran, in order.
	Steps []Step
	// Output is what they printed, and becomes the .out file.
	Output []byte
	// Detail is further text for the .log file: the tests that ran, what the
	// base showed, the lines that the peer cited.
	Detail string
	// JudgeDiff is the diff of the changed files that judge this criterion.
	JudgeDiff string
	Artifacts []Artifact
}

// Step is one statement of a check and how it went.
type Step struct {
	Command  string
	Expected string
	Exit     int
	Verdict  check.Verdict
}

// Artifact is a file that a check left in $LEAD_ARTIFACTS.
type Artifact struct {
	// Name is a clean relative path with forward slashes.
	Name string
	Data []byte
}

// file is the content of one evidence file, named within its session's folder.
type file struct {
	name      string
	criterion string
	data      []byte
}

// render turns evidence into files named STAGE.CRITERION.*, and into results
// that point at them under dir.
func render(dir, stage string, evidence []Evidence) (results []event.Result, files []file) {
	results = make([]event.Result, len(evidence))
	for i, e := range evidence {
		stem := safeName(stage) + "." + safeName(e.Criterion)
		if stage != finalStage && stage != signoffStage {
			e.Milestone = cmp.Or(e.Milestone, stage)
		}
		own := []file{{stem + ".out", e.Criterion, e.Output}}
		if e.JudgeDiff != "" {
			own = append(own, file{stem + ".diff", e.Criterion, []byte(e.JudgeDiff)})
		}
		for _, a := range e.Artifacts {
			own = append(own, file{path.Join(stem+".artifacts", safePath(a.Name)), e.Criterion, a.Data})
		}
		files = append(append(files, file{stem + ".log", e.Criterion, e.log(own)}), own...)
		results[i] = e.Result
		results[i].Evidence = path.Join(dir, stem+".log")
	}
	return results, files
}

// showsAnything reports whether there is something behind the verdict. Output
// may well be empty: a search that rightly finds nothing prints nothing.
func (e Evidence) showsAnything() bool {
	switch e.Method {
	case event.ByUser, event.ByDiff:
		return true
	case event.ByPeerInspection:
		return len(e.Cites) > 0 || e.Detail != ""
	default:
		return len(e.Steps) > 0
	}
}

func (e Evidence) log(others []file) []byte {
	var l fieldWriter
	l.field("criterion", e.Criterion)
	l.field("milestone", e.Milestone)
	l.field("verdict", string(e.Verdict))
	l.field("reason", e.Reason)
	l.field("decided by", decidedBy(e.Method))
	l.field("commit", e.Commit)
	l.field("sandbox", cmp.Or(e.Sandbox, "not used"))
	l.field("time", orNow(e.Started).Format(time.RFC3339))
	l.field("took", e.Took.Round(time.Millisecond).String())
	l.field("author claims", e.Claimed)
	l.field("peer", cmp.Or(string(e.Peer), "not asked"))
	l.field("peer cites", strings.Join(e.Cites, "\n"))
	l.field("depends on", strings.Join(e.Suspects, "\n"))
	for _, note := range e.Notes {
		l.field("note", note)
	}
	for _, ruling := range e.Rulings {
		answer := "refused"
		if ruling.Allowed {
			answer = fmt.Sprintf("allowed, quoting %q", ruling.Quote)
		}
		l.field("question", ruling.Question)
		l.field("ruling", text.WithDetail(answer, ruling.Reason))
	}
	if len(e.Steps) == 0 {
		l.WriteString("\n")
		l.field("command", "none was run")
	}
	for _, step := range e.Steps {
		l.WriteString("\n")
		l.field("command", step.Command)
		l.field("expected", step.Expected)
		l.field("exit status", fmt.Sprint(step.Exit))
		l.field("outcome", string(step.Verdict))
	}
	l.WriteString("\n")
	l.field("detail", e.Detail)
	for _, f := range others {
		l.field("file", fmt.Sprintf("%s (%s)", f.name, text.Count(len(f.data), "byte")))
	}
	return []byte(l.String())
}

func decidedBy(method event.Method) string {
	switch method {
	case event.ByCommand:
		return "a command of the SPEC or the user, which the lead ran"
	case event.ByProposedCommand:
		return "a command that a model proposed, which the lead ran"
	case event.ByPeerReading:
		return "the peer, reading the output of commands that the lead ran"
	case event.ByPeerInspection:
		return "the peer, citing lines that the lead confirmed"
	case event.ByDiff:
		return "the lead, from the files that changed"
	case event.ByUser:
		return "the user's word"
	default:
		return cmp.Or(string(method), "nothing")
	}
}

// changesLog is the evidence of a milestone without criteria.
func changesLog(f event.Folded, changes []git.Change) file {
	var l fieldWriter
	l.field("milestone", f.Milestone)
	l.field("criteria", "none, so this records what changed and proves nothing")
	l.field("commit", f.Commit)
	l.field("base", f.Base)
	l.field("time", f.At.Format(time.RFC3339))
	l.field("author says", f.Summary)
	l.field("changed", text.Count(len(changes), "file"))
	for _, c := range changes {
		l.field("file", c.Path)
	}
	return file{name: safeName(f.Milestone) + ".changes.log", data: []byte(l.String())}
}

// fieldWriter writes `key: value` lines. It indents a value's further lines,
// so that nothing an agent wrote can pose as a field.
type fieldWriter struct{ strings.Builder }

func (w *fieldWriter) field(key, value string) {
	if value = strings.TrimSpace(text.Plain(value)); value != "" {
		fmt.Fprintf(w, "%s: %s\n", key, text.Hang(value, 4))
	}
}
