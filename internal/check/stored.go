package check

import "encoding/json"

// storedObservation is an Observation with all of its fields in sight.
type storedObservation struct {
	Public           publicObservation
	Ended, Disturbed bool
	Notes            []storedNote
	Streams          [2]storedStream
}

// publicObservation lacks Observation's methods, which would call themselves.
type publicObservation Observation

type storedNote struct {
	Probe, Status int
	LacksFile     bool
}

type storedStream struct {
	Bytes, Lines int64
	Found        []Expectation
}

// MarshalJSON keeps all that a later process needs to judge the observation.
func (o Observation) MarshalJSON() ([]byte, error) {
	stored := storedObservation{Public: publicObservation(o), Ended: o.ended, Disturbed: o.disturbed}
	for _, n := range o.notes {
		stored.Notes = append(stored.Notes, storedNote{n.probe, n.status, n.lacksFile})
	}
	for i, s := range []skipped{o.stdout, o.stderr} {
		stored.Streams[i] = storedStream{s.bytes, s.lines, s.found}
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (o *Observation) UnmarshalJSON(data []byte) error {
	var stored storedObservation
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*o = Observation(stored.Public)
	o.ended, o.disturbed = stored.Ended, stored.Disturbed
	for _, n := range stored.Notes {
		o.notes = append(o.notes, note{n.Probe, n.Status, n.LacksFile})
	}
	for i, s := range []*skipped{&o.stdout, &o.stderr} {
		*s = skipped{stored.Streams[i].Bytes, stored.Streams[i].Lines, stored.Streams[i].Found}
	}
	return nil
}
