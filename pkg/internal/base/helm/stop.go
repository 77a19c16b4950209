package helm

import (
	"regexp"
	"strconv"
	"strings"
)

// StopError is the failure of a template that was running, which other values might avoid.
type StopError struct {
	// CalledFail is true if the chart stopped itself with fail.
	CalledFail bool
	// LacksValue is true if required found nothing, or a template read below a value that is not there.
	LacksValue bool
	// Context is the lines of the chart that lead up to the failure.
	Context string
	cause   error
}

func (e *StopError) Error() string { return e.cause.Error() }

func (e *StopError) Unwrap() error { return e.cause }

// stopError describes the failure of a template. A limit is none, since no value lifts it.
func (e *execution) stopError(name string, err error, files map[string]templateFile) error {
	reworded := e.executionError(name, err)
	if e.meter.Err() != nil {
		return reworded
	}
	readsBelowNothing := regexp.MustCompile(`at <\$?\.Values\.[^>]*>: nil pointer`).MatchString(err.Error())
	return &StopError{
		CalledFail: e.calledFail,
		LacksValue: e.lacksValue || readsBelowNothing,
		Context:    linesBefore(err.Error(), files),
		cause:      reworded,
	}
}

// linesBefore returns the line of the innermost place in a template's error, and the few above it.
func linesBefore(message string, files map[string]templateFile) string {
	const count = 6
	places := regexp.MustCompile(`template: (\S+?):(\d+):`).FindAllStringSubmatch(message, -1)
	if len(places) == 0 {
		return ""
	}
	innermost := places[len(places)-1]
	lines := strings.Split(files[innermost[1]].text, "\n")
	end, _ := strconv.Atoi(innermost[2])
	end = min(end, len(lines))
	return strings.Join(lines[max(end-count, 0):end], "\n")
}

func (e *execution) required(message string, value any) (any, error) {
	if value != nil && value != "" {
		return value, nil
	}
	if e.forMissing != "" {
		return e.forMissing, nil
	}
	e.lacksValue = true
	return nil, chartError(message)
}

func (e *execution) fail(message string) (string, error) {
	if e.ignoreFail {
		return "", nil
	}
	e.calledFail = true
	return "", chartError(message)
}
