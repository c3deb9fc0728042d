package config

import (
	"strings"
	"testing"
)

func TestModelOfEachAttempt(t *testing.T) {
	c, err := parse("model: haiku\nescalate: [sonnet, opus]")
	if err != nil {
		t.Fatal(err)
	}
	for own, want := range map[string]string{
		"": "haiku sonnet opus opus", "tiny": "tiny sonnet opus opus", "sonnet": "sonnet opus opus opus", "opus": "opus opus opus opus",
	} {
		var models []string
		for attempt := 1; attempt <= 4; attempt++ {
			models = append(models, c.AuthorFor(own, attempt).Model)
		}
		if got := strings.Join(models, " "); got != want {
			t.Errorf("a milestone that names %q gets %s, want %s", own, got, want)
		}
	}
}
