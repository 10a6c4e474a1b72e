package comptest

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Time     seconds `xml:"time,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    seconds       `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type seconds time.Duration

func (s seconds) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%.3f", time.Duration(s).Seconds()), nil
}

func (c *junitCounts) count(next junitCase) {
	c.Tests++
	c.Time += next.Time
	if next.Failure != nil {
		c.Failures++
	}
}

// JUnit returns results as JUnit XML, with a suite for each file.
func JUnit(results []Result) ([]byte, error) {
	var report junitReport
	var suite *junitSuite
	for _, result := range results {
		if suite == nil || suite.Name != result.File {
			suite = &junitSuite{Name: result.File}
			report.Suites = append(report.Suites, suite)
		}
		next := junitCase{Name: result.Name, Class: result.File, Time: seconds(result.Took)}
		if len(result.Failures) > 0 {
			first, _, _ := strings.Cut(result.Failures[0], "\n")
			next.Failure = &junitFailure{Message: first, Text: strings.Join(result.Failures, "\n")}
		}
		suite.Cases = append(suite.Cases, next)
		suite.count(next)
		report.count(next)
	}
	encoded, err := xml.MarshalIndent(report, "", "  ")
	return []byte(xml.Header + string(encoded) + "\n"), err
}
