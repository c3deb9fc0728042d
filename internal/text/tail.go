package text

// Tail is a writer that keeps only the end of what it is given.
type Tail struct {
	limit int
	kept  []byte
	total int64
}

// NewTail returns a Tail of limit bytes.
func NewTail(limit int) *Tail { return &Tail{limit: limit} }

func (t *Tail) Write(b []byte) (int, error) {
	t.total += int64(len(b))
	// Moving the end down only at twice the limit keeps the copying linear.
	if len(t.kept) > 2*t.limit {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-t.limit:]...)
	}
	t.kept = append(t.kept, b[max(len(b)-t.limit, 0):]...)
	return len(b), nil
}

func (t *Tail) String() string { return string(t.kept[max(len(t.kept)-t.limit, 0):]) }

// Total is the number of bytes that were written.
func (t *Tail) Total() int64 { return t.total }
