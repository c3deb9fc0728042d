package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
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

// transcript is a text.Clipper that a process's streams and the adapter can share.
type transcript struct {
	mu      sync.Mutex
	clipper *text.Clipper
}

func newTranscript(to io.Writer) *transcript {
	return &transcript{clipper: text.NewClipper(cmp.Or(to, io.Discard), transcriptHead, transcriptTail)}
}

func (t *transcript) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.clipper.Write(b)
}

func (t *transcript) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.clipper.Flush()
}
