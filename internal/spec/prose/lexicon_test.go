package prose

import "testing"

// Each word that the grammar knows is a chance to misread a SPEC as met. Words
// may leave; a SPEC that needs another should use a "# expect:" line.
func TestTheVocabularyDoesNotGrow(t *testing.T) {
	const size = 479
	if got := len(lexicon()); got > size {
		t.Errorf("the vocabulary has %d entries, and is closed at %d", got, size)
	}
}
