package record

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"time"

	"lead/internal/check"
	"lead/internal/text"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns a test report with one case for each criterion. Every verdict
// that blocks is a failure, GAP included; debt and what is pending are skipped.
func JUnit(spec string, evidence []Evidence) ([]byte, error) {
	const outputLimit = 64 << 10
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
	suite := junitSuite{Name: spec, Tests: len(evidence)}
	var took time.Duration
	for _, e := range evidence {
		took += e.Took
		c := junitCase{
			Name:   e.Criterion,
			Class:  spec + "." + cmp.Or(e.Milestone, finalStage),
			Time:   seconds(e.Took),
			Output: text.Plain(text.Clip(string(e.Output), outputLimit)),
		}
		message := text.Line(string(e.Verdict)+" "+e.Reason, 500)
		if e.Verdict.Blocks() {
			c.Failure = &junitOutcome{string(e.Verdict), message, text.Plain(e.Seen)}
			suite.Failures++
		} else if e.Verdict != check.Pass {
			c.Skipped = &junitOutcome{Message: message}
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, c)
	}
	suite.Time = seconds(took)
	data, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, data), err
}
