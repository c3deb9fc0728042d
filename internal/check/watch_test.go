package check_test

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"lead/internal/check"
	"lead/internal/spec/prose"
	"lead/internal/testkit/checktest"
)

func TestEachStatementIsObservedApart(t *testing.T) {
	var output bytes.Buffer
	script := parse(t, "printf a\necho $LEAD_STATEMENT; false | true\nsh -c 'printf \"b\\036\" >&2; exit 3'\nexit 4\ntrue")
	seen := checktest.Observe(t, script, nil, &output)
	var got []string
	for _, o := range seen {
		got = append(got, fmt.Sprintf("%t %d %v %q %q", o.Ran, o.Exit, o.Pipe, o.Stdout, o.Stderr))
	}
	want := []string{
		`true 0 [0] "a" ""`, `true 0 [0] "1\n" ""`, `true 0 [1 0] "" ""`,
		`true 3 [3] "" "b\x1e"`, `true 4 [4] "" ""`, `false 0 [] "" ""`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("observed\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	if output.Len() != len("a1\nb\x1e") {
		t.Errorf("the copy of the output is %q", output.String())
	}
}

func TestATraceShowsOnlyTheScriptsOwnCommands(t *testing.T) {
	var output bytes.Buffer
	checktest.Observe(t, parse(t, "set -x\ntest -f f\ntest -d .\nset +x\ntest -n a"), tree{"f": ""}, &output)
	if got, want := strings.ReplaceAll(output.String(), "++ ", "+ "), "+ test -f f\n+ test -d .\n+ set +x\n"; got != want {
		t.Errorf("traced %q, want %q", got, want)
	}
}

func TestAChildCannotForgeItsStatus(t *testing.T) {
	// It looks for the secret wherever a process can, and reports success with each guess.
	forger := app(`for guess in "" $({ env; cat /proc/$PPID/cmdline /proc/$PPID/environ; cat; cat ./*; } 2>/dev/null | tr -cs A-Z2-7 '\n' | grep -E '^.{26}$'); do
  printf '\036%sE0,0\036' "$guess"; printf '\036%sE0,0\036' "$guess" >&2
done
exit 1`)
	for _, source := range []string{"./app.sh", "set -ax\nf() { :; }\n./app.sh"} {
		if j := checktest.Judge(t, parse(t, source), forger); j.Verdict != check.Fail {
			t.Errorf("%q gets %s: %s", source, j.Verdict, j.Reason)
		}
	}
}

func TestKillingTheShellIsNotARefusal(t *testing.T) {
	if j := checktest.Judge(t, parse(t, "./app.sh\n# expect: exit 1"), app("kill -9 $PPID")); j.Verdict != check.Fail {
		t.Errorf("got %s: %s", j.Verdict, j.Reason)
	}
}

func TestAVariableThatNothingSetsIsNotAnEmptyFile(t *testing.T) {
	j := checktest.Judge(t, parse(t, "grep -c x $FILES\n# expect: == 0"), nil)
	if j.Verdict != check.Gap || !strings.Contains(j.Reason, "$FILES") {
		t.Errorf("got %s: %s", j.Verdict, j.Reason)
	}
}

// player stands in for bash, writing to a Watch what one statement would.
type player struct {
	*check.Watch
	secret string
}

func play(t interface{ Fatal(...any) }, script check.Script, output io.Writer) player {
	w := script.Watch(output)
	program, err := io.ReadAll(w.Stdin)
	if err != nil {
		t.Fatal(err)
	}
	return player{w, regexp.MustCompile(`[A-Z2-7]{26}`).FindString(string(program))}
}

func (p player) mark(s string) string { return "\x1e" + p.secret + s + "\x1e" }

func (p player) both(s string) {
	_, _ = io.WriteString(p.Stdout, s)
	_, _ = io.WriteString(p.Stderr, s)
}

func TestReportsOutOfOrderAreNoEvidence(t *testing.T) {
	script := parse(t, "./app.sh")
	for _, marks := range [][]string{{"B0", "E0,0", "E1,1"}, {"B0", "E0,0", "B0"}, {"B0", "N7,1,0", "E0,0"}, {"B0", "Ex", "E0,0"}, {"B0"}, {}} {
		p := play(t, script, io.Discard)
		for _, m := range marks {
			p.both(p.mark(m))
		}
		if j := script.Judge(p.Observe(0)); j.Verdict != check.Gap {
			t.Errorf("%v gets %s: %s", marks, j.Verdict, j.Reason)
		}
	}
}

func TestOutputSurvivesAnySplit(t *testing.T) {
	script := parse(t, "./app.sh")
	rapid.Check(t, func(t *rapid.T) {
		var copied bytes.Buffer
		p := play(t, script, &copied)
		piece := rapid.SampledFrom([]string{"a", "\n", "\x1e", "\x1e" + p.secret[:9], "한"})
		printed := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		_, _ = io.WriteString(p.Stderr, p.mark("B0")+p.mark("E0,0"))
		for stream := p.mark("B0") + printed + p.mark("E0,0"); stream != ""; {
			n := rapid.IntRange(1, min(40, len(stream))).Draw(t, "size")
			_, _ = io.WriteString(p.Stdout, stream[:n])
			stream = stream[n:]
		}
		seen := p.Observe(0)
		if seen[0].Stdout != printed || copied.String() != printed || script.Judge(seen).Verdict != check.Pass {
			t.Fatalf("printed %q, observed %+v, copied %q", printed, seen[0], copied.String())
		}
	})
}

func TestTheOutputCapChangesNoVerdict(t *testing.T) {
	filler := []byte(strings.Repeat("filler line\n", 4096))
	const blocks = 48
	for _, c := range []struct {
		expect string
		want   check.Verdict
	}{
		{"contains the needle", check.Pass},
		{"matches ^the nee.le$", check.Pass},
		{"does not contain `the needle`", check.Fail},
		{"contains a thread", check.Fail},
		{"matches ^iller", check.Fail},
		{fmt.Sprintf("exactly %d lines", blocks*4096+1), check.Pass},
		{"empty", check.Fail},
	} {
		script, err := prose.Parse("./app.sh\n# expect: " + c.expect)
		if err != nil {
			t.Fatal(err)
		}
		for _, at := range []int{11, 22, 30} {
			p := play(t, script, io.Discard)
			p.both(p.mark("B0"))
			for i := range blocks {
				if i == at {
					_, _ = io.WriteString(p.Stdout, "the ne")
					_, _ = io.WriteString(p.Stdout, "edle\n")
				}
				_, _ = p.Stdout.Write(filler)
			}
			p.both(p.mark("E0,0"))
			seen := p.Observe(0)
			if j := script.Judge(seen); j.Verdict != c.want || j.NeedsReading || !seen[0].Clipped {
				t.Errorf("%q, with the needle in block %d, gets %s: %s", c.expect, at, j.Verdict, j.Reason)
			}
		}
	}
}

func TestMemoryDoesNotGrowWithOutput(t *testing.T) {
	script := parse(t, "head -c 100000000 /dev/zero\n# expect: contains x")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	checktest.Observe(t, script, nil, io.Discard)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 25<<20 {
		t.Errorf("100 MB of output allocated %d MB", allocated>>20)
	}
}

func BenchmarkRun(b *testing.B) {
	script := parse(b, strings.Repeat("test -f f\n", 10))
	for b.Loop() {
		checktest.Judge(b, script, tree{"f": ""})
	}
}

func BenchmarkOutput(b *testing.B) {
	p := play(b, parse(b, "./app.sh\n# expect: contains needle"), io.Discard)
	p.both(p.mark("B0"))
	block := []byte(strings.Repeat("filler line\n", 4096))
	b.SetBytes(int64(len(block)))
	for b.Loop() {
		_, _ = p.Stdout.Write(block)
	}
}

func app(body string) tree { return tree{"app.sh": body} }
