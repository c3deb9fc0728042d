package check

import (
	"strings"
	"testing"
)

func TestMoveTempMovesOnlyWhatTheScriptsMake(t *testing.T) {
	for _, want := range []string{
		"app validate >@/cv.txt 2>&1\ndiff /tmp/before.txt @/cv.txt @/cv.txt",
		"go test -coverprofile=@/c.out ./...\ngo tool cover -func=\"@/c.out\" /tmp/c.out.old",
		"go build -o @/app .\n@/app --help /var/tmp/app ./tmp/app /tmp/apple",
		"mkdir -p @/verify/one\nls | tee @/verify/one/list\ncat /tmp/verify/other",
		"bash /tmp/mine/check.sh >>/tmp/mine/log\ncp a /tmp/",
		"grep -o /tmp/cache src/main.go",
	} {
		// Each statement is a script of its own, as the fences of one criterion are.
		var scripts []Script
		for line := range strings.SplitSeq(strings.ReplaceAll(want, "@", "/tmp"), "\n") {
			scripts = append(scripts, Script{Statements: []Statement{{Text: line}}})
		}
		var got []string
		for i, script := range MoveTemp(scripts, "@") {
			got = append(got, script.Statements[0].Text)
			if strings.Contains(scripts[i].Statements[0].Text, "@") {
				t.Error("the original was changed")
			}
		}
		if strings.Join(got, "\n") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
