package record

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/event"
)

// formatVersion is the version of the evidence ref's layout, which
// docs/record.md describes. Adding a field needs no new version; a change that
// an older lead would misread does.
const formatVersion = 2

// entry is one commit's addition to the ledger. Exactly one of its events is set.
type entry struct {
	Version  int                 `json:"version"`
	Seq      int                 `json:"seq"`
	Start    *event.RunStarted   `json:"start,omitempty"`
	Fold     *event.Folded       `json:"fold,omitempty"`
	Rejected *rejection          `json:"rejected,omitempty"`
	Final    *event.FinalChecked `json:"final,omitempty"`
	Amended  *amendment          `json:"amended,omitempty"`
	Files    []fileInfo          `json:"files,omitempty"`
}

// rejection is a failed attempt.
type rejection struct {
	Milestone string `json:"milestone"`
	Attempt   int    `json:"attempt"`
	// Folder is where under attempts/ its files are.
	Folder  string         `json:"folder"`
	Results []event.Result `json:"results"`
}

// amendment is the user's decision on one criterion of the last final check.
type amendment struct {
	At     time.Time    `json:"at"`
	Result event.Result `json:"result"`
}

// fileInfo lists one of an entry's files.
type fileInfo struct {
	Name      string `json:"name"`
	Criterion string `json:"criterion,omitempty"`
	SHA256    string `json:"sha256"`
}

// reportName is the milestone report among a fold's files.
const reportName = "report.md"

// shard spreads entries over folders, so that adding one rewrites small trees.
func shard(seq int) string { return fmt.Sprintf("%03d/%05d", seq/100, seq) }

func ledgerPath(seq int) string { return "ledger/" + shard(seq) + ".json" }
func filesDir(seq int) string   { return "files/" + shard(seq) }

// purpose is what a file in the checkout is for.
type purpose int

const (
	// backsVerdict is the evidence of a fold or of the final check.
	backsVerdict purpose = iota
	// showsFailure is the evidence of a failed attempt.
	showsFailure
	// informs is a report, which the user may edit.
	informs
)

// placement says that a path in the checkout should hold a file of an entry.
type placement struct {
	fileInfo
	path      string
	seq       int
	milestone string
	purpose   purpose
}

// history is the evidence ref at one commit, and the checkout that it calls for.
type history struct {
	specID  string
	tip     string
	entries []entry
	// backed holds the text of every fold line that the lead ever wrote, and
	// lines the latest version of each. Both cover earlier runs too.
	backed map[string]bool
	lines  map[lineKey]evidenceLine
	run    run
}

// run is the part of the history since the last start.
type run struct {
	start   *event.RunStarted
	entries []entry
	// stages holds the files that each milestone, failed attempt and the final
	// check call for now.
	stages map[string][]placement
	// versions holds, for each path, the digest of every file that the run has put there.
	versions map[string][]string
	// lineOrder lists the run's fold lines in the order in which they were first written.
	lineOrder []lineKey
	// deferred holds the criteria that were PENDING when their milestone folded.
	deferred  map[string]bool
	decisions []event.Result
}

// effect is what an entry changes in the checkout.
type effect struct {
	placed   []placement
	obsolete []string
	line     *evidenceLine
}

func newHistory(specID string) *history {
	return &history{specID: specID, backed: map[string]bool{}, lines: map[lineKey]evidenceLine{}}
}

// add takes in the next entry.
func (h *history) add(e entry) (change effect) {
	h.entries = append(h.entries, e)
	if e.Start != nil {
		h.run = run{start: e.Start, stages: map[string][]placement{}, versions: map[string][]string{}, deferred: map[string]bool{}}
		return change
	}
	h.run.entries = append(h.run.entries, e)
	session := h.run.start.Session
	place := func(stage, dir, milestone string, p purpose) {
		files := h.placements(e, path.Join(SessionDir(session), dir), milestone, p)
		change.placed = append(change.placed, files...)
		change.obsolete = append(change.obsolete, h.run.replace(stage, files)...)
	}
	switch {
	case e.Fold != nil:
		for _, result := range e.Fold.Results {
			h.run.deferred[result.Criterion] = result.Verdict == check.Pending
		}
		change.line = h.addLine(foldLine(session, *e.Fold))
		place(e.Fold.Milestone, "", e.Fold.Milestone, backsVerdict)
	case e.Rejected != nil:
		dir := path.Join(attemptsDir, safeName(e.Rejected.Folder))
		place(dir, dir, e.Rejected.Milestone, showsFailure)
		if h.showsRejections(e.Rejected.Milestone) {
			place(e.Rejected.Milestone, "", e.Rejected.Milestone, showsFailure)
		}
	case e.Final != nil:
		place(finalStage, "", "", backsVerdict)
		key := keyOf(session, finalStage)
		late := slices.DeleteFunc(slices.Clone(e.Final.Results), func(r event.Result) bool { return r.Gate || !h.run.deferred[r.Criterion] })
		if _, written := h.lines[key]; written || len(late) > 0 {
			change.line = h.addLine(newLine(key, late, "checked-at", e.Final.At))
		}
	case e.Amended != nil:
		decision := e.Amended.Result
		place(signoffStage+"/"+decision.Criterion, "", decision.Milestone, backsVerdict)
		h.run.decisions = withResult(h.run.decisions, decision)
		change.line = h.addLine(newLine(keyOf(session, signoffStage), h.run.decisions, "the user's word, given at", e.Amended.At))
	}
	return change
}

func (h *history) addLine(l evidenceLine) *evidenceLine {
	if _, known := h.lines[l.lineKey]; !known {
		h.run.lineOrder = append(h.run.lineOrder, l.lineKey)
	}
	h.backed[l.text], h.lines[l.lineKey] = true, l
	return &l
}

// withResult puts result in place of the one for its criterion, or else adds it.
func withResult(results []event.Result, result event.Result) []event.Result {
	i := slices.IndexFunc(results, func(r event.Result) bool { return r.Criterion == result.Criterion })
	if i < 0 {
		return append(results, result)
	}
	results[i] = result
	return results
}

// showsRejections reports whether a failed attempt's files may stand at the
// milestone's own paths, because no fold or final check needs those.
func (h *history) showsRejections(milestone string) bool {
	_, folded := h.lines[keyOf(h.run.start.Session, milestone)]
	return !folded && milestone != finalStage
}

func (h *history) placements(e entry, dir, milestone string, p purpose) []placement {
	files := make([]placement, len(e.Files))
	for i, f := range e.Files {
		files[i] = placement{f, path.Join(dir, f.Name), e.Seq, milestone, p}
		if f.Name == reportName {
			files[i].path, files[i].purpose = reportPath(reportsDir, h.specID, milestone), informs
		}
	}
	return files
}

func (r *run) replace(stage string, files []placement) (obsolete []string) {
	stays := map[string]bool{}
	for _, f := range files {
		stays[f.path] = true
		r.versions[f.path] = append(r.versions[f.path], f.SHA256)
	}
	for _, old := range r.stages[stage] {
		if !stays[old.path] {
			obsolete = append(obsolete, old.path)
		}
	}
	r.stages[stage] = files
	return obsolete
}

// files returns all that the checkout should hold, oldest entry first.
func (r *run) files() []placement {
	all := slices.Concat(slices.Collect(maps.Values(r.stages))...)
	slices.SortFunc(all, func(a, b placement) int { return cmp.Or(a.seq-b.seq, strings.Compare(a.path, b.path)) })
	return all
}

// attemptFolder names a failed attempt. Numbers repeat after a recheck or a
// retry, and no attempt may overwrite another.
func (r *run) attemptFolder(milestone string, attempt int) string {
	first := fmt.Sprintf("%s-%d", milestone, attempt)
	name := safeName(first)
	for n := 2; r.stages[path.Join(attemptsDir, name)] != nil; n++ {
		name = safeName(fmt.Sprintf("%s.%d", first, n))
	}
	return name
}

func (h *history) ledger() Ledger {
	var l Ledger
	if h.run.start != nil {
		l.Start = new(*h.run.start)
	}
	for _, e := range h.run.entries {
		switch {
		case e.Fold != nil:
			l.Folds, l.Final = append(l.Folds, cloneFold(*e.Fold)), nil
		case e.Final != nil:
			l.Final = new(*e.Final)
			l.Final.Results = slices.Clone(e.Final.Results)
		case e.Amended != nil && l.Final != nil:
			l.Final.Results = withResult(l.Final.Results, e.Amended.Result)
		}
	}
	return l
}

// cloneFold keeps a caller that changes a verdict from changing the history.
func cloneFold(f event.Folded) event.Folded {
	f.Results = slices.Clone(f.Results)
	return f
}
