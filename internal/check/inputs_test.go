package check_test

import (
	"slices"
	"testing"

	"lead/internal/check"
)

func TestInputsAreKnownOnlyWhenNothingElseCanBeRead(t *testing.T) {
	for source, reads := range map[string]string{
		`grep -q '^a.*$' ./docs/a.md`:       "docs/a.md",
		`[ -f a ] && [[ ! -e "b c" ]]`:      "b c",
		`test -d dir/`:                      "dir",
		`wc -l < a.txt`:                     "a.txt",
		"test -e a\ncat b | head -1":        "b",
		`grep -rq TODO`:                     "",
		`grep -q -fpatterns a`:              "",
		`grep -q x *.go`:                    "",
		`grep -q x {a,b}`:                   "",
		`cat "$FILE"`:                       "",
		`cat "$(cat list)"`:                 "",
		`cat list | xargs cat`:              "",
		`cd sub && test -e a`:               "",
		`test -e a && go test ./...`:        "",
		`PATH=bin grep -q x a`:              "",
		`./grep -q x a`:                     "",
		"cat() { make check; }\ncat a":      "",
		`for f in a b; do test -e $f; done`: "",
	} {
		script, err := check.Parse(source)
		if err != nil {
			t.Fatal(source, err)
		}
		if words, known := script.Inputs(); known != (reads != "") || known && !slices.Contains(words, reads) {
			t.Errorf("%s: inputs %q (known: %v), want %q", source, words, known, reads)
		}
	}
}
