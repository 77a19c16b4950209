package resolve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Constraint returns the constraint of that name, or nil.
func (r *Recipe) Constraint(name string) *spec.Constraint {
	if i := slices.IndexFunc(r.Constraints, func(c spec.Constraint) bool { return c.Name == name }); i >= 0 {
		return &r.Constraints[i]
	}
	return nil
}

// readingPath is Type.subtype.key or Type.subtype[item].key.
type readingPath struct{ kind, subtype, item, key string }

func parseReadingPath(name string) (readingPath, bool) {
	var p readingPath
	kind, rest, _ := strings.Cut(name, ".")
	end := strings.IndexAny(rest, ".[")
	if end <= 0 {
		return p, false
	}
	p.kind = kind
	p.subtype = rest[:end]
	p.key = rest[end+1:]
	if rest[end] == '[' {
		p.item, p.key, _ = strings.Cut(p.key, "].")
		if p.item == "" {
			return p, false
		}
	}
	return p, p.key != ""
}

func measurementTypes() []string {
	return []string{"K8s", "GPU", "OS", "SystemD", "NodeTopology", "NetworkTopology"}
}

// checkConstraint warns about a constraint that no cluster can meet.
func checkConstraint(c *spec.Constraint, d *diag.List) {
	kinds := measurementTypes()
	if path, ok := parseReadingPath(c.Name); !ok {
		d.Warnf(c.At("name"), "no snapshot has a reading %q", c.Name).WithHint("write Type.subtype.key, such as %s", spec.KubeVersionConstraint)
	} else if !slices.Contains(kinds, path.kind) {
		d.Warnf(c.At("name"), "no snapshot has readings of type %q", path.kind).WithChoices(path.kind, kinds)
	}
	if near := diag.Nearest(c.Severity, []string{"warning", "warn"}); near != "" && !c.IsWarning() {
		d.Warnf(c.At("severity"), "severity %q counts as error", c.Severity).WithHint(`did you mean "warning"?`)
	}
	operator, operand := CutOperator(c.Value)
	if _, isVersion := parseVersion(operand); !isVersion && (strings.ContainsAny(operator, "<>") || c.Name == spec.KubeVersionConstraint) {
		d.Errorf(c.At("value"), "%q is not a version to compare with", operand).WithHint(`write one operator and up to three numbers, as in ">= 1.32"`)
	} else if operand == "" || strings.ContainsAny(operand[:1], "=~^") {
		d.Warnf(c.At("value"), "the reading is compared with the text %q", operand).WithHint("the operators are >= <= > < == and !=, each before an operand")
	}
}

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

// Satisfies reports whether a reading meets a constraint's value. Ordering compares only as many
// parts as the shorter version has, so 1.32.4 is not above 1.32.
func Satisfies(reading, value string) bool {
	operator, operand := CutOperator(value)
	have, haveOK := parseVersion(reading)
	want, wantOK := parseVersion(operand)
	versions := haveOK && wantOK
	if !strings.ContainsAny(operator, "<>") {
		equal := reading == operand
		if operator != "" && versions && strings.Contains(operand, ".") {
			equal = [3]int(append(have, 0, 0)) == [3]int(append(want, 0, 0))
		}
		return equal != (operator == "!=")
	}
	if !versions {
		return false
	}
	parts := min(len(have), len(want))
	order := slices.Compare(have[:parts], want[:parts])
	return order == 0 && len(operator) == 2 || order > 0 && operator[0] == '>' || order < 0 && operator[0] == '<'
}

// parseVersion reads an optional v and one to three numbers, and ignores a suffix after - or +.
func parseVersion(s string) ([]int, bool) {
	s = strings.TrimPrefix(strings.TrimSpace(s), "v")
	if i := strings.IndexAny(s, "-+"); i >= 0 {
		s = s[:i]
	}
	var parts []int
	for part := range strings.SplitSeq(s, ".") {
		n, err := strconv.Atoi(part)
		if err != nil || len(parts) == 3 {
			return nil, false
		}
		parts = append(parts, n)
	}
	return parts, true
}
