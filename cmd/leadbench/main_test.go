package main

import (
	"strings"
	"testing"

	"lead/internal/fakemodel"
)

func TestEveryBenchmarkDoesItsWork(t *testing.T) {
	var out strings.Builder
	if err := measure(t.Context(), options{quick: true}, benchmarks(), &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, section := range strings.Split(out.String(), "\n### ")[1:] {
		if !strings.Contains(section, "| `lead ") && !strings.Contains(section, "Skipped") {
			t.Errorf("nothing was measured for %s", section)
		}
	}
}

func TestAPerfectCacheMissesAllAfterTheFirstDifference(t *testing.T) {
	const block = len(`{"text":"a","type":"text"}`)
	var requests []fakemodel.Request
	for _, step := range []struct {
		body   string
		missed int
	}{
		{`{"system": "a", "messages": [{"content": [{"type": "text", "text": "b", "cache_control": {}}]}]}`, 2},
		{`{"system": "a", "messages": [{"content": "b"}, {"content": "c"}]}`, 3},
		{`{"system": "x", "messages": [{"content": "b"}, {"content": "c"}]}`, 6},
	} {
		requests = append(requests, fakemodel.Request{Body: []byte(step.body)})
		if got, err := cacheMisses(requests); err != nil || got != step.missed*block {
			t.Errorf("after %s: %d bytes missed (%v), want %d", step.body, got, err, step.missed*block)
		}
	}
}
