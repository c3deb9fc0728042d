package check

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

const (
	// keptBytes is how much of each end of a stream a statement keeps, and
	// keptPerScript how much all the statements of a long script share.
	keptBytes     = 512 << 10
	keptPerScript = 16 << 20
)

// capture keeps the head and the tail of a stream. What falls between them is
// counted and searched as it passes, so that the cap changes no verdict.
type capture struct {
	limit      int
	head, tail []byte
	overlap    []byte // the end of what came before tail
	sought     []sought
	skipped    skipped
	midLine    bool // the line being counted has shown a visible character
}

// sought is an expectation that looks for text.
type sought struct {
	Expectation
	pattern *regexp.Regexp
}

// skipped is what is known of a stream beyond the text that was kept.
type skipped struct {
	bytes int64
	lines int64         // in the whole stream, other than blank ones
	found []Expectation // whose text was seen in the part left out
}

func newCapture(expect []Expectation, statements int) capture {
	c := capture{limit: min(keptBytes, keptPerScript/statements)}
	for _, e := range expect {
		switch e.Kind {
		case Contains, Lacks, Prints:
			c.sought = append(c.sought, sought{Expectation: e})
		case Matches:
			if pattern, err := e.Compile(); err == nil {
				c.sought = append(c.sought, sought{e, pattern})
			}
		}
	}
	return c
}

func (c *capture) write(p []byte) {
	c.countLines(p)
	room := min(len(p), c.limit-len(c.head))
	c.head, c.tail = append(c.head, p[:room]...), append(c.tail, p[room:]...)
	if len(c.tail) < 2*c.limit {
		return
	}
	if c.overlap == nil {
		c.overlap = bytes.Clone(c.head[len(c.head)-c.margin():])
	}
	// The window reaches into the text on both sides, for what straddles a cut.
	drop := len(c.tail) - c.limit
	if len(c.sought) > 0 {
		c.overlap = append(c.overlap, c.tail[:drop+c.margin()]...)
		c.search(c.overlap)
	}
	c.overlap = append(c.overlap[:0], c.tail[drop-c.margin():drop]...)
	c.skipped.bytes += int64(drop)
	c.tail = append(c.tail[:0], c.tail[drop:]...)
}

func (c *capture) margin() int { return c.limit / 8 }

func (c *capture) search(window []byte) {
	// A line cut in two would give ^ and $ edges that the output does not have.
	var lines []byte
	if first, last := bytes.IndexByte(window, '\n'), bytes.LastIndexByte(window, '\n'); first < last {
		lines = window[first+1 : last]
	}
	c.sought = slices.DeleteFunc(c.sought, func(s sought) bool {
		found := s.pattern == nil && bytes.Contains(window, []byte(s.Text)) || s.pattern != nil && lines != nil && s.pattern.Match(lines)
		if found {
			c.skipped.found = append(c.skipped.found, s.Expectation)
		}
		return found
	})
}

func (c *capture) countLines(p []byte) {
	for _, b := range p {
		switch {
		case b == '\n':
			c.midLine = false
		case !c.midLine && b != ' ' && b != '\t' && b != '\r':
			c.midLine = true
			c.skipped.lines++
		}
	}
}

func (c *capture) result() (string, skipped) {
	if c.skipped.bytes == 0 {
		return string(c.head) + string(c.tail), c.skipped
	}
	return fmt.Sprintf("%s"+gapNotice+"%s", c.head, c.tail), c.skipped
}

// gapNotice stands where the middle of a stream was.
const gapNotice = "\n[…]\n"
