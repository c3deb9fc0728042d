package load_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/check"
	"lead/internal/spec"
	"lead/internal/spec/load"
)

const (
	specID     = "SPEC-CART-001"
	specFolder = ".moai/specs/" + specID + "/"
)

// files maps paths to Markdown in which ´ stands for a backtick.
type files map[string]string

func (f files) write(t testing.TB, root string) string {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(content, "´", "`")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func (f files) read(t testing.TB, arg string) *spec.Spec {
	t.Helper()
	return mustLoad(t, f.write(t, t.TempDir()), arg)
}

func mustLoad(t testing.TB, root, arg string) *spec.Spec {
	t.Helper()
	s, err := load.Spec(root, arg)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func moai(plan, acceptance string) files {
	return files{specFolder + "spec.md": "# Cart\n", specFolder + "plan.md": plan, specFolder + "acceptance.md": acceptance}
}

func bash(script string) string { return "´´´bash\n" + script + "\n´´´\n" }

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got: %v\nwant: %v", got, want)
	}
}

// each joins what describe says of every item.
func each[T any](items []T, describe func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = describe(item)
	}
	return strings.Join(parts, " ; ")
}

func dependencies(m spec.Milestone) string { return m.ID + "<" + strings.Join(m.DependsOn, ",") }

func owner(c spec.Criterion) string { return c.ID + "@" + c.Milestone }

// checks gives a criterion as "AC-1 mechanical: command ⇒ expectation, …".
func checks(c spec.Criterion) string {
	var parts []string
	for _, script := range c.Scripts {
		for _, st := range script.Statements {
			expected := "?"
			if st.Unread == "" {
				expected = each(st.Expect, check.Expectation.String)
			}
			parts = append(parts, strings.TrimSuffix(st.Text+" ⇒ "+expected, " ⇒ "))
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%s %s: %s", c.ID, c.Kind(), strings.Join(parts, ", ")), ": ")
}
