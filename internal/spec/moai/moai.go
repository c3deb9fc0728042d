// Package moai reads a MoAI SPEC: a folder with spec.md, plan.md and acceptance.md.
package moai

import (
	"os"
	"path/filepath"
	"strings"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/text"
)

// Read fills s from the folder s.Path.
func Read(s *spec.Spec) error {
	s.Format = spec.MoAI
	for _, name := range []string{"spec.md", "plan.md", "acceptance.md"} {
		data, err := os.ReadFile(filepath.Join(s.Path, name))
		if os.IsNotExist(err) {
			continue
		} else if err != nil {
			return err
		}
		file, err := filepath.Rel(s.Root, filepath.Join(s.Path, name))
		if err != nil {
			return err
		}
		s.Files = append(s.Files, file)
		readFile(s, md.Parse(file, text.Decode(data)))
	}
	return nil
}

func readFile(s *spec.Spec, doc *md.Doc) {
	for i, b := range doc.Blocks {
		id, title, _ := strings.Cut(b.Text, " ")
		title = strings.TrimLeft(title, "—-: ")
		at := spec.Pos{File: doc.Name, Line: b.Line}
		switch {
		case b.Kind == md.Paragraph && b.Line <= 2:
			for line := range strings.SplitSeq(b.Text, "\n") {
				switch label, value, _ := md.Label(line); label {
				case "title":
					s.Title, s.Summary = value, value
				case "tier":
					s.Tier = spec.Tier(value)
				}
			}
		case b.Kind == md.Heading && len(id) > 1 && id[0] == 'M' && id[1] <= '9':
			body := md.Extent(doc.Blocks, i)[1:]
			m := spec.Milestone{ID: id, Title: title, Text: doc.Source(body), At: at}
			if n := len(s.Milestones); n > 0 {
				m.DependsOn = []string{s.Milestones[n-1].ID}
			}
			for line := range strings.SplitSeq(m.Text, "\n") {
				label, value, _ := md.Label(line)
				list := strings.Fields(strings.NewReplacer("`", "", ",", " ").Replace(value))
				switch label {
				case "files":
					m.Files = list
				case "criteria":
					m.Criteria = list
				case "depends on":
					if m.DependsOn = list; value == "none" {
						m.DependsOn = nil
					}
				}
			}
			s.Milestones = append(s.Milestones, m)
		case b.Kind == md.Heading && strings.HasPrefix(id, "AC-"):
			body := md.Extent(doc.Blocks, i)[1:]
			c := spec.Criterion{ID: id, Title: title, Text: doc.Source(body), ScriptFile: doc.Name, At: at}
			for _, fence := range body {
				if script, err := check.Parse(fence.Text); fence.Kind == md.Code && err == nil {
					c.Scripts = append(c.Scripts, script)
				}
			}
			s.Criteria = append(s.Criteria, c)
		}
	}
}
