package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

func readSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(Schema), &schema); err != nil {
		t.Fatal(err)
	}
	return &schema
}

func keysOf[T any]() []string {
	return slices.Sorted(maps.Keys(fieldsOf(reflect.ValueOf(new(T)).Elem())))
}

func TestSchemaListsWhatTheCodeAccepts(t *testing.T) {
	schema := readSchema(t)
	keys := func(s *jsonschema.Schema) []string { return slices.Sorted(maps.Keys(s.Properties)) }
	for name, pair := range map[string][2]any{
		"keys":         {keys(schema), keysOf[Config]()},
		"sandbox keys": {keys(schema.Properties["sandbox"]), keysOf[Sandbox]()},
		"service keys": {keys(schema.Defs["service"]), keysOf[Service]()},
		"agent keys":   {keys(schema.Defs["agent"]), keysOf[Agent]()},
		"roles":        {keys(schema.Properties["roles"]), slices.Sorted(slices.Values(roleNames()))},
		"agents":       {schema.Defs["agent"].Properties["agent"].Enum, AgentNames()},
		"modes":        {schema.Properties["mode"].Enum, modeNames()},
		"sandboxes":    {schema.Properties["sandbox"].Properties["use"].Enum, sandboxNames()},
		"most writers": {*schema.Properties["parallel"].Maximum, MaxParallel},
	} {
		if fmt.Sprint(pair[0]) != fmt.Sprint(pair[1]) {
			t.Errorf("%s: the schema has %v, the code %v", name, pair[0], pair[1])
		}
	}
	for key, property := range schema.Properties {
		if property.Default == nil {
			continue
		}
		if c, err := parse(key + ": " + string(property.Default)); err != nil || !reflect.DeepEqual(c, Default()) {
			t.Errorf("the schema's default of %s, %s, is not the code's (%v)", key, property.Default, err)
		}
	}
}

func TestSchemaAndCodeJudgeFilesAlike(t *testing.T) {
	schema, err := readSchema(t).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{
		"", "agent: glm", "agent: nobody", "attempts: 1", "attempts: 0", "parallel: 6", "budget: 2.5", "budget: -1",
		"max_wait: 1h30m", "max_wait: 30", "gates: make", "gates: [a, b]", "gates: ['']", "roles: {peer: codex}", "roles: {peer: {model: x}}",
		"roles: {pear: codex}", "services: [{start: x, env: {A: 1}}]", "services: [{name: x}]", "sandbox: {network: false}", "sandbox: {use: docker}", "typo: 1",
	} {
		var document any
		if err := yaml.Unmarshal([]byte(source), &document); err != nil {
			t.Fatal(err)
		}
		_, codeErr := parse(source)
		if schemaErr := schema.Validate(document); (schemaErr == nil) != (codeErr == nil) {
			t.Errorf("%q: the schema says %v, the code %v", source, schemaErr, codeErr)
		}
	}
}

func TestManualDescribesEveryKey(t *testing.T) {
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range slices.Concat(keysOf[Config](), keysOf[Sandbox](), keysOf[Service]()) {
		if !strings.Contains(string(page), "| `"+key+"`") {
			t.Errorf("docs/configuration.md has no row for %s", key)
		}
	}
}
