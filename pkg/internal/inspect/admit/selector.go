package admit

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

func (v *validator) validateLabelSelector(selector *field) {
	v.validateLabels(selector.child("matchLabels"))
	for _, expression := range selector.child("matchExpressions").children() {
		v.validateExpression(expression, "In", "NotIn", "Exists", "DoesNotExist")
		for _, value := range expression.child("values").children() {
			v.hasFormat(value, labelValue())
		}
	}
}

func (v *validator) validateNodeSelector(selector *field) {
	terms := selector.child("nodeSelectorTerms")
	v.require(terms)
	for _, term := range terms.children() {
		v.validateNodeSelectorTerm(term)
	}
}

func (v *validator) validateNodeSelectorTerm(term *field) {
	for _, expression := range term.child("matchExpressions").children() {
		v.validateExpression(expression, "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
	}
}

// validateExpression takes an item of matchExpressions.
func (v *validator) validateExpression(expression *field, operators ...string) {
	operator := expression.child("operator")
	values := expression.child("values")
	v.requireFormat(expression.child("key"), labelKey())
	v.requireOneOf(operator, operators...)
	switch operator.Str() {
	case "In", "NotIn", "Gt", "Lt":
		v.require(values)
	case "Exists", "DoesNotExist":
		if !values.IsEmpty() {
			v.fail(values, "must be empty with the operator %s", operator.Str())
		}
	}
}

// unmatchedTerms returns the entries of matchLabels and matchExpressions that the labels do not satisfy.
func unmatchedTerms(selector *field, labels *yml.Node) []*field {
	var unmatched []*field
	for _, want := range selector.child("matchLabels").children() {
		if label := labels.Get(want.key()); label == nil || label.Str() != want.Str() {
			unmatched = append(unmatched, want)
		}
	}
	for _, expression := range selector.child("matchExpressions").children() {
		if !satisfies(labels, expression) {
			unmatched = append(unmatched, expression)
		}
	}
	return unmatched
}

func satisfies(labels *yml.Node, expression *field) bool {
	label := labels.Get(expression.Get("key").Str())
	exists := label != nil
	isIn := exists && slices.Contains(stringsOf(expression.Get("values")), label.Str())
	switch expression.Get("operator").Str() {
	case "In":
		return isIn
	case "NotIn":
		return !isIn
	case "Exists":
		return exists
	case "DoesNotExist":
		return !exists
	default:
		return true // the operator has a fault of its own
	}
}
