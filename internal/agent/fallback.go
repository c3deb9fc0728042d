package agent

import "time"

// FreeAt returns when the agent's account may next be called. It is in the past if it may be now.
func (s *Supervisor) FreeAt(a Agent) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pauses[a.Info().Account].until
}
