package load

import (
	"fmt"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/spec/source"
	"lead/internal/text"
)

const revisionsIntroduction = `# Revisions of %s

These changes were asked for after the work was done. Where one differs from the SPEC, it is the later word.`

// AppendRevision returns the revisions file with the user's words added under the milestone that carries them.
func AppendRevision(existing []byte, s *spec.Spec, milestone, date, words string) []byte {
	file := strings.TrimSpace(text.Decode(existing))
	if file == "" {
		file = fmt.Sprintf(revisionsIntroduction, s.ID)
	}
	return fmt.Appendf(nil, "%s\n\n## %s, %s\n\n%s\n", file, milestone, date, text.Fence("text", words))
}

// readRevisions leaves their file out of s.Files. The run has its own copy of
// the words, so adding to the file must make nothing stale.
func readRevisions(s *spec.Spec) error {
	if !exists(s.RevisionsPath) {
		return nil
	}
	content, err := source.Read(s.Root, s.RevisionsPath)
	for _, b := range md.Parse("", content).Blocks {
		if b.Kind == md.Code {
			s.Revisions = append(s.Revisions, b.Text)
		}
	}
	return err
}
