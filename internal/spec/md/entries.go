package md

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// ListEntries returns the first line of each object that stands in a list of a
// YAML or JSON text. That is how tools store tasks.
func ListEntries(data string) []int {
	var root yaml.Node
	if yaml.Unmarshal([]byte(data), &root) != nil {
		return nil
	}
	var lines []int
	var walk func(*yaml.Node)
	walk = func(n *yaml.Node) {
		for _, child := range n.Content {
			if n.Kind == yaml.SequenceNode && child.Kind == yaml.MappingNode && len(child.Content) > 0 {
				lines = append(lines, child.Content[0].Line)
			}
			walk(child)
		}
	}
	walk(&root)
	return lines
}

// FrontEntries returns the ListEntries of the frontmatter, as lines of the file.
func (d *Doc) FrontEntries() []int {
	return ListEntries(strings.Repeat("\n", d.frontLine) + d.front)
}

// FrontLine returns a line of the file that lies in its frontmatter.
func (d *Doc) FrontLine(line int) string {
	return strings.Split(d.front, "\n")[line-d.frontLine-1]
}
