package script

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// versionTest returns a constraint as arithmetic for version_meets in lib/preflight.sh. Of the
// constraint, only numbers and a known operator reach it.
func versionTest(constraint string) string {
	constraint = strings.TrimSpace(constraint)
	operand := strings.TrimLeft(constraint, "<>=!")
	operator := strings.TrimSuffix(constraint, operand)
	if !slices.Contains([]string{">=", "<=", ">", "<", "!="}, operator) {
		operator = "=="
	}
	parts := versionParts(operand)
	if len(parts) == 0 {
		return "0"
	}
	wanted := 0
	unit := 1_000_000_000
	for _, part := range parts {
		unit /= 1000
		wanted += part * unit
	}
	if operator == "==" || operator == "!=" {
		return fmt.Sprintf("version %s %d", operator, wanted)
	}
	// An ordering compares only as many parts as the constraint has.
	return fmt.Sprintf("version / %d %s %d", unit, operator, wanted/unit)
}

// versionParts returns the up to three numbers that a version starts with.
func versionParts(version string) []int {
	version = strings.TrimPrefix(strings.TrimSpace(version), "v")
	suffix := strings.TrimLeft(version, "0123456789.")
	var parts []int
	for text := range strings.SplitSeq(strings.TrimSuffix(version, suffix), ".") {
		part, err := strconv.Atoi(text)
		if err != nil || len(parts) == 3 {
			break
		}
		parts = append(parts, min(part, 999))
	}
	return parts
}
