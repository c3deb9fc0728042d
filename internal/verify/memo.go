package verify

import (
	"context"
	"sync"
)

// runKey holds all that a run's outcome should depend on.
type runKey struct {
	commands string
	// sought is set only when output was too long for one run to serve every expectation.
	sought string
	// files is a tree, or a commit for commands that look at history.
	files, origin string
	// specFolder is the stamp of the files beside the SPEC, which are laid over that tree.
	specFolder string
	// only spells out the selection of tests.
	only                  string
	again, inPlace, trial bool
}

// memo remembers runs. Whoever asks for one that is under way waits for it.
type memo struct {
	mu      sync.Mutex
	entries map[runKey]*memoEntry
}

type memoEntry struct {
	turn chan struct{} // held while it runs
	run  *execution
}

// do returns the remembered run, or makes it. An error is not remembered: it
// may be no more than the end of another caller's context.
func (m *memo) do(ctx context.Context, key runKey, execute func() (*execution, error)) (*execution, error) {
	m.mu.Lock()
	if m.entries == nil {
		m.entries = map[runKey]*memoEntry{}
	}
	entry := m.entries[key]
	if entry == nil {
		entry = &memoEntry{turn: make(chan struct{}, 1)}
		m.entries[key] = entry
	}
	m.mu.Unlock()

	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if r := m.peek(key); r != nil {
		return r, nil
	}
	r, err := execute()
	m.mu.Lock()
	defer m.mu.Unlock()
	entry.run = r
	return r, err
}

// peek returns a run that has finished, or nil.
func (m *memo) peek(key runKey) *execution {
	m.mu.Lock()
	defer m.mu.Unlock()
	if entry := m.entries[key]; entry != nil {
		return entry.run
	}
	return nil
}
