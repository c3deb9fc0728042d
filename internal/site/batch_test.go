package site_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"lead/internal/site"
)

func TestABatchAnswersAsSeparateCommandsWould(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, files{"a.txt": "one\n"})
		batch := f.open(site.Check).Batch()
		defer batch.Close()
		run := func(ctx context.Context, script string) (string, error) {
			var stdout, stderr strings.Builder
			exit, err := batch.Run(ctx, site.Command{Args: []string{"bash", "-s"}, Stdin: strings.NewReader(script), Stdout: &stdout, Stderr: &stderr, ReadsOnly: true})
			return fmt.Sprintf("%d %q %q", exit, stdout.String(), stderr.String()), err
		}
		says := func(script string) string {
			said, err := run(t.Context(), script)
			must(t, err)
			return said
		}
		f.equal(says("cat a.txt; echo two >&2; cd /; x=1; exit 3"), `3 "one\n" "two\n"`)
		f.equal(says(`cat a.txt; echo "$x"`), `0 "one\n\n" ""`)
		started := `echo "$PPID $(ulimit -f)"`
		if first := says(started); first != says(started) || strings.Contains(first, "unlimited") {
			t.Errorf("the commands share no sandbox: %s", first)
		}

		limited, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := run(limited, "sleep 600"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("past its time limit: %v", err)
		}
		f.equal(says("cat a.txt"), `0 "one\n" ""`)

		const size = 6 << 20
		var long strings.Builder
		exit, err := batch.Run(t.Context(), site.Command{
			Args: []string{"bash", "-s"}, Stdin: strings.NewReader(fmt.Sprint("head -c ", size, " /dev/zero")), Stdout: &long, Stderr: io.Discard, ReadsOnly: true,
		})
		if exit != 0 || err != nil || long.Len() != size {
			t.Errorf("a long output: status %d, %d bytes, %v", exit, long.Len(), err)
		}
	})
}
