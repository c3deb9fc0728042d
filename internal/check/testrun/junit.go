package testrun

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"
)

type junitSuite struct {
	XMLName xml.Name
	Name    string       `xml:"name,attr"`
	Time    string       `xml:"time,attr"`
	Suites  []junitSuite `xml:"testsuite"`
	Cases   []junitCase  `xml:"testcase"`
}

type junitCase struct {
	Name    string    `xml:"name,attr"`
	Class   string    `xml:"classname,attr"`
	Failure *struct{} `xml:"failure"`
	Error   *struct{} `xml:"error"`
	Skipped *struct{} `xml:"skipped"`
}

// ParseJUnit reads a JUnit XML report. It goes by the test cases, not by the
// totals that the report claims.
func ParseJUnit(data []byte) (Report, error) {
	var root junitSuite
	if err := xml.Unmarshal(data, &root); err != nil {
		return Report{}, fmt.Errorf("read JUnit XML: %w", err)
	}
	if name := root.XMLName.Local; name != "testsuite" && name != "testsuites" {
		return Report{}, fmt.Errorf("read JUnit XML: the root element is <%s>", name)
	}
	return Report{Runners: []Runner{JUnit}, Tests: root.tests(nil), Seconds: seconds(strings.ReplaceAll(root.Time, ",", ""))}, nil
}

func (s junitSuite) tests(tests []Test) []Test {
	for _, c := range s.Cases {
		test := Test{Suite: cmp.Or(c.Class, s.Name), Name: c.Name, Outcome: Passed}
		if c.Failure != nil || c.Error != nil {
			test.Outcome = Failed
		} else if c.Skipped != nil {
			test.Outcome = Skipped
		}
		tests = append(tests, javaTest(test))
	}
	for _, inner := range s.Suites {
		tests = inner.tests(tests)
	}
	return tests
}
