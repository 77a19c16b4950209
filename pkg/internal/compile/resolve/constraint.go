package resolve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// checkConstraint reports a constraint that no cluster can meet, or that does not mean what it says.
func checkConstraint(c *spec.Constraint, d *diag.List) {
	path, isPath := parseReadingPath(c.Name)
	if !isPath {
		d.Warnf(c.At("name"), "no snapshot has a reading %q", c.Name).
			WithHint("write Type.subtype.key, such as %s", spec.KubeVersionConstraint)
	} else if !slices.Contains(measurementTypes(), path.measurementType) {
		d.Warnf(c.At("name"), "no snapshot has readings of type %q", path.measurementType).
			WithChoices(path.measurementType, measurementTypes())
	}
	if !c.IsWarning() && diag.Nearest(c.Severity, []string{"warning", "warn"}) != "" {
		d.Warnf(c.At("severity"), "severity %q counts as error", c.Severity).WithHint(`did you mean "warning"?`)
	}
	checkOperand(c, d)
}

func checkOperand(c *spec.Constraint, d *diag.List) {
	operator, operand := spec.CutOperator(c.Value)
	needsVersion := strings.ContainsAny(operator, "<>") || c.Name == spec.KubeVersionConstraint
	// A version's suffix is ignored, and must not hide a second condition.
	_, isVersion := spec.ParseVersion(operand)
	if needsVersion && (!isVersion || strings.ContainsAny(operand, " \t\n,;|&<>=!")) {
		d.Errorf(c.At("value"), "%q is not a version to compare with", operand).
			WithHint(`write one operator and up to three numbers, as in ">= 1.32"`)
		return
	}
	if operand == "" || strings.ContainsAny(operand[:1], "=~^") || hasSecondCondition(operand) {
		d.Warnf(c.At("value"), "the reading is compared with the text %q", operand).
			WithHint("the operators are >= <= > < == and !=, each before an operand")
	}
}

func hasSecondCondition(operand string) bool {
	joints := []string{"||", "&&", "!=", "==", " <", " >", ",<", ",>"}
	return slices.ContainsFunc(joints, func(joint string) bool { return strings.Contains(operand, joint) })
}

// testConstraints reports each constraint that the snapshot fails, and returns those that are only warnings.
func testConstraints(snapshot *spec.Snapshot, constraints []spec.Constraint, d *diag.List) []spec.ConstraintWarning {
	var warnings []spec.ConstraintWarning
	for _, c := range constraints {
		reading := findReading(snapshot, c.Name)
		if reading.IsScalar() && spec.Satisfies(reading.Text, c.Value) {
			continue
		}
		reportFailure(&c, reading, d)
		if c.IsWarning() {
			_, overlay, _ := strings.Cut(c.At().Source.Role, " ") // the role is "overlay NAME" or "mixin NAME"
			warnings = append(warnings, spec.ConstraintWarning{
				Overlay:    overlay,
				Constraint: c.Name,
				Expected:   c.Value,
				Actual:     reading.Str(),
				Reason:     failureReason(reading),
			})
		}
	}
	return warnings
}

func reportFailure(c *spec.Constraint, reading *yml.Node, d *diag.List) {
	report := d.Errorf
	if c.IsWarning() {
		report = d.Warnf
	}
	e := report(c.At("value"), "the constraint %s %s fails: %s", c.Name, c.Value, failureReason(reading))
	e.Hint = c.Remediation
	if e.Hint == "" {
		e.Hint = "change the cluster, or override the constraint in an overlay with `severity: warning`"
	}
	if reading != nil {
		e.WithNote(reading.Pos, "the reading is here")
	}
}

func failureReason(reading *yml.Node) string {
	if !reading.IsScalar() {
		return "the snapshot has no such reading"
	}
	return "the snapshot has " + reading.Text
}

// readingPath is a constraint's name: Type.subtype.key or Type.subtype[item].key.
type readingPath struct {
	measurementType string
	subtype         string
	// item is an index, KEY=VALUE, or empty.
	item string
	key  string
}

func parseReadingPath(name string) (readingPath, bool) {
	measurementType, rest, _ := strings.Cut(name, ".")
	end := strings.IndexAny(rest, ".[")
	if end <= 0 {
		return readingPath{}, false
	}
	path := readingPath{measurementType: measurementType, subtype: rest[:end], key: rest[end+1:]}
	if rest[end] == '.' {
		return path, path.key != ""
	}
	path.item, path.key, _ = strings.Cut(path.key, "].")
	return path, path.item != "" && path.key != ""
}

// findReading returns the reading that a constraint names, or nil unless there is exactly one.
func findReading(snapshot *spec.Snapshot, name string) *yml.Node {
	path, isPath := parseReadingPath(name)
	if !isPath {
		return nil
	}
	subtype := snapshot.Subtype(path.measurementType, path.subtype)
	if path.item == "" {
		return subtype.Data[path.key]
	}
	var picked []spec.Readings
	for i, item := range subtype.Items {
		if path.picks(i, item) {
			picked = append(picked, item)
		}
	}
	if len(picked) != 1 {
		return nil
	}
	return picked[0].Get(path.key)
}

func (p readingPath) picks(index int, item spec.Readings) bool {
	if key, value, byValue := strings.Cut(p.item, "="); byValue {
		return item.Get(key).Str() == value
	}
	return p.item == strconv.Itoa(index)
}
