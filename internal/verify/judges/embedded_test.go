package judges

import (
	"strings"
	"testing"
)

func TestOnlyChangedExamplesAreTakenBack(t *testing.T) {
	rust := func(prose, example string) string {
		return "/// " + prose + "\n/// ```\n/// " + example + "\n/// ```\n#[inline]\npub fn new() {}\n"
	}
	python := func(prose, example string) string {
		return "def net(n):\n    '''" + prose + "\n\n    >>> " + example + "\n    '''\n"
	}
	for name, test := range map[string]struct{ path, before, after, restored string }{
		"prose in Rust":     {path: "a.rs", before: rust("Old.", "a()"), after: rust("New.", "a()")},
		"prose in Python":   {path: "a.py", before: python("Old.", "a()"), after: python("New.", "a()")},
		"a new namesake":    {path: "a.rs", before: rust("", "a()"), after: rust("", "b()") + rust("", "a()")},
		"one of two":        {"a.rs", rust("", "a()") + rust("", "b()"), rust("", "a()") + rust("", "c()"), rust("", "a()") + rust("", "b()")},
		"beside other work": {"a.py", python("", "a()") + "old = 1\n", python("", "b()") + "new = 1\n", python("", "a()") + "new = 1\n"},
		"with CRLF":         {"a.py", "'''\r\n>>> a\r\n1\r\n'''", "'''\r\n>>> a\r\n2\r\n'''", "'''\r\n>>> a\r\n1\r\n'''"},
	} {
		var restored string
		for _, e := range Sort([]File{{Path: test.path, Old: test.before, New: test.after}}, nil).Edits {
			restored = *e.Restored
		}
		if strings.TrimSpace(restored) != strings.TrimSpace(test.restored) {
			t.Errorf("%s: restored %q, want %q", name, restored, test.restored)
		}
	}
}
