package text

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Decode([]byte("\xef\xbb\xbf가\r\nb\r")), "가\nb\n"},
		{Decode([]byte("\xff\xfea\x00\r\x00\n\x00")), "a\n"},
		{Plain("a\x1b[31mb\x1b]0;title\x07c\r\u202ed\te\n"), "abcd\te\n"},
		{Line("한글 이름\n둘째 줄", 8), "한글 이…"},
		{Clip("0123456789", 4), "01\n[… 6 bytes left out …]\n89"},
		{Fence("sh", "```\nx"), "````sh\n```\nx\n````"},
		{Cell("a|b\n<i>"), `a\|b \<i>`},
		{ShellWord("it's $HOME"), `"it's \$HOME"`},
		{TableHead("a", "b") + Row("x|y", ""), "| a | b |\n|---|---|\n| x\\|y |  |\n"},
		{Abridge(strings.Fields("a b")), "a, b"},
		{Abridge(strings.Fields("a b c d e f g h i")), "a, b, c, d, e, f, g, h and 1 more"},
		{Indent("a\nb\n", 2), "  a\n  b"},
		{WithDetail("failed", ""), "failed"},
		{Count(2, "criterion"), "2 criteria"},
		{Duration(time.Hour), "1h"},
		{Duration(125*time.Second + 300*time.Millisecond), "2m5s"},
		{Duration(1234 * time.Millisecond), "1.2s"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestAStreamIsClippedAlikeHoweverItIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chunks := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("ab\n")))).Draw(t, "chunks")
		half := rapid.IntRange(0, 12).Draw(t, "half")
		var got strings.Builder
		clipper := NewClipper(&got, half, half)
		for _, chunk := range chunks {
			_, _ = clipper.Write([]byte(chunk))
		}
		clipper.Flush()
		if want := Clip(strings.Join(chunks, ""), 2*half); got.String() != want {
			t.Errorf("got %q, want %q", &got, want)
		}
	})
}
