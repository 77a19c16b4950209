package admit

import (
	"math"
	"regexp"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// The API server's budgets for the estimated cost of one CEL expression, and of all in a schema.
const (
	maxRuleCost   = 1e7
	maxSchemaCost = 1e8
)

const costHint = "bound what it reads, and the lists and maps around it, with maxItems, maxProperties and maxLength"

// validateRules takes the CEL rules of a sound schema, which validateSchema has found.
func (s *schemaValidator) validateRules(root *field) {
	faultsBefore := len(s.faults)
	totalCost := 0.0
	for _, withRules := range s.withRules {
		rules := withRules.child(xValidations)
		results := s.compileRules(withRules.Node, withRules == root)
		if results == nil {
			s.fail(rules, "cannot be on a value without a type")
			continue
		}
		context := contextOf(withRules, root)
		entries := rules.children()
		for i, result := range results {
			rule := compiledRule{CompilationResult: result, context: context}
			s.validateRule(entries[i], rule)
			totalCost += rule.cost() + rule.messageCost()
		}
	}
	if totalCost > maxSchemaCost && len(s.faults) == faultsBefore {
		s.fail(root, "has rules whose estimated cost is %.3g times the budget for all together",
			totalCost/maxSchemaCost).withHint(costHint)
	}
}

// ruleContext is what the lists and maps around a schema mean for its rules.
type ruleContext struct {
	// maxRuns is how often a rule can run for one object. It is infinite if one of them has no bound.
	maxRuns float64
	// inUnkeyedList is true if an old value cannot be matched with the new one.
	inUnkeyedList bool
}

func contextOf(withRules, root *field) ruleContext {
	context := ruleContext{maxRuns: 1}
	for f := withRules; f != root; f = f.parent {
		parentType := f.parent.Get("type").Str()
		if parentType == "array" {
			context.multiplyRuns(f.parent.child("maxItems"))
			if f.parent.Get(xListType).Str() != "map" {
				context.inUnkeyedList = true
			}
		}
		if parentType == "object" && f.key() == "additionalProperties" {
			context.multiplyRuns(f.parent.child("maxProperties"))
		}
	}
	return context
}

func (c *ruleContext) multiplyRuns(bound *field) {
	if !bound.isSet() || math.IsInf(c.maxRuns, 1) {
		c.maxRuns = math.Inf(1)
		return
	}
	c.maxRuns *= bound.number()
}

type compiledRule struct {
	cel.CompilationResult
	context ruleContext
}

// cost takes the size of a request as the bound, where the schema has none.
func (r compiledRule) cost() float64 {
	if math.IsInf(r.context.maxRuns, 1) {
		return float64(r.MaxCost) * float64(r.MaxCardinality)
	}
	return float64(r.MaxCost) * r.context.maxRuns
}

func (r compiledRule) messageCost() float64 { return float64(r.MessageExpressionMaxCost) }

// validateRule takes an item of x-kubernetes-validations. Its faults follow from one another, so it
// reports the first.
func (s *schemaValidator) validateRule(entry *field, compiled compiledRule) {
	faultsBefore := len(s.faults)
	s.validateRuleExpressions(entry, compiled)
	if len(s.faults) == faultsBefore {
		s.validateRuleOptions(entry, compiled)
	}
	if reason := entry.child("reason"); reason.isSet() {
		s.requireOneOf(reason, "FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate")
	}
	for _, text := range entry.setChildren("rule", "message", "messageExpression") {
		if !text.IsEmpty() && strings.TrimSpace(text.Str()) == "" && len(s.faults) == faultsBefore {
			s.fail(text, "cannot be blank")
		}
	}
}

func (s *schemaValidator) validateRuleExpressions(entry *field, compiled compiledRule) {
	const overBudget = "has an estimated cost of %.3g times the budget"
	rule := entry.child("rule")
	message := entry.child("messageExpression")
	if !s.require(rule) {
		return
	}
	switch {
	case compiled.Error != nil:
		s.fail(rule, "is invalid: %s", firstLine(compiled.Error.Detail))
	case compiled.MessageExpressionError != nil:
		s.fail(message, "is invalid: %s", firstLine(compiled.MessageExpressionError.Detail))
	case compiled.cost() > maxRuleCost:
		s.fail(rule, overBudget, compiled.cost()/maxRuleCost).withHint(costHint)
	case compiled.messageCost() > maxRuleCost:
		s.fail(message, overBudget, compiled.messageCost()/maxRuleCost).withHint(costHint)
	case compiled.UsesOldSelf && compiled.context.inUnkeyedList:
		s.fail(rule, "cannot use oldSelf in a list whose items have no keys").
			withHint("move it up to the list, or use x-kubernetes-list-type: map")
	}
}

func (s *schemaValidator) validateRuleOptions(entry *field, compiled compiledRule) {
	optionalOldSelf := entry.child("optionalOldSelf")
	fieldPath := entry.child("fieldPath")
	message := entry.child("message")
	switch {
	case optionalOldSelf.isSet() && !compiled.UsesOldSelf:
		s.fail(optionalOldSelf, "needs a rule that uses oldSelf")
	case !fieldPath.IsEmpty() && compiled.NormalizedRuleFieldPath == "":
		s.fail(fieldPath, "does not lead to a field of the schema")
	case isMultiline(message.Str()):
		s.fail(message, "must be one line")
	case isMultiline(entry.Get("rule").Str()) && message.IsEmpty():
		s.fail(message, "is required with a rule of several lines")
	}
}

// withStableTypeNames replaces the name that the CEL library makes up for the type of self, from the clock.
func withStableTypeNames(message string) string {
	if !strings.Contains(message, "selfType") {
		return message
	}
	return regexp.MustCompile(`\bselfType\d+`).ReplaceAllString(message, "self")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func isMultiline(text string) bool { return strings.Contains(strings.TrimSpace(text), "\n") }

// compilationKey is all that decides how the rules of a schema compile.
type compilationKey struct {
	schemaJSON string
	isRoot     bool
}

// compileRules returns a result for each rule of a schema, or nil if CEL has no type for the schema.
func (s *schemaValidator) compileRules(withRules *yml.Node, isRoot bool) []cel.CompilationResult {
	rules := withRules.Get(xValidations)
	trimmed := trimForRules(withRules, string(rules.AppendJSON(nil))).With(xValidations, rules)
	key := compilationKey{schemaJSON: string(trimmed.AppendJSON(nil)), isRoot: isRoot}
	if results, found := s.compiledRules[key]; found {
		return results
	}
	_, structural := decodeStructural(trimmed)
	if structural == nil {
		return nil
	}
	env := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
	selfType := model.SchemaDeclType(structural, isRoot || structural.XEmbeddedResource)
	results, err := cel.Compile(structural, selfType, celconfig.PerCallLimit, env, cel.NewExpressionsEnvLoader())
	if err != nil {
		return nil
	}
	s.compiledRules[key] = results
	return results
}
