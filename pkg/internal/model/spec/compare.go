package spec

import (
	"slices"
	"strconv"
	"strings"
)

// CutOperator splits a constraint's value. The operator is "" if there is none.
func CutOperator(value string) (operator, operand string) {
	value = strings.TrimSpace(value)
	for _, operator := range []string{">=", "<=", "==", "!=", ">", "<"} {
		if operand, found := strings.CutPrefix(value, operator); found {
			return operator, strings.TrimSpace(operand)
		}
	}
	return "", value
}

// Satisfies reports whether a reading meets a constraint's value.
func Satisfies(reading, value string) bool {
	operator, operand := CutOperator(value)
	switch operator {
	case "":
		return reading == operand
	case "==":
		return isEqual(reading, operand)
	case "!=":
		return !isEqual(reading, operand)
	}
	order, areVersions := compareVersions(reading, operand)
	if !areVersions {
		return false
	}
	switch operator {
	case ">=":
		return order >= 0
	case ">":
		return order > 0
	case "<=":
		return order <= 0
	}
	return order < 0
}

// isEqual compares versions by their numbers, so that 1.32 is v1.32.0, and anything else as text.
func isEqual(reading, operand string) bool {
	have, haveVersion := ParseVersion(reading)
	want, wantVersion := ParseVersion(operand)
	if !haveVersion || !wantVersion || !strings.Contains(operand, ".") {
		return reading == operand
	}
	return padVersion(have) == padVersion(want)
}

func padVersion(numbers []int) [3]int {
	var padded [3]int
	copy(padded[:], numbers)
	return padded
}

// compareVersions compares only as many numbers as the shorter version has, so 1.32.4 is not above 1.32.
func compareVersions(reading, operand string) (order int, areVersions bool) {
	have, haveVersion := ParseVersion(reading)
	want, wantVersion := ParseVersion(operand)
	shared := min(len(have), len(want))
	return slices.Compare(have[:shared], want[:shared]), haveVersion && wantVersion
}

// ParseVersion reads an optional v and one to three numbers, and ignores a suffix after - or +.
func ParseVersion(text string) ([]int, bool) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "v")
	if suffix := strings.IndexAny(text, "-+"); suffix >= 0 {
		text = text[:suffix]
	}
	var numbers []int
	for part := range strings.SplitSeq(text, ".") {
		number, err := strconv.Atoi(part)
		if err != nil || len(numbers) == 3 {
			return nil, false
		}
		numbers = append(numbers, number)
	}
	return numbers, true
}
