package stage

import (
	"encoding/json"
	"io"
	"path/filepath"
	"strings"

	"lead/internal/problem"
	"lead/internal/role"
	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/spec/origin"
	"lead/internal/spec/source"
	"lead/internal/text"
)

// maxDocument is about 60,000 tokens, which leaves a planner room to read the code.
const maxDocument = 256 << 10

// Document is a plan in any format or language, for a planner to turn into a SPEC.
type Document struct {
	// Name says what it is: a file's name, or an issue's address.
	Name string
	// Path is its file, which is watched for changes. It is absolute, or empty.
	Path string
	Text string
	// Stranger marks text by somebody without the user's authority. No check
	// that was planned from it is run until the user runs the SPEC themselves.
	Stranger bool
}

// ReadDocument reads the file or folder at path, or stdin if path is "-".
func ReadDocument(path string, stdin io.Reader) (*Document, error) {
	if path == "-" {
		// UTF-16 takes twice the bytes for the same text.
		data, err := io.ReadAll(io.LimitReader(stdin, 4*maxDocument))
		return &Document{Name: "standard input", Text: text.Decode(data)}, err
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	content, err := origin.ReadDocument(path)
	return &Document{Name: filepath.Base(path), Path: path, Text: content}, err
}

func (d *Document) validate() error {
	switch {
	case d == nil:
	case strings.TrimSpace(d.Text) == "":
		return problem.Input("%s is empty", d.Name).Fix("lead plan --from FILE")
	case len(d.Text) > maxDocument:
		return problem.Input("%s is larger than %d KiB, which is more than a planner can read", d.Name, maxDocument>>10).Fix("split it, and plan each part")
	case strings.ContainsRune(d.Text, 0):
		return problem.Input("%s is not text", d.Name).Fix("save it as UTF-8")
	}
	return nil
}

// title returns the words after which a SPEC of the document is named.
func (d *Document) title() string {
	if title := md.Parse("", d.Text).Title(); title != "" || d.Path == "" && json.Valid([]byte(d.Text)) {
		return title
	}
	if d.Path != "" {
		return strings.TrimSuffix(d.Name, filepath.Ext(d.Name))
	}
	return text.Line(d.Text, 100)
}

func (d *Document) brief() *role.PlannerDocument {
	if d == nil {
		return nil
	}
	return &role.PlannerDocument{Name: d.Name, Numbered: origin.Numbered(origin.Lined(d.Text)), Stranger: d.Stranger}
}

// request is a digest of all that the user asked for.
func (o PlanOptions) request() string {
	if o.From == nil {
		return spec.Digest(strings.Fields(o.Goal)...)
	}
	return spec.Digest(append(strings.Fields(o.Goal), origin.Digest(o.From.Text))...)
}

// Subject returns the words from which the SPEC's id is made.
func (o PlanOptions) Subject() string {
	if o.From == nil {
		return o.Goal
	}
	return o.From.title() + " " + o.Goal
}

// sourceFiles returns the files that say what a SPEC was planned from.
func (o PlanOptions) sourceFiles(root string) (draft, error) {
	files, r := draft{}, origin.Record{Request: o.request()}
	if d := o.From; d != nil {
		r.Source = &spec.Source{Name: d.Name, Path: d.Path, Digest: origin.Digest(d.Text), Stranger: d.Stranger}
		if name := source.Relative(root, d.Path); d.Path != "" && filepath.IsLocal(name) {
			r.Source.Path = name
		}
		files[origin.CopyFile] = origin.Lined(d.Text)
	}
	data, err := json.MarshalIndent(r, "", "  ")
	files[origin.RecordFile] = string(data) + "\n"
	return files, err
}
