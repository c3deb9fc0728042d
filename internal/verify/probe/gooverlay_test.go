package probe

import (
	"strings"
	"testing"
)

func TestOnlyTestsThatNothingNeedsAreLeftOutOfAGoProgram(t *testing.T) {
	const source = `package cart

// TestOther has a comment.
func TestOther(t *testing.T)   {}
func BenchmarkAdd(b *testing.B) {}
func TestMain(m *testing.M)    {}
func TestCalled(t *testing.T)  {}
func TestProcess(t *testing.T) {}
func (s suite) TestMethod()    {}
func TestChosen(t *testing.T)  { start("-test.run=^TestProcess$") }
`
	sources := map[string]string{"a_test.go": source, "b_test.go": "package cart\n\nfunc helper() { TestCalled(nil) }\n"}
	selection := Selection{Titles: []string{"TestChosen"}}
	want := strings.NewReplacer("func TestOther", "func _        ", "BenchmarkAdd", "_           ").Replace(source)
	if got := selection.blankOtherTests(sources); len(got) != 1 || got["a_test.go"] != want {
		t.Errorf("got %q", got)
	}
	outside := map[string]string{"a_test.go": source, "b_test.go": "package cart_test\n\nfunc TestOuter() {}\nfunc TestRest() {}\n"}
	if got := (Selection{Titles: []string{"TestOuter"}}).blankOtherTests(outside); len(got) != 1 || strings.Contains(got["b_test.go"], "TestRest") {
		t.Errorf("with only a test outside the package chosen, got %q", got)
	}
	sources["c_test.go"] = "package cart\n\nfunc broken( { TestOther(nil) }\n"
	if got := selection.blankOtherTests(sources); len(got) != 0 {
		t.Errorf("with a file that cannot be read for its calls, got %q", got)
	}
}
