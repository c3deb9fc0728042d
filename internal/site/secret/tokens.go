package secret

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// tokenRule is a rule of gitleaks. Its own engine compiles every rule before it
// reads a byte; here one is compiled when a text first holds one of its keywords.
type tokenRule struct {
	ID, Regex, Path string
	SecretGroup     int
	Entropy         float64
	Keywords        []string
	Allowlists      []allowlist

	pattern func() *regexp.Regexp
}

type allowlist struct{ Regexes, Stopwords []string }

func (a allowlist) allows(token string) bool {
	return containsAny(strings.ToLower(token), a.Stopwords...) ||
		slices.ContainsFunc(a.Regexes, func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(token) })
}

// knowsToken reports whether the rule is about one issuer's secret. The others
// guess from words such as "password" or from a file's name, or match public ids.
func (r *tokenRule) knowsToken() bool {
	return r.Path == "" && !containsAny(r.ID, "generic-", "curl-", "-client-id", "-access-id", "-api-id", "-pub-", "-public-")
}

type keyword struct {
	text []byte
	rule *tokenRule
}

// tokenRules finds the rules' keywords by their first two bytes.
type tokenRules struct {
	starts   [1 << 16]bool
	keywords map[uint16][]keyword
}

func pairAt(text []byte, i int) uint16 { return uint16(text[i])<<8 | uint16(text[i+1]) }

var loadTokenRules = sync.OnceValue(func() *tokenRules {
	var config struct{ Rules []*tokenRule }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &config); err != nil {
		panic(err) // The text is part of the program.
	}
	rules := &tokenRules{keywords: map[uint16][]keyword{}}
	for _, rule := range config.Rules {
		if !rule.knowsToken() {
			continue
		}
		rule.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(rule.Regex) })
		for _, word := range rule.Keywords {
			text := []byte(strings.ToLower(word))
			pair := pairAt(text, 0)
			rules.starts[pair], rules.keywords[pair] = true, append(rules.keywords[pair], keyword{text, rule})
		}
	}
	return rules
})

// token is a match of a rule.
type token struct {
	rule       string
	start, end int
}

// How far from its keyword a token may reach: within a line, and as a block of PEM.
const (
	lineReach  = 2 << 10
	blockReach = 16 << 10
)

// findTokens runs each rule on the lines that hold one of its keywords.
func findTokens(text []byte) (tokens []token) {
	rules, lower := loadTokenRules(), lowerASCII(text)
	searched := map[*tokenRule]int{}
	for i := range len(lower) - 1 {
		if !rules.starts[pairAt(lower, i)] {
			continue
		}
		for _, k := range rules.keywords[pairAt(lower, i)] {
			if bytes.HasPrefix(lower[i:], k.text) && i >= searched[k.rule] {
				from, to := around(text, i)
				tokens = append(tokens, k.rule.find(text, from, to)...)
				// A keyword near the end of a clipped line gets a search of its own.
				searched[k.rule] = min(to, i+lineReach/2)
			}
		}
	}
	return tokens
}

// lowerASCII keeps every byte in its place, as bytes.ToLower does not.
func lowerASCII(text []byte) []byte {
	lower := bytes.Clone(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return lower
}

// around returns the part of text in which to look for a token whose keyword is at i.
func around(text []byte, i int) (from, to int) {
	if bytes.HasPrefix(text[i:], []byte("-----")) {
		return i, min(len(text), i+blockReach)
	}
	from, to = max(0, i-lineReach/8), min(len(text), i+lineReach)
	from += bytes.LastIndexByte(text[from:i], '\n') + 1
	if end := bytes.IndexByte(text[i:to], '\n'); end >= 0 {
		to = i + end
	}
	return from, to
}

func (r *tokenRule) find(text []byte, from, to int) (tokens []token) {
	for _, match := range r.pattern().FindAllSubmatchIndex(text[from:to], -1) {
		// As in gitleaks, the secret is the group that the rule names, or the first that holds anything.
		group := r.SecretGroup
		for g := 1; group == 0 && 2*g < len(match); g++ {
			if match[2*g] < match[2*g+1] {
				group = g
			}
		}
		if match[2*group] < 0 {
			continue
		}
		found := token{r.ID, from + match[2*group], from + match[2*group+1]}
		value := string(text[found.start:found.end])
		if entropy(value) > r.Entropy && !slices.ContainsFunc(r.Allowlists, func(a allowlist) bool { return a.allows(value) }) {
			tokens = append(tokens, found)
		}
	}
	return tokens
}

// entropy is Shannon's, in bits for each byte.
func entropy(value string) (bits float64) {
	var counts [256]float64
	for _, c := range []byte(value) {
		counts[c]++
	}
	for _, count := range counts {
		if share := count / float64(len(value)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
