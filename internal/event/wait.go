package event

import (
	"fmt"
	"time"

	"lead/internal/text"
	"lead/internal/wait"
)

// KindWaited is the kind of Waited.
const KindWaited Kind = "waited"

// Waited says that the lead is still waiting for something, or that it no longer is.
type Waited wait.Status

func (Waited) Kind() Kind { return KindWaited }
func (w Waited) Line() string {
	if w.Ended {
		return ""
	}
	return fmt.Sprintf("%s, %s so far", w.What, text.Duration(w.Took.Round(time.Second)))
}
