package record

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// userFile splits the path of one of the SPEC's files into the folder that
// confines it and the rest. A plan that the user keeps outside the project is
// confined to its own folder.
func (r *Record) userFile(absolute string) (folder, string) {
	if name, err := filepath.Rel(r.spec.Root, absolute); err == nil && filepath.IsLocal(name) {
		return r.checkout(), name
	}
	return folder(filepath.Dir(absolute)), filepath.Base(absolute)
}

func (r *Record) readProgress() (*document, error) {
	home, name := r.userFile(r.spec.ProgressPath)
	data, _, err := home.read(name)
	if err != nil {
		return nil, err
	}
	return parseDocument(data)
}

// edit changes one of the user's files, and writes only if something changed.
func (r *Record) edit(absolute string, change func(*document)) error {
	home, name := r.userFile(absolute)
	before, target, err := home.read(name)
	if err != nil {
		return err
	}
	d, err := parseDocument(before)
	if err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	change(d)
	after, err := d.bytes()
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	if err := home.sweep(target); err != nil {
		return err
	}
	return home.write(target, after)
}

func (r *Record) editProgress(change func(*document)) error {
	return r.edit(r.spec.ProgressPath, func(d *document) {
		if len(d.lines) == 0 {
			d.insertParagraph(0, "# Progress of "+safeName(r.spec.ID))
		}
		change(d)
	})
}

// numbered is a §E section. Real files reword and translate these headings,
// and a few give a number to another phase.
func numbered(number, title string, otherPhases ...string) section {
	hasNumber := func(heading string) bool {
		first, _, _ := strings.Cut(strings.TrimLeft(heading, "§ "), " ")
		return strings.TrimRight(first, ".:") == strings.ToLower(number)
	}
	return section{"§" + number + " " + title, []func(string) bool{
		func(heading string) bool {
			return hasNumber(heading) && strings.Contains(heading, strings.ToLower(title))
		},
		func(heading string) bool {
			return hasNumber(heading) && !slices.ContainsFunc(otherPhases, func(phase string) bool { return strings.Contains(heading, phase) })
		},
	}}
}
