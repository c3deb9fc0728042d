package check

// Observation is what one statement did.
type Observation struct {
	// Ran is false for a statement that the script never reached.
	Ran  bool
	Exit int
	// Pipe is the status of each command in the statement's last pipeline.
	Pipe []int
	// Stdout and Stderr hold the head and the tail of each stream.
	Stdout, Stderr string
	// Clipped is set when the middle of a stream was left out.
	Clipped bool

	ended     bool // the shell ended during the statement
	disturbed bool // the reports on it were out of order, or did not agree
	notes     []note
	stdout    skipped
	stderr    skipped
}

// note is a report from a probe.
type note struct {
	probe, status int
	lacksFile     bool
}
