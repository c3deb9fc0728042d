// Package gocache gives the go command a build cache of two layers, through the
// GOCACHEPROG protocol of Go 1.24 and later. It reads from both and writes only
// to the private one, so a sandbox can keep the shared one read-only.
package gocache

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Arg is the argument that makes this program serve a cache. The folders of
// the shared and the private layer follow it.
const Arg = "__gocache"

// Env returns the variables that have the go command use the two layers.
// program is this program.
func Env(program, shared, private string) []string {
	words := []string{program, Arg, shared, private}
	for i, word := range words {
		// The go command knows both kinds of quotes, and no escapes.
		quote := `"`
		if strings.Contains(word, quote) {
			quote = "'"
		}
		words[i] = quote + word + quote
	}
	return []string{"GOCACHE=" + private, "GOCACHEPROG=" + strings.Join(words, " ")}
}

// Main serves the go command that started this process, and returns an exit status.
func Main(shared, private string) int {
	if variant, compiles := variantOf(parentArgs(), os.Getenv); compiles {
		noteVariant(private, variant)
	}
	if err := serve(layer(shared), layer(private), os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "lead: Go build cache:", err)
		return 1
	}
	return 0
}

// request and response are the messages of "go doc cmd/go/internal/cacheprog".
type request struct {
	ID                 int64
	Command            string
	ActionID, OutputID []byte
	BodySize           int64
}

type response struct {
	ID            int64
	Err           string     `json:",omitempty"`
	KnownCommands []string   `json:",omitempty"`
	Miss          bool       `json:",omitempty"`
	OutputID      []byte     `json:",omitempty"`
	Size          int64      `json:",omitempty"`
	Time          *time.Time `json:",omitempty"`
	DiskPath      string     `json:",omitempty"`
}

func serve(shared, private layer, in io.Reader, out io.Writer) error {
	requests, responses := json.NewDecoder(bufio.NewReaderSize(in, 1<<16)), json.NewEncoder(out)
	res := response{KnownCommands: []string{"get", "put", "close"}}
	for {
		if err := responses.Encode(res); err != nil {
			return err
		}
		var req request
		if err := requests.Decode(&req); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch req.Command {
		case "get":
			if res = private.get(req.ActionID); res.Miss {
				res = shared.get(req.ActionID)
			}
		case "put":
			var body []byte
			if req.BodySize > 0 {
				if err := requests.Decode(&body); err != nil {
					return err
				}
			}
			res = private.put(req.ActionID, req.OutputID, body)
		default:
			return responses.Encode(response{ID: req.ID})
		}
		res.ID = req.ID
	}
}

// layer is a folder in the layout of the go command's own cache, so that the
// go command alone can fill and trim the shared one.
type layer string

func (l layer) file(id []byte, kind string) string {
	return filepath.Join(string(l), fmt.Sprintf("%.1x", id), fmt.Sprintf("%x-%s", id, kind))
}

func (l layer) get(action []byte) response {
	var (
		res   response
		named []byte
		nanos int64
	)
	entry, _ := os.ReadFile(l.file(action, "a"))
	if _, err := fmt.Sscanf(string(entry), "v1 %x %x %d %d\n", &named, &res.OutputID, &res.Size, &nanos); err != nil {
		return response{Miss: true}
	}
	res.DiskPath, res.Time = l.file(res.OutputID, "d"), new(time.Unix(0, nanos))
	if info, err := os.Stat(res.DiskPath); err != nil || !info.Mode().IsRegular() || info.Size() != res.Size {
		return response{Miss: true}
	}
	return res
}

func (l layer) put(action, output, body []byte) response {
	entry := fmt.Appendf(nil, "v1 %x %x %20d %20d\n", action, output, len(body), time.Now().UnixNano())
	if err := errors.Join(replace(l.file(output, "d"), body), replace(l.file(action, "a"), entry)); err != nil {
		return response{Err: err.Error()}
	}
	return response{DiskPath: l.file(output, "d")}
}

// replace writes a file in one step, because several go commands may share a layer.
func replace(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	temp := fmt.Sprintf("%s.%d", name, os.Getpid())
	if err := os.WriteFile(temp, data, 0o666); err != nil {
		return err
	}
	return os.Rename(temp, name)
}
