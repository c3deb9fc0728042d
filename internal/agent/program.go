package agent

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tailscale/hujson"

	"lead/internal/problem"
	"lead/internal/text"
)

// Locate returns the absolute path of an agent program, or the error that says
// which npm package holds it.
func Locate(program, npmPackage string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", problem.Input("the agent program %s is not on PATH", program).Fix("npm install -g %s", npmPackage)
	}
	return filepath.Abs(path)
}

// UserDir returns the folder that a variable names, or else the one at these
// elements under the user's home.
func UserDir(variable string, elements ...string) string {
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	return filepath.Join(append([]string{os.Getenv("HOME")}, elements...)...)
}

// ReadSettings decodes one of the user's own files into settings, and leaves
// them as they are if the file is absent or empty.
func ReadSettings(path string, unmarshal func([]byte, any) error, settings any) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return nil
	}
	if err == nil {
		err = unmarshal([]byte(text.Decode(data)), settings)
	}
	if err != nil {
		return problem.Input("cannot read the agent's settings in %s: %w", path, err).Fix("mend that file")
	}
	return nil
}

// UnmarshalJSONC decodes JSON that may hold comments and trailing commas.
func UnmarshalJSONC(data []byte, v any) error {
	data, err := hujson.Standardize(data)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, v)
}
