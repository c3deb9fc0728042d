package agent

import (
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// State is the folder in which one process of an agent program finds its
// settings and keeps its sessions. No two processes share one, so nothing that
// an agent plants there is ever read by another, or by the user's own.
//
// The agent can write to it, so State follows no link out of it.
type State struct {
	root *os.Root
}

// NewState makes a state folder in the task's site, with these files in it.
func NewState(task Task, files map[string][]byte) (*State, error) {
	dir, err := os.MkdirTemp(task.Site.Home, "agent-")
	if err != nil {
		return nil, fmt.Errorf("make the agent's state folder: %w", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	s := &State{root}
	for name, data := range files {
		if err := s.Write(name, data); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Path returns the absolute path of a name in the folder.
func (s *State) Path(name string) string { return filepath.Join(s.root.Name(), name) }

// Write replaces a file in one step, so that a running program never reads half of it.
func (s *State) Write(name string, data []byte) error {
	if err := s.root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	temp := rand.Text()
	if err := s.root.WriteFile(temp, data, 0o600); err != nil {
		return err
	}
	return s.root.Rename(temp, name)
}

// Follow returns a function that copies to w what the first file to match the
// pattern has gained since the last call.
func (s *State) Follow(pattern string, w io.Writer) func() {
	var offset int64
	return func() {
		names, _ := fs.Glob(s.root.FS(), pattern)
		if len(names) == 0 {
			return
		}
		// Without O_NONBLOCK, a named pipe in the file's place would hang the lead.
		file, err := s.root.OpenFile(names[0], os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return
		}
		defer file.Close()
		const maxGain = 64 << 20
		n, _ := io.Copy(w, io.NewSectionReader(file, offset, maxGain))
		offset += n
	}
}

// Close removes the folder, and with it any credential in it.
func (s *State) Close() {
	// What cannot be removed now goes with the site.
	_ = s.root.Close()
	_ = os.RemoveAll(s.root.Name())
}
