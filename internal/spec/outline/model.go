package outline

import (
	"strings"

	"lead/internal/text"
)

var (
	// modelName matches names such as "opus", "gpt-5.1" and "openrouter/qwen3:free".
	modelName = text.Pattern(`^[a-z0-9][\w./:@\[\]-]*$`)
	// modelFamily matches the models of the makers whose agent programs are built in.
	modelFamily = text.Pattern(`^(\w+/)?((haiku|sonnet|opus)(\[\w+\])?$|(claude|gpt|gemini|glm)-|o\d($|-))`)
)

// model reads the model that a milestone asks for. Plans also say "Model: Cart"
// of their data, so that label counts only before a name that is surely a language model's.
func model(milestone string) string {
	read := func(label string) string {
		value, _ := Field(milestone, label)
		return strings.Trim(value, "`*_\"'. ")
	}
	if value := read("author model"); modelName().MatchString(strings.ToLower(value)) {
		return value
	}
	if value := strings.ToLower(read("model")); modelName().MatchString(value) && modelFamily().MatchString(value) {
		return value
	}
	return ""
}
