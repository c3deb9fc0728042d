package wait

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnnounce(t *testing.T) {
	for _, test := range []struct {
		on    Kind
		lasts time.Duration
		want  []string
	}{
		{Other, time.Second, nil},
		{Tests, time.Second, []string{"1s true"}},
		{Database, 3 * time.Second, []string{"2s false", "3s true"}},
		{Install, time.Minute, []string{"2s false", "32s false", "1m0s true"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var told []string
			ctx := WithListener(t.Context(), func(s Status) { told = append(told, fmt.Sprint(s.Took, s.Ended)) })
			done := Announce(ctx, test.on, "working")
			For(ctx, test.lasts)
			done()
			For(ctx, time.Hour)
			if !slices.Equal(told, test.want) {
				t.Errorf("%s for %v: told %q, want %q", test.on, test.lasts, told, test.want)
			}
		})
	}
}
