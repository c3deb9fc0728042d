// Package stage holds the steps around a run: drafting a SPEC before it, the
// docs pass and audit after it, and the sweep, whose SPEC the lead writes itself.
package stage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/spec/load"
)

// draft is a SPEC's files, by name, before they are in the user's checkout.
type draft map[string]string

func (d draft) writeTo(dir string) error {
	for name, content := range d {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(content), 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// read returns the SPEC that the draft would be. It has no files yet.
func (d draft) read(id string) (*spec.Spec, error) { return d.readAt(path.Join(spec.Home, id), ".") }

// readAt reads the draft as if it lay in a project's folder. entry is the plan file there, or ".".
func (d draft) readAt(folder, entry string) (*spec.Spec, error) {
	root, err := os.MkdirTemp("", "lead-draft-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(root)
	dir := filepath.Join(root, folder)
	if err := d.writeTo(dir); err != nil {
		return nil, err
	}
	s, err := load.At(root, filepath.Join(dir, entry))
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), root+"/", ""))
	}
	s.Files = nil
	return s, nil
}

// publish puts the draft in the checkout, whole or not at all.
func (d draft) publish(p *project.Project, id string) (*spec.Spec, error) {
	home := filepath.Join(p.Root, spec.Home)
	staging := filepath.Join(home, "."+id+"."+record.NewSession())
	defer os.RemoveAll(staging)
	if err := d.writeTo(staging); err != nil {
		return nil, err
	}
	if err := os.Rename(staging, filepath.Join(home, id)); err != nil {
		return nil, fmt.Errorf("write %s: %w", id, err)
	}
	return load.Spec(p.Root, filepath.Join(home, id))
}

// frontMatter opens a spec.md that the lead writes, with every key that MoAI requires.
func frontMatter(id, title string, more ...string) string {
	today := time.Now().Format(time.DateOnly)
	lines := []string{
		"---", "id: " + id, fmt.Sprintf("title: %q", title), "version: 0.1.0", "status: draft", "created: " + today, "updated: " + today,
		"author: lead", "priority: P2", "phase: next", `module: "."`, "lifecycle: spec-lite", `tags: "lead"`, "tier: S",
	}
	return strings.Join(slices.Concat(lines, more, []string{"---"}), "\n") + "\n\n"
}

// taken reports whether a SPEC, or the run of one, has this id.
func taken(ctx context.Context, p *project.Project, id string) (bool, error) {
	if _, err := os.Lstat(filepath.Join(p.Root, spec.Home, id)); !errors.Is(err, fs.ErrNotExist) {
		return err == nil, err
	}
	_, ran, err := p.Repo.Refs.Resolve(ctx, record.EvidenceRef(id))
	return ran, err
}

// ClaimID returns the id asked for, or else a free one made of the goal's first words.
func ClaimID(ctx context.Context, p *project.Project, asked, goal string) (string, error) {
	if asked != "" {
		if spec.SafeID(asked) != asked || !strings.HasPrefix(asked, "SPEC-") {
			return "", problem.Input("%q is no SPEC id", asked).Fix("use one such as --id SPEC-CART-001")
		}
		if used, err := taken(ctx, p, asked); err != nil || !used {
			return asked, err
		}
		return "", problem.Input("%s exists already", path.Join(spec.Home, asked)).Fix("choose another --id, or carry that one with: lead run %s", asked)
	}
	for n := 1; ; n++ {
		id := fmt.Sprintf("SPEC-%s-%03d", topic(goal), n)
		if used, err := taken(ctx, p, id); err != nil || !used {
			return id, err
		}
	}
}

// topic returns up to two words of a goal, in the alphabet that MoAI allows in ids.
func topic(goal string) string {
	filler := strings.Fields("A ADD AN AND AT BE BY CREATE FOR FROM IMPLEMENT IN IS IT MAKE OF ON PLEASE SHOULD THAT THE TO WE WITH")
	words := strings.FieldsFunc(strings.ToUpper(goal), func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	words = slices.DeleteFunc(words, func(w string) bool { return slices.Contains(filler, w) || unicode.IsDigit(rune(w[0])) || len(w) > 16 })
	if len(words) == 0 {
		return "WORK"
	}
	return strings.Join(words[:min(len(words), 2)], "-")
}
