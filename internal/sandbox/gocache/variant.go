package gocache

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/text"
)

// Variant is the settings of a go command that change what it compiles, such as
// "-race CGO_ENABLED=1". It holds only settings that the go command puts in its
// cache keys and that name no program, so it is safe to repeat whoever chose it.
type Variant string

// The commands of go whose results go test does not make.
const (
	Vet  = "vet"
	Tool = "tool"
)

var variantWord = text.Pattern(`^(vet|tool|-(race|msan|asan|trimpath|cover)|-(tags|covermode)=[\w,.]+|(CGO_ENABLED|GOOS|GOARCH)=\w+)$`)

// ParseVariant keeps the words of line that a Variant may hold.
func ParseVariant(line string) Variant {
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return !variantWord().MatchString(word) })
	slices.Sort(words)
	return Variant(strings.Join(slices.Compact(words), " "))
}

// Settings returns the variant's command, which is Vet, Tool or "", and its flags and variables.
func (v Variant) Settings() (command string, flags, env []string) {
	for word := range strings.FieldsSeq(string(v)) {
		switch {
		case word == Vet || word == Tool:
			command = word
		case word[0] == '-':
			flags = append(flags, word)
		default:
			env = append(env, word)
		}
	}
	return command, flags, env
}

// variantOf reads the command line and the environment of a go command, and reports whether it compiles.
func variantOf(args []string, getenv func(string) string) (v Variant, compiles bool) {
	var words []string
	if len(args) > 1 {
		switch args[1] {
		case Tool:
			// The flags that follow are the tool's.
			words, args = []string{Tool}, nil
		case Vet:
			words = []string{Vet}
		case "env", "fmt", "list", "mod", "version":
			return "", false
		}
	}
	args = append(strings.Fields(getenv("GOFLAGS")), args...)
	for i, arg := range args {
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		switch {
		case !strings.HasPrefix(arg, "-"):
		case name == "tags" || name == "covermode":
			if !hasValue && i+1 < len(args) {
				value = args[i+1]
			}
			words = append(words, "-"+name+"="+strings.ReplaceAll(value, " ", ","))
		case name == "coverprofile" || name == "coverpkg":
			words = append(words, "-cover")
		case value != "false":
			words = append(words, "-"+name)
		}
	}
	for _, name := range []string{"CGO_ENABLED", "GOOS", "GOARCH"} {
		words = append(words, name+"="+getenv(name))
	}
	return ParseVariant(strings.Join(words, " ")), true
}

// A variant is noted as the name of an empty file, so that reading the notes
// opens nothing that the code under test could have replaced.
const notePrefix = "variant-"

func noteVariant(private string, v Variant) {
	// Without the note, later builds are slower and no less right.
	_ = os.WriteFile(filepath.Join(private, notePrefix+url.QueryEscape(string(v))), nil, 0o666)
}

// Used returns the variants of the go commands that have used a private layer.
func Used(private string) []Variant {
	var variants []Variant
	entries, _ := os.ReadDir(private)
	for _, entry := range entries {
		if escaped, ok := strings.CutPrefix(entry.Name(), notePrefix); ok {
			line, _ := url.QueryUnescape(escaped)
			variants = append(variants, ParseVariant(line))
		}
	}
	return variants
}
