package role

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Reply is the typed answer of a role.
type Reply interface {
	// key is the field by which the role's reply is told from other JSON.
	key() string
	// validate tidies the reply, and says what makes it unusable.
	validate() error
}

// ErrNoReply means that an agent's output holds nothing that looks like its role's reply.
var ErrNoReply = errors.New("it holds no JSON object of the form asked for")

var errBrokenReply = errors.New("it is not one valid JSON object of the form asked for (use double quotes, write a line break as \\n, and close every bracket)")

// Parse reads into reply the last JSON object in output that has the role's key.
// If a later attempt at a reply cannot be read, the earlier one does not stand in for it.
func Parse(output string, reply Reply) error {
	found := lastObject(output, reply.key())
	if hasBrokenReply(output, found, reply.key()) {
		return errBrokenReply
	}
	if found.start == found.end {
		return ErrNoReply
	}
	if err := json.Unmarshal([]byte(output[found.start:found.end]), reply); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("the field %q must not be a JSON %s", wrong.Field, wrong.Value)
		}
		return err
	}
	return reply.validate()
}

// MarkUnreadable makes reply stand for one that was given but could not be read.
// An author's is then blocked, because its zero value would claim that all is done.
func MarkUnreadable(reply Reply, fault error) {
	if author, ok := reply.(*AuthorReply); ok && author.Status == "" {
		author.Status, author.Summary = Blocked, fmt.Sprintf("its reply could not be read, so it does not count as done: %v", fault)
	}
}

// objects is what a search for a reply found in an agent's output.
type objects struct {
	// start and end bound the reply, and are equal if there is none.
	start, end int
	// before and after hold the text on each side of the reply that is in no valid object.
	before, after string
}

// lastObject finds the last JSON object in s that has key and is not part of another.
func lastObject(s, key string) objects {
	// An object may begin inside a false start, but looking back only this far
	// keeps the search linear.
	const lookBack = 256
	var found objects
	var loose strings.Builder
	looseBefore := 0
	for at := 0; ; {
		gap := strings.IndexByte(s[at:], '{')
		if gap < 0 {
			loose.WriteString(s[at:])
			found.before, found.after = loose.String()[:looseBefore], loose.String()[looseBefore:]
			return found
		}
		loose.WriteString(s[at : at+gap])
		at += gap
		var fields map[string]json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(s[at:]))
		err := decoder.Decode(&fields)
		if err == nil {
			end := at + int(decoder.InputOffset())
			for name := range fields {
				// The decoder ignores case as well.
				if strings.EqualFold(name, key) {
					found.start, found.end, looseBefore = at, end, loose.Len()
				}
			}
			at = end
			continue
		}
		read := len(s) - at
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			read = int(syntax.Offset)
		}
		skip := max(1, read-lookBack)
		loose.WriteString(s[at : at+skip])
		at += skip
	}
}

// hasBrokenReply reports whether an attempt at a reply that is not valid JSON
// follows the object that was found, or encloses it.
func hasBrokenReply(output string, found objects, key string) bool {
	field := regexp.MustCompile(`(?i)[{,]\s*"` + key + `"\s*:`)
	// Printed code and data often have a "status" too, so looser syntax, or a
	// field of a nested object, counts only if it says that the agent is blocked.
	blocked := regexp.MustCompile(`(?i)[{,]\s*\\?["'“]?` + key + `\\?["'”]?\s*:\s*\\?["'“]?` + string(Blocked) + `\b`)
	if field.MatchString(found.after) || blocked.MatchString(output[found.end:]) {
		return true
	}
	earlier := field.FindAllStringIndex(found.before, -1)
	if len(earlier) == 0 {
		return false
	}
	since := found.before[earlier[len(earlier)-1][0]+1:]
	return strings.Count(since, "{") >= strings.Count(since, "}")
}
