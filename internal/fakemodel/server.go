// Package fakemodel is a scripted model API on loopback, against which tests and
// benchmarks run the real agent programs. It speaks the Anthropic Messages API
// with Claude Code's tools, OpenAI's Responses API with those of Codex, chat
// completions with OpenCode's, and the Gemini API with those of Gemini CLI.
package fakemodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Server is a running model API.
type Server struct {
	// URL is the base address, without /v1.
	URL    string
	http   *httptest.Server
	script Script

	mu       sync.Mutex
	requests []Request
}

// api is one vendor's wire format.
type api interface {
	parse(body []byte) (Request, error)
	// refuse sets the headers of a fault and returns its status and body.
	refuse(header http.Header, request Request, reply Reply) (int, object)
	// stream returns the events of a reply. The first holds none of its content.
	stream(id string, request Request, reply Reply) []object
}

// object is a JSON object on the wire.
type object = map[string]any

// Start serves the script on a free port.
func Start(script Script) *Server {
	s := &Server{script: script}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.handler(messages{}))
	mux.Handle("POST /v1/responses", s.handler(responses{}))
	mux.Handle("POST /v1/chat/completions", s.handler(chat{}))
	mux.Handle("POST /v1beta/models/{call}", s.handler(gemini{}))
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close ends the server and any stalled reply.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Requests returns every request so far, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) record(request Request) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	return fmt.Sprintf("%024d", len(s.requests))
}

func (s *Server) handler(vendor api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		request, err := vendor.parse(body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		request.Header, request.Body = r.Header, body
		if model, _, ok := strings.Cut(r.PathValue("call"), ":"); ok {
			request.Model = model
		}
		id, reply := s.record(request), s.script(request)
		if reply.Fault != "" && reply.Fault != Cut && reply.Fault != Stall {
			if reply.Fault == RateLimit && !reply.ResetAt.IsZero() {
				w.Header().Set("Retry-After", strconv.Itoa(reply.retryAfter()))
			}
			w.Header().Set("Content-Type", "application/json")
			status, refusal := vendor.refuse(w.Header(), request, reply)
			w.WriteHeader(status)
			fmt.Fprint(w, encode(refusal))
			return
		}
		send(w, r, vendor.stream(id, request, reply), reply.Fault)
	}
}

func send(w http.ResponseWriter, r *http.Request, events []object, fault Fault) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		if name, ok := e["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(e))
		if fault == "" {
			continue
		}
		_ = http.NewResponseController(w).Flush() // fails only if the program has gone
		if fault == Stall {
			<-r.Context().Done()
		}
		panic(http.ErrAbortHandler)
	}
}

func encode(o object) string {
	data, _ := json.Marshal(o) // objects hold only strings, numbers and each other
	return string(data)
}

// content is a message's content, which every API allows as a string or as blocks.
type content []block

type block struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content content `json:"content"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) String() string {
	var text strings.Builder
	for _, b := range c {
		text.WriteString(b.Text)
	}
	return text.String()
}
