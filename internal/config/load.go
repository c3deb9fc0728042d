package config

import (
	"cmp"
	_ "embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"lead/internal/problem"
	"lead/internal/text"
)

const maxFileSize = 64 << 10

// Schema is the JSON Schema of lead.yaml, for editors.
//
//go:embed lead.schema.json
var Schema string

// Load reads the lead.yaml in root, if there is one, and LEAD_STORE.
func Load(root string) (Config, error) {
	source, err := readFile(root)
	if err != nil {
		return Config{}, err
	}
	c, err := parse(source)
	if err != nil {
		return Config{}, err
	}
	c.Store = cmp.Or(os.Getenv("LEAD_STORE"), c.Store)
	return c, nil
}

func readFile(root string) (string, error) {
	path := filepath.Join(root, FileName)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// Gates in a file that is silently ignored would never run.
		near := filepath.Join(root, "lead.yml")
		if _, err := os.Stat(near); err == nil {
			return "", problem.Input("found lead.yml, but the settings file is called %s", FileName).
				Fix("mv %s %s", text.ShellWord(near), text.ShellWord(path))
		}
		return "", nil
	case err != nil:
		return "", problem.Input("cannot read the settings: %w", err)
	case !info.Mode().IsRegular() || info.Size() > maxFileSize:
		return "", problem.Input("%s is not a file of at most %d KiB", path, maxFileSize>>10).
			Fix("move long commands into scripts, and name the scripts in %s", FileName)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", problem.Input("cannot read the settings: %w", err)
	}
	return text.Decode(data), nil
}

func parse(source string) (Config, error) {
	c := Default()
	d := decoder{source: strings.Split(source, "\n"), lines: map[string]int{}}
	// Documents after a `---` read as if they were one.
	for documents := yaml.NewDecoder(strings.NewReader(source)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Config{}, problem.Input("%s is not YAML: %s", FileName, strings.TrimPrefix(err.Error(), "yaml: ")).
				Fix("use plain spaces (no tabs or no-break spaces), and put quotes around a command that holds \": \" or starts with a symbol")
		}
		if f := d.decode(document.Content[0], reflect.ValueOf(&c).Elem(), ""); f != nil {
			return Config{}, f.at(d.lines[f.key])
		}
	}
	c.lowerNames()
	if f := c.firstFault(); f != nil {
		return Config{}, f.at(d.lines[f.key])
	}
	return c, nil
}

// lowerNames lets the values that come from a fixed list be written in any case.
func (c *Config) lowerNames() {
	c.Mode = Mode(strings.ToLower(string(c.Mode)))
	c.Sandbox.Use = strings.ToLower(c.Sandbox.Use)
	c.Agent.Name = strings.ToLower(c.Agent.Name)
	for i, agent := range c.Fallback {
		c.Fallback[i].Name = strings.ToLower(agent.Name)
	}
	for role, agent := range c.Roles {
		agent.Name = strings.ToLower(agent.Name)
		c.Roles[role] = agent
	}
}
