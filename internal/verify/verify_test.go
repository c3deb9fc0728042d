package verify

import (
	"context"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestChecksWaitForAFreeSlot(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	var release func()
	for range slotCount() {
		var err error
		if release, err = takeSlot(t.Context()); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(release)
	}
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := takeSlot(impatient); !errors.Is(err, context.Canceled) {
		t.Fatalf("with every slot taken: %v", err)
	}
	release()
	last, err := takeSlot(impatient)
	if err != nil {
		t.Fatalf("with a slot free: %v", err)
	}
	last()
}

func TestQuotationsMayDifferOnlyIncidentally(t *testing.T) {
	const output = "\x1b[32mok\x1b[0m  \tshop/cart\t0.012s\nwrote /tmp/a1/out.txt\n12 passed, 1 skipped in 1.50s\n"
	for quotation, honest := range map[string]bool{
		"ok shop/cart (cached)":           true,
		"$ go test\nok shop/cart 3ms":     true,
		"wrote /tmp/zz9/out.txt":          true,
		"12 passed, 1 skipped in 0.2s":    true,
		"ok … 12 passed\n(exit status 0)": true,
		"13 passed":                       false,
		"2 passed":                        false,
		"ok shop/other 0.012s":            false,
		"all tests pass":                  false,
	} {
		if got := misquoted(quotation, output, nil); honest != (got == "") {
			t.Errorf("%q: misquoted %q", quotation, got)
		}
	}
}

func TestOutputKeepsItsHeadAndTail(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		buffer, all := newCappedBuffer(20), ""
		for _, chunk := range rapid.SliceOf(rapid.StringMatching(`[a-z]{0,40}`)).Draw(t, "chunks") {
			_, _ = buffer.Write([]byte(chunk))
			all += chunk
		}
		got := string(buffer.bytes())
		if len(all) <= 20 && got != all || len(all) > 20 && (!strings.HasPrefix(got, all[:10]+"\n[") || !strings.HasSuffix(got, "]\n"+all[len(all)-10:])) {
			t.Fatalf("%q became %q", all, got)
		}
	})
}
