package agent

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"lead/internal/site"
	"lead/internal/text"
)

func TestOutputIsReadAlikeHoweverItIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chunks := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("ab\n")))).Draw(t, "chunks")
		limit := rapid.IntRange(1, 12).Draw(t, "limit")
		var got []string
		tail, lines := text.NewTail(limit), Lines(func(line []byte) { got = append(got, string(line)) })
		for _, chunk := range chunks {
			_, _ = tail.Write([]byte(chunk))
			_, _ = lines.Write([]byte(chunk))
		}
		whole := strings.Join(chunks, "")
		if want := whole[max(len(whole)-limit, 0):]; tail.String() != want {
			t.Errorf("tail %q, want %q", tail, want)
		}
		if want := strings.SplitAfter(whole, "\n"); !slices.Equal(got, want[:len(want)-1]) {
			t.Errorf("lines %q of %q", got, whole)
		}
	})
}

func TestEventsOutliveAGigabyteLine(t *testing.T) {
	var got []string
	events := Events(func(e struct{ Type string }) { got = append(got, e.Type) })
	chunk := bytes.Repeat([]byte("x"), 32<<10)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _ = events.Write([]byte("{\"type\":\"first\"}\nnot JSON\n{\"type\":\""))
	for range 1 << 30 / len(chunk) {
		_, _ = events.Write(chunk)
	}
	_, _ = events.Write([]byte("\"}\n{\"type\":\"last\"}\n"))
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; !slices.Equal(got, []string{"first", "last"}) || allocated > 30<<20 {
		t.Errorf("%d events, %d bytes allocated", len(got), allocated)
	}
}

func TestStateFollowsNothingThatAnAgentPlants(t *testing.T) {
	state, err := NewState(Task{Site: &site.Site{Home: t.TempDir()}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer state.Close()
	outside := filepath.Join(t.TempDir(), "theirs")
	for _, err := range []error{
		os.WriteFile(outside, []byte("the user's"), 0o600),
		os.Symlink(outside, state.Path("login")), os.Symlink(outside, state.Path("link.jsonl")),
		syscall.Mkfifo(state.Path("pipe.jsonl"), 0o600),
		state.Write("login", []byte("renewed")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	var read strings.Builder
	state.Follow("link.*", &read)()
	state.Follow("pipe.*", &read)()
	if data, _ := os.ReadFile(outside); string(data) != "the user's" || read.Len() > 0 {
		t.Errorf("wrote %q and read %q", data, &read)
	}
}
