package spec

import (
	"fmt"
	"path/filepath"

	"lead/internal/text"
)

// Source is the document from which a planner wrote a SPEC.
type Source struct {
	// Name says what it is to a person: a file's name, or an issue's address.
	Name string `json:"name"`
	// Path is its file, from the project's root if it lies there. Text from a pipe has none.
	Path string `json:"path,omitempty"`
	// Digest is that of its words when it was read.
	Digest string `json:"digest"`
	// Stranger means that somebody without the user's authority wrote it.
	Stranger bool `json:"stranger,omitempty"`
}

// PartKind is a sort of thing in a plan that is never dropped silently.
type PartKind string

// The kinds of parts.
const (
	ShellFence        PartKind = "shell fence"
	Checkbox          PartKind = "checkbox"
	NumberedCriterion PartKind = "criterion"
	NumberedItem      PartKind = "numbered item"
	TaskEntry         PartKind = "task"
	Scenario          PartKind = "scenario"
	Command           PartKind = "command"
	Section           PartKind = "section"
	OtherText         PartKind = "text"
	WholeFile         PartKind = "file"
)

// Unused is a part of a plan that went into no milestone and no criterion.
type Unused struct {
	Kind PartKind `json:"kind"`
	Text string   `json:"text"`
	At   Pos      `json:"at"`
}

func (u Unused) String() string { return fmt.Sprintf("%s: %s: %s", u.At, u.Kind, u.Text) }

// LeaveUnused records a part that no milestone or criterion holds.
func (s *Spec) LeaveUnused(kind PartKind, words string, at Pos) {
	s.Unused = append(s.Unused, Unused{Kind: kind, Text: text.Line(words, 100), At: at})
}

// LeaveAsBackground records a part that nothing checks, and that does not look as if anything should.
func (s *Spec) LeaveAsBackground(kind PartKind, heading string, at Pos) {
	s.Background = append(s.Background, Unused{Kind: kind, Text: text.Line(heading, 60), At: at})
}

// Doubt is a place where the SPEC may not say what its author meant.
type Doubt struct {
	At   Pos
	Text string
}

func (d Doubt) String() string { return d.At.String() + ": " + d.Text }

// Warn records something that the user should know about how the SPEC was read.
func (s *Spec) Warn(at Pos, format string, args ...any) {
	s.Warnings = append(s.Warnings, Doubt{At: at, Text: fmt.Sprintf(format, args...)})
}

// Distrust records why the whole reading may be wrong, so that no run starts on it.
func (s *Spec) Distrust(at Pos, format string, args ...any) {
	s.Unclear = append(s.Unclear, Doubt{At: at, Text: fmt.Sprintf(format, args...)})
}

// ConvertCommand returns the command that has a planner read what the lead could not.
func (s *Spec) ConvertCommand() string {
	path := s.Path
	if name, err := filepath.Rel(s.Root, path); err == nil && filepath.IsLocal(name) {
		path = name
	}
	return "lead plan --from " + text.ShellWord(path)
}
