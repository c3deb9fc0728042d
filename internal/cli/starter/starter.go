// Package starter writes a project's first lead.yaml.
package starter

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"lead/internal/config"
)

//go:embed lead.yaml.tmpl
var source string

// Write creates lead.yaml in root, with s among its comments. It changes no
// setting. If something of that name exists, it is kept and created is false.
func Write(root string, s Suggestions) (created bool, err error) {
	page, err := template.New(config.FileName).Funcs(template.FuncMap{"yaml": scalar}).Parse(source)
	if err != nil {
		return false, err
	}
	var content bytes.Buffer
	if err := page.Execute(&content, s); err != nil {
		return false, err
	}
	file, err := os.OpenFile(filepath.Join(root, config.FileName), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("create the settings: %w", err)
	}
	_, err = content.WriteTo(file)
	return true, errors.Join(err, file.Close())
}

func scalar(s string) (string, error) {
	data, err := yaml.Marshal(s)
	return strings.TrimSpace(string(data)), err
}
