package spec

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
)

// Criterion is one thing that must be shown to hold.
type Criterion struct {
	ID, Title, Text string
	// Milestone is always set; it is M1 in a direct SPEC.
	Milestone string
	// Unassigned means that no milestone names it, so it fell to the last one.
	Unassigned bool
	// Scripts are its checks. They are written in ScriptFile, except that a
	// proposal keeps the first Inherited of them from the SPEC.
	Scripts    []check.Script
	ScriptFile string
	Inherited  int
	// CheckText holds the blocks outside Text from which Scripts were read: a
	// section of the checks file, or a plan's validation commands.
	CheckText []string
	// Unread holds demands of the text that no script covers. The peer must judge them.
	Unread []string
	// Omitted holds commands of the text that will not be run.
	Omitted []Omission
	Origin  Origin
	Timing  Timing
	// Manual means that it needs a person, CI or a merge.
	Manual bool
	// SourceLines are the lines of the SPEC's Source that it stands for.
	SourceLines string
	// HeldOut marks a test of the examiner's. Nothing of it may be kept where an author could read it.
	HeldOut bool
	At      Pos
}

// Omission is a command that is written in a criterion but left out of its checks.
type Omission struct {
	Command string `json:"command"`
	Why     string `json:"why"`
	// Publishes marks a commit, push or pull request, which is for `lead land`.
	Publishes bool `json:"publishes"`
	// Step marks a command that could run, but changes things or may not be meant as a check here.
	Step bool `json:"step,omitempty"`
	At   Pos  `json:"at"`
}

// Kind says what decides a criterion.
type Kind string

const (
	// Mechanical criteria are decided by their commands.
	Mechanical Kind = "mechanical"
	// Judged criteria have commands whose output the peer reads against prose.
	Judged Kind = "judged"
	// Unbound criteria have no command yet.
	Unbound Kind = "unbound"
)

// Origin says who wrote a criterion's scripts.
type Origin int

const (
	// FromSpec scripts are in the SPEC itself.
	FromSpec Origin = iota
	// Proposed scripts are a model's, unedited, in the checks file.
	Proposed
	// FromUser scripts were written or edited by the user in the checks file.
	FromUser
)

func (o Origin) String() string { return [...]string{"spec", "proposed", "user"}[o] }

// Timing says when a criterion must hold.
type Timing int

const (
	// Lasting criteria hold from their milestone on.
	Lasting Timing = iota
	// Once criteria hold only at their milestone, as "the new tests fail" does.
	Once
	// Always criteria hold at every milestone.
	Always
)

func (t Timing) String() string { return [...]string{"lasting", "once", "always"}[t] }

// Kind says what decides c.
func (c Criterion) Kind() Kind {
	if len(c.Scripts) == 0 {
		return Unbound
	}
	for _, script := range c.Scripts {
		if !script.Mechanical() {
			return Judged
		}
	}
	if len(c.Unread) > 0 {
		return Judged
	}
	return Mechanical
}

// Where returns the place of a line of the i-th script, counted from 1.
func (c Criterion) Where(i, line int) Pos {
	at := Pos{File: c.ScriptFile, Line: c.Scripts[i].Line + line - 1}
	if i < c.Inherited {
		at.File = c.At.File
	}
	return at
}

// FingerprintPrefix tells a fingerprint from those of format 1, which had none.
const FingerprintPrefix = "2-"

// Fingerprint changes when the user changes what c demands: its words, its
// timing or its checks. It hashes their text and not the expectations read from
// it, so that a better reader or a reworded message makes nothing stale. Line
// numbers, wrapping and ticked boxes do not count.
func (c Criterion) Fingerprint() string {
	var sources, prose []string
	for _, script := range c.Scripts {
		sources = append(sources, trimLines(script.Source))
	}
	for _, block := range c.CheckText {
		if !slices.Contains(sources, trimLines(block)) {
			prose = append(prose, block)
		}
	}
	return FingerprintPrefix + Digest(c.Wording(), c.Timing.String(), Digest(sources...), digestWords(prose...))
}

// trimLines drops the spaces at the ends of lines, which editors add and remove.
func trimLines(source string) string {
	lines := strings.Split(strings.TrimSpace(source), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	return strings.Join(lines, "\n")
}

// Wording is a digest of c's words alone, whatever checks it was given.
func (c Criterion) Wording() string { return digestWords(c.Title, c.Text) }

func digestWords(texts ...string) string {
	unticked := strings.NewReplacer("[x]", "", "[X]", "", "[ ]", "").Replace(strings.Join(texts, " "))
	return Digest(strings.Fields(unticked)...)
}

// Digest is a short hash of a list of strings.
func Digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}

// IDs returns the ids of criteria.
func IDs(criteria []Criterion) []string {
	ids := make([]string, len(criteria))
	for i, c := range criteria {
		ids[i] = c.ID
	}
	return ids
}
