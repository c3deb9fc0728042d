package starter

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"
	"testing/fstest"

	"lead/internal/config"
)

func TestSuggestionsFollowTheProject(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  Suggestions
	}{
		"empty": {nil, Suggestions{Gates: []string{}}},
		"go":    {map[string]string{"go.mod": "", ".golangci.yml": ""}, Suggestions{[]string{"go vet ./...", "golangci-lint run"}, "gofmt -w ."}},
		"make before go": {
			map[string]string{"go.mod": "", "Makefile": "fmt := x\r\nlint: deps\r\n"},
			Suggestions{[]string{"make lint"}, "gofmt -w ."},
		},
		"pnpm and python": {
			map[string]string{
				"package.json": "\uFEFF" + `{"scripts": {"lint": "eslint .", "format": "prettier -w ."}}`, "pnpm-lock.yaml": "", "tsconfig.json": "",
				"pyproject.toml": "[tool.ruff.lint]\n", "uv.lock": "",
			},
			Suggestions{[]string{"pnpm run lint", "npx --no-install tsc --noEmit", "uv run ruff check ."}, "pnpm run format && uv run ruff format ."},
		},
		"the manager that package.json names": {
			map[string]string{"package.json": `{"packageManager": "yarn@4.1.0", "scripts": {"lint": "eslint ."}}`, "pnpm-lock.yaml": "", "yarn.lock": ""},
			Suggestions{Gates: []string{"yarn run lint"}},
		},
		"bun with the yarn.lock that it writes": {
			map[string]string{"package.json": `{"scripts": {"lint": "eslint ."}}`, "bun.lock": "", "yarn.lock": ""},
			Suggestions{Gates: []string{"bun run lint"}},
		},
		"rust": {map[string]string{"Cargo.toml": ""}, Suggestions{[]string{"cargo clippy --all-targets -- -D warnings"}, "cargo fmt"}},
	} {
		root := fstest.MapFS{}
		for file, content := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(content)}
		}
		if got := Suggest(root); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEveryCommentedSettingWorksOnceUncommented(t *testing.T) {
	t.Setenv("LEAD_STORE", "")
	root := t.TempDir()
	want := Suggestions{[]string{"go vet ./...", "! grep -r 'a: b' ."}, "gofmt -w . && npm run format"}
	if _, err := Write(root, want); err != nil {
		t.Fatal(err)
	}
	if c, err := config.Load(root); err != nil || !reflect.DeepEqual(c, config.Default()) {
		t.Fatalf("as written, it gives %+v, %v; want the defaults", c, err)
	}

	path := filepath.Join(root, config.FileName)
	data, _ := os.ReadFile(path)
	if err := os.WriteFile(path, regexp.MustCompile(`(?m)^#(\w|  )`).ReplaceAll(data, []byte("$1")), 0o666); err != nil {
		t.Fatal(err)
	}
	c, err := config.Load(root)
	if got := (Suggestions{c.Gates, c.Format}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("uncommented, it gives %q, %v; want %q", got, err, want)
	}
}
