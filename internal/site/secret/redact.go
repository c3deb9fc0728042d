package secret

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// shortest is the length below which a value is more likely to be an ordinary word.
const shortest = 6

// tokenShapes add to the rules of gitleaks, which want a token whole and of today's length.
// Each shape starts with fixed text, which lets the regexp skip through large output.
var tokenShapes = sync.OnceValue(func() []*regexp.Regexp {
	var shapes []*regexp.Regexp
	for _, shape := range []string{
		`gh[pousr]_[A-Za-z0-9]{30,}`,
		`github_pat_\w{30,}`,
		`glpat-[\w-]{20,}`,
		`npm_[A-Za-z0-9]{30,}`,
		`pypi-AgE[\w-]{30,}`,
		`sk-(?:ant-[\w-]{20,}|proj-[\w-]{20,}|[A-Za-z0-9]{32,})`,
		`sk_live_\w{16,}`,
		`xox[abeprs]-[\w-]{10,}`,
		`AKIA[A-Z0-9]{16}`,
		`AIza[\w-]{35}`,
		`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}`,
		`-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[A-Za-z0-9+/=\s\\]*-----END [A-Z ]*-----|(?:\s+[A-Za-z0-9+/=]{40,})*)`,
	} {
		shapes = append(shapes, regexp.MustCompile(shape))
	}
	return shapes
})

func holdsToken(value string) bool {
	return slices.ContainsFunc(tokenShapes(), func(shape *regexp.Regexp) bool { return shape.MatchString(value) })
}

// Redactor takes secrets out of text: those it was told of, and any that has a
// well-known shape. The zero value is ready, and safe for concurrent use.
type Redactor struct {
	mu     sync.RWMutex
	values map[string]source
}

// source is the variable or setting that a value came from.
type source struct {
	name string
	// secret is set when its name or place says so, and not only its looks.
	secret bool
}

// LearnEnvironment notes the credentials in NAME=VALUE entries.
func (r *Redactor) LearnEnvironment(environ []string) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		r.learnPasswords(name, value)
		// A variable such as KEY_FILE names where the secret is, which is none.
		if namesSecret(name) && !isPath(value) {
			r.learn(value, source{name, true})
		}
	}
}

// LearnFile notes the values in a file that is private as a whole, such as .env.
// Plain words, numbers, paths and addresses count only under a telling name.
func (r *Redactor) LearnFile(content string) {
	for line := range strings.Lines(content) {
		name, value := splitSetting(line)
		r.learnPasswords(name, value)
		if namesSecret(name) || (!strings.HasPrefix(value, "#") && looksRandom(value)) {
			r.learn(value, source{strings.Trim(strings.TrimPrefix(name, "export "), `"'`), namesSecret(name)})
		}
	}
}

func looksRandom(value string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	switch {
	case len(value) < 8, isPath(value), strings.ContainsAny(value, " \t"), strings.Trim(value, "0123456789.:") == "":
		return false
	case strings.Contains(value, "://"):
		return strings.Contains(value, "?")
	}
	return len(value) > len("development") || strings.Trim(value, letters) != ""
}

func isPath(value string) bool {
	return strings.HasPrefix(value, "./") || (strings.HasPrefix(value, "/") && strings.ContainsAny(value, ".-_"))
}

func (r *Redactor) learnPasswords(name, value string) {
	for _, match := range urlPassword().FindAllStringSubmatch(value, -1) {
		// postgres://postgres:postgres@… must not wipe that word from all output.
		if strings.Count(value, match[1]) == 1 {
			r.learn(match[1], source{strings.TrimPrefix(name, "export "), true})
		}
	}
}

func (r *Redactor) learn(value string, from source) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.values == nil {
		r.values = map[string]source{}
	}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= shortest && !r.values[line].secret {
			r.values[line] = from
		}
	}
}

// Redact returns text with Mark in the place of each secret. It does not change text.
func (r *Redactor) Redact(text []byte) []byte {
	spans := r.find(text)
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b []int) int { return cmp.Compare(a[0], b[0]) })
	var out []byte
	done := 0
	for i, span := range spans {
		if i == 0 || span[0] > done {
			out = append(append(out, text[done:span[0]]...), Mark...)
		}
		done = max(done, span[1])
	}
	return append(out, text[done:]...)
}

// find returns the start and end of each secret. They may overlap.
func (r *Redactor) find(text []byte) (spans [][]int) {
	for _, shape := range tokenShapes() {
		spans = append(spans, shape.FindAllIndex(text, -1)...)
	}
	for _, t := range findTokens(text) {
		spans = append(spans, []int{t.start, t.end})
	}
	for _, match := range urlPassword().FindAllSubmatchIndex(text, -1) {
		spans = append(spans, match[2:4])
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	for value := range r.values {
		needle := []byte(value)
		for from := 0; ; {
			at := bytes.Index(text[from:], needle)
			if at < 0 {
				break
			}
			from += at + len(needle)
			spans = append(spans, []int{from - len(needle), from})
		}
	}
	return spans
}

// splitSetting reads a line of a dotenv, INI, YAML or JSON file. A line that
// sets nothing is all value.
func splitSetting(line string) (name, value string) {
	line = strings.TrimSpace(line)
	at := strings.Index(line, "=")
	if colon := strings.Index(line, ": "); colon >= 0 && (at < 0 || colon < at) {
		at = colon
	}
	if at < 0 || strings.Trim(line[at:], "=") == "" {
		return "", line
	}
	name, value = strings.TrimSpace(line[:at]), strings.TrimSpace(line[at+1:])
	if value != "" && (value[0] == '"' || value[0] == '\'') {
		value, _, _ = strings.Cut(value[1:], value[:1])
		return name, value
	}
	value, _, _ = strings.Cut(value, " #")
	return name, strings.TrimSpace(value)
}
