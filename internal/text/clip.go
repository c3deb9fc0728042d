package text

import (
	"fmt"
	"io"
	"strings"
)

// gap stands where the middle of a text was taken out.
const gap = "\n[… %d bytes left out …]\n"

// Clip keeps about limit bytes of s, from its head and its tail, and says how
// much it left out.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	head, tail := s[:limit/2], s[len(s)-limit/2:]
	return strings.ToValidUTF8(head+fmt.Sprintf(gap, len(s)-len(head)-len(tail))+tail, "")
}

// Clipper is Clip for a stream: it passes the head on at once, and the tail on
// Flush. Its writes never fail, so that a full disk cannot stall the process
// whose output it takes.
type Clipper struct {
	to   io.Writer
	room int
	rest *Tail
}

// NewClipper returns a Clipper that keeps so many bytes of each end.
func NewClipper(to io.Writer, head, tail int) *Clipper {
	return &Clipper{to: to, room: head, rest: NewTail(tail)}
}

func (c *Clipper) Write(b []byte) (int, error) {
	n := min(len(b), c.room)
	if n > 0 {
		c.room -= n
		_, _ = c.to.Write(b[:n])
	}
	_, _ = c.rest.Write(b[n:])
	return len(b), nil
}

// Flush ends the stream. Call it once.
func (c *Clipper) Flush() {
	if lost := c.rest.total - c.rest.limit; lost > 0 {
		fmt.Fprintf(c.to, gap, lost)
	}
	_, _ = io.WriteString(c.to, c.rest.String())
}

// Tail is a writer that keeps only the end of what it is given.
type Tail struct {
	limit int
	kept  []byte
	total int
}

// NewTail returns a Tail of limit bytes.
func NewTail(limit int) *Tail { return &Tail{limit: limit} }

func (t *Tail) Write(b []byte) (int, error) {
	t.total += len(b)
	// Moving the end down only at twice the limit keeps the copying linear.
	if len(t.kept) > 2*t.limit {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-t.limit:]...)
	}
	t.kept = append(t.kept, b[max(len(b)-t.limit, 0):]...)
	return len(b), nil
}

func (t *Tail) String() string { return string(t.kept[max(len(t.kept)-t.limit, 0):]) }
