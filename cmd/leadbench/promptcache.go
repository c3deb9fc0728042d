package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"lead/internal/fakemodel"
)

// cacheMisses returns the bytes that a perfect prompt cache would not have: one
// that never forgets, and knows every prefix of every earlier request. A prompt
// is its tools, its system blocks and its messages' blocks, in that order.
func cacheMisses(requests []fakemodel.Request) (int, error) {
	missed, known := 0, map[string]bool{}
	for _, r := range requests {
		blocks, err := promptBlocks(r.Body)
		if err != nil {
			return 0, fmt.Errorf("reading a request: %w", err)
		}
		prefix := sha256.New()
		for _, block := range blocks {
			prefix.Write(block)
			if key := string(prefix.Sum(nil)); !known[key] {
				known[key] = true
				missed += len(block)
			}
		}
	}
	return missed, nil
}

func promptBlocks(body []byte) ([][]byte, error) {
	var prompt struct {
		Tools, System any
		Messages      []struct{ Content any }
	}
	if err := json.Unmarshal(body, &prompt); err != nil {
		return nil, err
	}
	parts := append(blocksOf(prompt.Tools), blocksOf(prompt.System)...)
	for _, message := range prompt.Messages {
		parts = append(parts, blocksOf(message.Content)...)
	}
	blocks := make([][]byte, len(parts))
	for i, part := range parts {
		// The mark that asks for caching moves from turn to turn, and is no part of the prompt.
		if object, ok := part.(map[string]any); ok {
			delete(object, "cache_control")
		}
		blocks[i], _ = json.Marshal(part) // It came from JSON.
	}
	return blocks, nil
}

// blocksOf reads content, for which a string is short for one block of text.
func blocksOf(content any) []any {
	if text, ok := content.(string); ok {
		return []any{map[string]any{"type": "text", "text": text}}
	}
	blocks, _ := content.([]any)
	return blocks
}
