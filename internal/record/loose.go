package record

import (
	"cmp"
	"path"

	"lead/internal/event"
)

// WriteReport writes a report that belongs to no milestone below .moai/reports,
// and returns its path from the project's root.
func WriteReport(root, name, markdown string) (string, error) {
	name = path.Join(".moai/reports", name)
	return name, folder(root).write(name, []byte(markdown))
}

// WriteLoose writes the evidence of a check that belongs to no run: files
// only, and nothing in git. It returns the results with their paths.
func WriteLoose(root, session string, evidence []Evidence) ([]event.Result, error) {
	checkout := folder(root)
	if err := checkout.ignoreState(); err != nil {
		return nil, err
	}
	results := make([]event.Result, len(evidence))
	for i, e := range evidence {
		rendered, files := render(SessionDir(session), cmp.Or(e.Milestone, finalStage), evidence[i:i+1])
		results[i] = rendered[0]
		for _, f := range files {
			if err := checkout.write(path.Join(SessionDir(session), f.name), f.data); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}
