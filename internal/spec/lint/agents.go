package lint

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/spec/source"
)

const leafMarker = "<!-- manager-lead leaf-worker -->"

// Agents finds the definitions under .claude/agents that are marked as leaves
// and yet could start an agent.
func Agents(root string) []Finding {
	var findings []Finding
	// The pattern is valid, and a folder that cannot be listed defines no agent.
	names, _ := doublestar.Glob(os.DirFS(root), ".claude/agents/**/*.md", doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	for _, name := range names {
		content, err := source.Read(root, filepath.Join(root, name))
		if err != nil {
			findings = append(findings, unreadable(name, err))
			continue
		}
		doc := md.Parse(name, content)
		if !isLeaf(doc, content) {
			continue
		}
		if why, fix := canStartAgents(doc); why != "" {
			findings = append(findings, Finding{Severity: Error, Rule: DepthSeal, Pos: spec.Pos{File: name, Line: 1},
				Message: "this leaf worker can start agents: " + why, Fix: fix})
		}
	}
	return findings
}

// isLeaf does not count a marker that is quoted as code, as it is in the
// definition of manager-lead itself.
func isLeaf(doc *md.Doc, content string) bool {
	if parent, _ := doc.Field("leaf_of"); strings.EqualFold(parent, "manager-lead") {
		return true
	}
	quoted := 0
	for _, b := range doc.Blocks {
		if quoted += strings.Count(b.Text, leafMarker); b.Kind != md.Code {
			quoted -= strings.Count(md.Prose(b.Text), leafMarker)
		}
	}
	return strings.Count(content, leafMarker) > quoted
}

func canStartAgents(doc *md.Doc) (why, fix string) {
	denied, _ := doc.Field("disallowedTools")
	for _, tool := range toolNames(denied) {
		if tool == "Agent" || tool == "Task" {
			return "", ""
		}
	}
	tools, _ := doc.Field("tools")
	if tools == "" {
		return "it has no tool list, so it inherits Agent", "list the tools that it needs, as in \"tools: Read, Edit, Bash\""
	}
	for _, tool := range toolNames(tools) {
		// Task is the former name of Agent, and still works.
		if name, _, _ := strings.Cut(tool, "("); strings.EqualFold(name, "Agent") || strings.EqualFold(name, "Task") || name == "*" {
			return "its tools include " + name, "remove " + name + " from \"tools:\""
		}
	}
	return "", ""
}

func toolNames(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", \t\n[]\"'", r) })
}
