package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"lead/internal/event"
)

const entryForm = "lines of the form `key: value`"

// decoder fills a Config key by key. The YAML library's strict mode could
// refuse the same files, but in terms of Go types and with no way forward.
type decoder struct {
	source []string
	// lines says where each key, such as "roles.peer.model", was set.
	lines map[string]int
}

func (d decoder) decode(node *yaml.Node, into reflect.Value, key string) *fault {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if _, known := d.lines[key]; !known || key == "" {
		d.lines[key] = node.Line
	}
	switch {
	case d.startsWithBang(node):
		return &fault{key, "starts with !, which YAML would drop", "put the whole command in quotes"}
	case node.ShortTag() == "!!null":
		return nil
	}
	switch target := into.Addr().Interface().(type) {
	case *Agent:
		if node.Kind == yaml.ScalarNode {
			target.Name = node.Value
			return nil
		}
	case *time.Duration:
		var err error
		if *target, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(node.Value, " ", ""))); err != nil {
			return mismatch(node, key, "a duration with a unit, such as 90s, 20m or 1h30m")
		}
		return nil
	}
	switch into.Kind() {
	case reflect.Struct:
		return d.decodeStruct(node, into, key)
	case reflect.Map:
		return d.decodeMap(node, into, key)
	case reflect.Slice:
		return d.decodeList(node, into, key)
	default:
		return decodeScalar(node, into, key)
	}
}

// startsWithBang finds `! grep …`, which YAML reads as a tag and the command
// `grep …`: the opposite of what the user meant.
func (d decoder) startsWithBang(node *yaml.Node) bool {
	if node.Kind != yaml.ScalarNode || node.Line > len(d.source) || strings.HasPrefix(node.Tag, "!!") && node.Style&yaml.TaggedStyle != 0 {
		return false
	}
	line := []rune(d.source[node.Line-1])
	return node.Column <= len(line) && line[node.Column-1] == '!'
}

func (d decoder) decodeStruct(node *yaml.Node, into reflect.Value, key string) *fault {
	fields := fieldsOf(into)
	names := slices.Sorted(maps.Keys(fields))
	if node.Kind != yaml.MappingNode {
		return mismatch(node, key, entryForm+", with keys from: "+strings.Join(names, ", "))
	}
	return d.eachEntry(node, key, spelling, func(name, key string, value *yaml.Node) *fault {
		field, ok := fields[name]
		if !ok {
			return &fault{key, "is not a setting", suggest(name, names)}
		}
		return d.decode(value, field, key)
	})
}

func (d decoder) decodeMap(node *yaml.Node, into reflect.Value, key string) *fault {
	if node.Kind != yaml.MappingNode {
		return mismatch(node, key, entryForm)
	}
	spell := strings.TrimSpace // The names of variables keep their case.
	if into.Type().Key() == reflect.TypeFor[event.Role]() {
		spell = spelling
	}
	into.Set(reflect.MakeMap(into.Type()))
	return d.eachEntry(node, key, spell, func(name, key string, value *yaml.Node) *fault {
		element := reflect.New(into.Type().Elem()).Elem()
		f := d.decode(value, element, key)
		into.SetMapIndex(reflect.ValueOf(name).Convert(into.Type().Key()), element)
		return f
	})
}

func (d decoder) eachEntry(node *yaml.Node, parent string, spell func(string) string, visit func(name, key string, value *yaml.Node) *fault) *fault {
	for entry := range slices.Chunk(node.Content, 2) {
		name := spell(entry[0].Value)
		key := strings.TrimPrefix(parent+"."+name, ".")
		first, repeated := d.lines[key]
		d.lines[key] = entry[0].Line
		if repeated && name != "" {
			return &fault{key, fmt.Sprintf("is already set on line %d", first), "keep one of the two"}
		}
		if f := visit(name, key, entry[1]); f != nil {
			return f
		}
	}
	return nil
}

// decodeList reads a lone value as a list of one.
func (d decoder) decodeList(node *yaml.Node, into reflect.Value, key string) *fault {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if f := d.decode(item, into.Index(i), itemKey(key, i)); f != nil {
			return f
		}
	}
	return nil
}

func decodeScalar(node *yaml.Node, into reflect.Value, key string) *fault {
	if into.Kind() == reflect.String {
		if node.Kind != yaml.ScalarNode {
			return mismatch(node, key, "one text, in quotes if it holds \": \" or starts with [ or {")
		}
		into.SetString(node.Value)
		return nil
	}
	// Quotes around a number or a truth value change nothing.
	plain := yaml.Node{Kind: yaml.ScalarNode, Value: strings.ToLower(node.Value)}
	fraction := into.CanInt() && strings.Contains(node.Value, ".")
	if node.Value != "" && !fraction && plain.Decode(into.Addr().Interface()) == nil {
		return nil
	}
	switch {
	case into.CanInt():
		return mismatch(node, key, "a whole number, such as 3")
	case into.CanFloat():
		return mismatch(node, key, "a bare number, such as 12.5")
	default:
		return mismatch(node, key, "true or false")
	}
}

func mismatch(node *yaml.Node, key, want string) *fault {
	found := fmt.Sprintf("%q", node.Value)
	switch node.Kind {
	case yaml.SequenceNode:
		found = "a list"
	case yaml.MappingNode:
		found = "a set of keys"
	}
	return &fault{key, "cannot be " + found, "write " + want}
}

// fieldsOf returns a struct's fields by their keys, inlined ones included.
func fieldsOf(v reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for field, value := range v.Fields() {
		if name := field.Tag.Get("yaml"); name == ",inline" {
			maps.Copy(fields, fieldsOf(value))
		} else if name != "" && name != "-" {
			fields[name] = value
		}
	}
	return fields
}

func itemKey(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index+1) }
