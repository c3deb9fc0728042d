package review

import (
	"slices"
	"testing"

	"lead/internal/spec"
)

func TestAQuotationIsAWholeSentenceOrLineOfTheUsers(t *testing.T) {
	words := UserWords{Messages: []string{"Yes."}, Spec: &spec.Spec{Milestones: []spec.Milestone{{Title: "Cart", Text: "" +
		"### M2 — Raise the cap\r\n" +
		"Do not drop the limit. The cap in `cart.py` becomes\n**twenty** items! It was ten (see v1.2).\n\n" +
		"- [ ] 2.1 Say “Hi” to guests\n" +
		"**Goal:** a faster shop.\n" +
		"| Refunds | Pay back in cents |\n" +
		"把上限提高到 20。不要删除测试。\n" +
		"장바구니 한도를 올린다. 테스트는 그대로 둔다.\n" +
		"Criteria: AC-001, AC-002\n",
	}}}}
	for _, quote := range []string{
		"Do not drop the limit.", "the cap in cart.py becomes twenty items", "Do not drop the limit. The cap in `cart.py` becomes twenty items!",
		"It was ten (see v1.2).", "Raise the cap", "### M2 — Raise the cap", `Say "Hi" to guests`, "- [ ] 2.1 Say “Hi” to guests", "a faster shop.",
		"Pay back in cents", "把上限提高到 20。", "不要删除测试", "장바구니 한도를 올린다.", "테스트는 그대로 둔다", "Yes",
		"\u1110\u1166\u1109\u1173\u1110\u1173는 그대로 둔다.",
	} {
		if !words.hold(quote) {
			t.Errorf("%q was refused", quote)
		}
	}
	for _, quote := range []string{
		"", ".", "Cart", "cart", "drop the limit.", "Do not drop", "The cap in cart", "It was ten (see v1", "删除测试。", "한도를 올린다.",
		"Raise the cap to 20.", "Criteria: AC-001, AC-002", "Yes, delete them.",
	} {
		if words.hold(quote) {
			t.Errorf("%q was taken for a sentence", quote)
		}
	}
}

func TestChangedLinesAreThoseAddedOrBesideARemoval(t *testing.T) {
	const patch = "diff --git a/f b/f\n--- a/f\n+++ b/f\n" +
		"@@ -1,4 +1,4 @@\n one\n-two\n+2\n three\n four\n" +
		"@@ -10,4 +10,3 @@ func f() {\n ten\n-eleven\n twelve\n thirteen\n" +
		"@@ -20,2 +19,1 @@\n twenty\n-last\n\\ No newline at end of file\n"
	if got, want := changedLines(patch, 19), []int{2, 10, 11, 19}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
