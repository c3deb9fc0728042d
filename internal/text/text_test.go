package text

import (
	"testing"
	"time"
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
