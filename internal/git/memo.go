package git

import (
	"sync"
)

// lazy is a value that is made once. Unlike sync.OnceValues it keeps no
// error, which may be no more than one caller's cancelled context.
type lazy[V any] struct {
	mu    sync.Mutex
	made  bool
	value V
}

func (l *lazy[V]) get(build func() (V, error)) (V, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.made {
		return l.value, nil
	}
	value, err := build()
	l.value, l.made = value, err == nil
	return value, err
}

// memoLimit keeps a session that lives for weeks from growing.
const memoLimit = 1024

// memo holds answers that never change, such as the tree of a commit.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	answers map[K]*lazy[V]
}

func (m *memo[K, V]) get(key K, build func() (V, error)) (V, error) {
	m.mu.Lock()
	answer, ok := m.answers[key]
	if !ok {
		if m.answers == nil || len(m.answers) >= memoLimit {
			m.answers = map[K]*lazy[V]{}
		}
		answer = &lazy[V]{}
		m.answers[key] = answer
	}
	m.mu.Unlock()
	return answer.get(build)
}
