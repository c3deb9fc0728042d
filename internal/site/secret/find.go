package secret

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"lead/internal/text"
)

// Found is a secret in a file.
type Found struct {
	Line int
	// What names the secret without giving it away.
	What  string
	Value string
	// Known tells one of the user's own values from what only has the shape of a token.
	Known bool
}

// Finder finds the secrets that must not be committed. It is stricter than a
// Redactor about what counts as one, because a false alarm here rejects work.
type Finder struct{ known []knownValue }

type knownValue struct {
	value, name string
	// guessable is set for a value that could be an ordinary word. It counts only beside its name.
	guessable bool
}

// NewFinder returns a Finder for the values that the redactors have learnt, and for well-known tokens.
func NewFinder(redactors ...*Redactor) *Finder {
	f := &Finder{}
	for _, r := range redactors {
		r.mu.RLock()
		for _, value := range slices.Sorted(maps.Keys(r.values)) {
			f.add(value, r.values[value])
		}
		r.mu.RUnlock()
	}
	return f
}

func (f *Finder) add(value string, from source) {
	switch {
	case strings.Contains(strings.ToUpper(from.name), "PUBLIC"), strings.HasPrefix(value, "-----"):
	case isRandom(value), from.secret && !isSetting(value) && (len(value) >= 20 || isMixed(value)) && !isStandIn(value, from.name):
		// Kubernetes and HTTP keep secrets in base64.
		encoded := base64.StdEncoding.EncodeToString([]byte(value[:len(value)/3*3]))
		f.known = append(f.known, knownValue{value: value, name: from.name}, knownValue{value: encoded, name: from.name})
	case from.secret && !isSetting(value) && !isStandIn(value, from.name):
		f.known = append(f.known, knownValue{value, from.name, true})
	}
}

var (
	longWord = text.Pattern(`[A-Za-z0-9+_]{16,}`)
	// settingValue is a number with or without a unit, or an address.
	settingValue = text.Pattern(`^(?:[\d.:_]+ ?[a-z]*|\w+://\S*|\$.*)$`)
	placeholder  = text.Pattern(`(?i)example|placeholder|dummy|fake|sample|change.?(?:me|this)|replace.?me|your.?(?:api|key|token|secret|pass)|redacted|xxxxx|000000|123456|abcdef`)
)

// isRandom reports whether some part of a value looks made by a machine.
func isRandom(value string) bool {
	return slices.ContainsFunc(longWord().FindAllString(value, -1), func(word string) bool {
		return strings.ContainsAny(word, "0123456789") && entropy(word) >= 3.2 && strings.Count(word, "_") < len(word)/6
	})
}

func isMixed(value string) bool {
	return len(value) >= 10 && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz_-. ") != "" && strings.ToUpper(value) != value
}

func isSetting(value string) bool { return isPath(value) || settingValue().MatchString(value) }

// isStandIn reports whether a value is what people write for want of a secret, such as POSTGRES_PASSWORD=postgres.
func isStandIn(value, name string) bool {
	return strings.Contains(strings.ToUpper(name)+" PASSWORD SECRET", strings.ToUpper(value)) ||
		len(value) < 24 && placeholder().MatchString(value) && !isMixed(value)
}

// chunkSize bounds the memory of Find.
const chunkSize = 1 << 20

// Find returns each secret in a file once.
func (f *Finder) Find(content io.Reader) ([]Found, error) {
	var all []Found
	var chunk bytes.Buffer
	seen := map[string]bool{}
	for line := 1; ; {
		_, err := io.CopyN(&chunk, content, chunkSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		f.findIn(chunk.Bytes(), func(at int, found Found) {
			if !seen[found.Value] {
				seen[found.Value], found.Line = true, line+bytes.Count(chunk.Bytes()[:at], []byte("\n"))
				all = append(all, found)
			}
		})
		if err != nil {
			return all, nil
		}
		// The end is read again, as a secret may lie across it.
		line += bytes.Count(chunk.Next(chunk.Len()-blockReach), []byte("\n"))
	}
}

func (f *Finder) findIn(data []byte, report func(at int, found Found)) {
	for _, k := range f.known {
		if at := k.index(data); at >= 0 {
			report(at, Found{What: k.describe(), Value: k.value, Known: true})
		}
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return // Enough random bytes look like anything.
	}
	tokens := findTokens(data)
	for _, shape := range tokenShapes() {
		for _, span := range shape.FindAllIndex(data, -1) {
			overlaps := func(t token) bool { return t.start < span[1] && span[0] < t.end }
			if value := string(data[span[0]:span[1]]); startsWord(data, span[0]) && entropy(value) > 4 && isRandom(value) && !slices.ContainsFunc(tokens, overlaps) {
				tokens = append(tokens, token{"token", span[0], span[1]})
			}
		}
	}
	for _, t := range tokens {
		value := string(data[t.start:t.end])
		// Code that handles keys names their first and last lines, with no key between.
		if isBlock := strings.HasPrefix(value, "-----"); isBlock && keyLine().MatchString(value) || !isBlock && !placeholder().MatchString(value) {
			report(t.start, Found{What: "what looks like a real " + t.rule, Value: value})
		}
	}
}

// RedactKnown returns source code with Mark in the place of the user's own secrets, and of nothing else.
func (f *Finder) RedactKnown(source []byte) []byte {
	for _, k := range f.known {
		if k.index(source) >= 0 {
			source = bytes.ReplaceAll(source, []byte(k.value), []byte(Mark))
		}
	}
	return source
}

var keyLine = text.Pattern(`[A-Za-z0-9+/]{48}`)

func startsWord(data []byte, at int) bool {
	return at == 0 || strings.Trim(string(data[at-1]|' '), "abcdefghijklmnopqrstuvwxyz") != ""
}

func (k knownValue) index(data []byte) int {
	for from := 0; ; {
		at := bytes.Index(data[from:], []byte(k.value))
		if at < 0 {
			return -1
		}
		at += from
		before := data[max(0, at-200):at]
		if !k.guessable || bytes.Contains(before[bytes.LastIndexByte(before, '\n')+1:], []byte(k.name)) {
			return at
		}
		from = at + len(k.value)
	}
}

func (k knownValue) describe() string {
	if !variableName().MatchString(k.name) {
		return "a line of one of the user's private files"
	}
	return "the user's value of " + k.name
}

var variableName = text.Pattern(`^[\w.-]{1,48}$`)

// Parts returns the pieces of the secret that give it away, each of one line.
func (f Found) Parts() []string {
	if !strings.HasPrefix(f.Value, "-----") {
		return strings.Split(f.Value, "\n")
	}
	return keyText().FindAllString(f.Value, -1)
}

var keyText = text.Pattern(`[A-Za-z0-9+/=]{16,}`)
