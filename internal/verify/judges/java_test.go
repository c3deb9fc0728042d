package judges

import (
	"slices"
	"testing"
)

func TestNewJavaTestsAreKnownByMethodOrByClass(t *testing.T) {
	const source = "class CartTest {\n  @org.junit.Test void full() {}\n  @RepeatedTest(2)\n  void twice() {}\n  @BeforeTest void prepare() {}\n}\n"
	if got := titles("CartTest.java", source); !slices.Equal(got, []string{"full", "twice"}) {
		t.Errorf("the titles are %q", got)
	}
	c := &Change{files: []File{{Path: "src/test/java/shop/CartTest.java", Added: true}}}
	for class, want := range map[string]bool{"shop.CartTest": true, "shop.CartTest$Full": true, "till.CartTest": false, "shop.Test": false} {
		if c.IsNew(class, "a display name") != want {
			t.Errorf("%s is new: %t", class, !want)
		}
	}
}

func TestOnlyACommentThatHidesNoCodeLeavesOldTestsAlone(t *testing.T) {
	const opening, rest = "class CartTest {\n  @Test void full() {}\n", "  @After void verify() { check(); }\n}\n"
	for added, want := range map[string]bool{
		"  /**\n   * Why.\n   */\n  @Test void empty() {}\n" + rest: true,
		"  /** Why. */\n  @Test void empty() {}\n" + rest:           true,
		"  /** Why. */ static { cheat(); }\n" + rest:                false,
		"  /**\n" + rest + "  */\n":                                 false,
	} {
		e := Sort([]File{{Path: "CartTest.java", Old: opening + rest, New: opening + added}}, nil).Edits[0]
		if e.LeavesOldTestsAlone() != want {
			t.Errorf("%q leaves them alone: %t", added, !want)
		}
	}
}
