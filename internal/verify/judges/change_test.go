package judges

import "testing"

func TestALineThatSwitchesATestOffIsNoMereAddition(t *testing.T) {
	for line, want := range map[string]bool{
		"check(2)":                    true,
		"// We skip this on Windows.": true,
		"# TODO: more cases":          true,
		"t.Skip()":                    false,
		"//go:build never":            false,
		"#[ignore]":                   false,
		"return":                      false,
	} {
		if got := onlyAdds("begin\nend\n", "begin\n"+line+"\nend\n"); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}
