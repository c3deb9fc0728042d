package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"lead/internal/text"
)

// However much an agent prints, the lead keeps no more than this.
const (
	// MaxReply is the size of a reply.
	MaxReply = 1 << 20
	// maxEvent is the size of one line of a program's event stream.
	maxEvent       = 4 << 20
	transcriptHead = 2 << 20
	transcriptTail = 256 << 10
)

// Events returns a writer that hands on each of the Lines that is JSON.
func Events[E any](handle func(E)) io.Writer {
	return Lines(func(line []byte) {
		var e E
		// A field of another shape than E's must not hide the rest of its event.
		err := json.Unmarshal(line, &e)
		if _, partly := errors.AsType[*json.UnmarshalTypeError](err); err == nil || partly {
			handle(e)
		}
	})
}

// Lines returns a writer that hands on each whole line, for the length of the
// call. It skips a line that is too long to be anything but a tool's output.
func Lines(handle func(line []byte)) io.Writer { return &lines{handle: handle} }

type lines struct {
	handle  func([]byte)
	line    []byte
	tooLong bool
}

func (l *lines) Write(b []byte) (int, error) {
	for part := range bytes.Lines(b) {
		if l.tooLong = l.tooLong || len(l.line)+len(part) > maxEvent; !l.tooLong {
			l.line = append(l.line, part...)
		}
		if part[len(part)-1] != '\n' {
			break
		}
		if !l.tooLong {
			l.handle(l.line)
		}
		l.line, l.tooLong = l.line[:0], false
	}
	return len(b), nil
}

// transcript passes on the head of what it is given at once, and the tail on
// close. It never fails: a full disk must not cut an agent off from its pipes.
type transcript struct {
	mu   sync.Mutex
	to   io.Writer
	room int
	rest *text.Tail
}

func newTranscript(to io.Writer) *transcript {
	if to == nil {
		to = io.Discard
	}
	return &transcript{to: to, room: transcriptHead, rest: text.NewTail(transcriptTail)}
}

func (t *transcript) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := min(len(b), t.room)
	if n > 0 {
		t.room -= n
		_, _ = t.to.Write(b[:n])
	}
	_, _ = t.rest.Write(b[n:])
	return len(b), nil
}

func (t *transcript) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if lost := t.rest.Total() - transcriptTail; lost > 0 {
		fmt.Fprintf(t.to, "\n[… %d bytes left out …]\n", lost)
	}
	_, _ = io.WriteString(t.to, t.rest.String())
}
