package board

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"lead/internal/store"
)

// BenchmarkDispatch measures from the pick to the start of work in an idle lane.
func BenchmarkDispatch(b *testing.B) {
	eachEngine(b, func(b *testing.B, fresh func() store.Options) {
		for _, lanes := range []Layout{1, 50} {
			b.Run(fmt.Sprint("lanes=", int(lanes)), func(b *testing.B) {
				s := newFakeBoard(b, fresh())
				started := make(chan time.Time)
				s.work = func(_ context.Context, _ string, t Task, _ Fence) error {
					if t.Stage == Plan {
						started <- time.Now()
					}
					return nil
				}
				s.staff(lanes)
				s.startLead(s.lead(lanes))
				var waits []float64
				for b.Loop() {
					// Without this the picks would keep step with the polls.
					time.Sleep(time.Duration(len(waits)*7%50) * time.Millisecond)
					picked := time.Now()
					id := s.pick(Design, approved())
					waits = append(waits, (<-started).Sub(picked).Seconds()*1000)
					s.awaitDone(id)
				}
				slices.Sort(waits)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(waits[len(waits)/2], "median-ms")
				b.ReportMetric(waits[len(waits)-1], "max-ms")
			})
		}
	})
}

// BenchmarkFiftyLanes finds the board's own limit: the stages take no time.
func BenchmarkFiftyLanes(b *testing.B) {
	const lanes, cards = 50, 500
	eachEngine(b, func(b *testing.B, fresh func() store.Options) {
		s := newFakeBoard(b, fresh())
		s.staff(lanes)
		for b.Loop() {
			for range cards {
				s.pick(Design, approved())
			}
			s.drain(lanes)
		}
		all, err := s.Cards(b.Context())
		must(b, err)
		for _, card := range all {
			s.expectPath(card.ID, card.Lane+":plan", ">run", card.Lane+":run", ">sync", card.Lane+":sync", ">done")
		}
		b.ReportMetric(float64(len(all))/b.Elapsed().Seconds(), "cards/s")
	})
}

func BenchmarkListTenThousandCards(b *testing.B) {
	s := newFakeBoard(b, store.Options{Dir: b.TempDir()})
	for range 10_000 {
		_, err := s.Add(b.Context(), Draft{Text: "Refuse an eleventh item in the cart, and say why"})
		must(b, err)
	}
	for b.Loop() {
		_, err := s.Cards(b.Context())
		must(b, err)
	}
}
