package role

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Reply is the typed answer of a role.
type Reply interface {
	// key is the field by which the role's reply is told from other JSON.
	key() string
	// validate tidies the reply, and says what makes it unusable.
	validate() error
}

// ErrNoReply means that an agent's output holds no JSON object for its role.
var ErrNoReply = errors.New("it holds no JSON object of the form asked for")

// Parse reads the last JSON object in output into reply.
func Parse(output string, reply Reply) error {
	object := lastObject(output)
	var fields map[string]json.RawMessage
	if json.Unmarshal(object, &fields) != nil || fields[reply.key()] == nil {
		return ErrNoReply
	}
	if err := json.Unmarshal(object, reply); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("the field %q must not be a JSON %s", wrong.Field, wrong.Value)
		}
		return err
	}
	return reply.validate()
}

// lastObject returns the last JSON object in s that is not part of another.
func lastObject(s string) json.RawMessage {
	// An object may begin inside a false start, but looking back only this far
	// keeps the search linear.
	const lookBack = 256
	var last json.RawMessage
	for {
		start := strings.IndexByte(s, '{')
		if start < 0 {
			return last
		}
		s = s[start:]
		var object json.RawMessage
		err := json.NewDecoder(strings.NewReader(s)).Decode(&object)
		if err == nil {
			last, s = object, s[len(object):]
			continue
		}
		read := len(s)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			read = int(syntax.Offset)
		}
		s = s[max(1, read-lookBack):]
	}
}
