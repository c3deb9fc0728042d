package crew

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// transcript is the file that holds an agent's prompt and what it then did.
type transcript struct {
	// name is its path below the repository's state folder.
	name   string
	file   *os.File
	redact func([]byte) []byte
}

func newTranscript(stateDir, call string, redact func([]byte) []byte, prompt string) (*transcript, error) {
	t := &transcript{name: "transcripts/" + call + ".txt", redact: redact}
	path := filepath.Join(stateDir, t.name)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		t.file, err = os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_EXCL, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("start a transcript: %w", err)
	}
	if _, err := fmt.Fprintf(t, "===== prompt =====\n%s\n===== agent =====\n", prompt); err != nil {
		return nil, errors.Join(fmt.Errorf("start a transcript: %w", err), t.Close())
	}
	return t, nil
}

func (t *transcript) Write(p []byte) (int, error) {
	_, err := t.file.Write(t.redact(p))
	return len(p), err
}

func (t *transcript) Close() error { return t.file.Close() }
