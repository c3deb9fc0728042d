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
