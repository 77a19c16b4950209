package admit

import (
	"math"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const (
	rulesKey = "x-kubernetes-validations"
	// The API server's budgets for the estimated cost of one expression, and of all in a schema.
	// The package that exports them would slow every start.
	maxRuleCost   = 1e7
	maxSchemaCost = 1e8
	costHint      = "bound what it reads, and the lists and maps around it, with maxItems, maxProperties and maxLength"
)

// rules judges the CEL rules of a sound schema. sites are the schemas in it that have some.
func (s *structure) rules(root *place, sites []*place) {
	total := 0.0
	before := len(s.faults)
	for _, site := range sites {
		results := s.compileRules(site.Node, site == root)
		if results == nil {
			s.fail(site.in(rulesKey), "cannot be on a value without a type")
		}
		runs, unmatched := surroundings(root, site)
		for i, result := range results {
			total += s.rule(site.in(rulesKey).each()[i], result, runs, unmatched)
		}
	}
	if total > maxSchemaCost && len(s.faults) == before {
		s.fail(root, "has rules whose estimated cost is %.3g times the budget for all together", total/maxSchemaCost).Hint = costHint
	}
}

// rule judges one rule, and returns its cost.
func (s *structure) rule(p *place, result cel.CompilationResult, runs float64, unmatched bool) float64 {
	if math.IsInf(runs, 1) {
		runs = float64(result.MaxCardinality)
	}
	rule := p.in("rule")
	message := p.in("messageExpression")
	ruleCost := float64(result.MaxCost) * runs
	messageCost := float64(result.MessageExpressionMaxCost)
	firstLine := func(detail string) string { return strings.SplitN(detail, "\n", 2)[0] }
	switch {
	case !s.require(rule):
	case result.Error != nil:
		s.fail(rule, "is invalid: %s", firstLine(result.Error.Detail))
	case result.MessageExpressionError != nil:
		s.fail(message, "is invalid: %s", firstLine(result.MessageExpressionError.Detail))
	case ruleCost > maxRuleCost:
		s.fail(rule, "has an estimated cost of %.3g times the budget", ruleCost/maxRuleCost).Hint = costHint
	case messageCost > maxRuleCost:
		s.fail(message, "has an estimated cost of %.3g times the budget", messageCost/maxRuleCost).Hint = costHint
	case result.UsesOldSelf && unmatched:
		s.fail(rule, "cannot use oldSelf in a list whose items have no keys").Hint = "move it up to the list, or use x-kubernetes-list-type: map"
	case !result.UsesOldSelf && p.in("optionalOldSelf").isSet():
		s.fail(p.in("optionalOldSelf"), "needs a rule that uses oldSelf")
	case !p.Get("fieldPath").IsEmpty() && result.NormalizedRuleFieldPath == "":
		s.fail(p.in("fieldPath"), "does not lead to a field of the schema")
	case strings.Contains(strings.TrimSpace(p.Get("message").Str()), "\n"):
		s.fail(p.in("message"), "must be one line")
	case strings.Contains(strings.TrimSpace(rule.Str()), "\n") && p.Get("message").IsEmpty():
		s.fail(p.in("message"), "is required with a rule of several lines")
	}
	s.oneOf(p.in("reason"), "FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate")
	return ruleCost + messageCost
}

// surroundings returns how often the lists and maps around a schema let its rules run, which may be
// without bound, and whether one of them keeps an old value from being matched with the new.
func surroundings(root, site *place) (runs float64, unmatched bool) {
	runs = 1
	for p := site; p != root; p = p.parent {
		var limit *place
		switch {
		case p.parent.Get("type").Str() == "array":
			limit = p.parent.in("maxItems")
			unmatched = unmatched || p.parent.Get("x-kubernetes-list-type").Str() != "map"
		case p.parent.Get("type").Str() == "object" && p.step.Key == "additionalProperties":
			limit = p.parent.in("maxProperties")
		default:
			continue
		}
		if !limit.isSet() || math.IsInf(runs, 1) {
			runs = math.Inf(1)
		} else {
			runs *= limit.number()
		}
	}
	return runs, unmatched
}

// compileRules returns nil if CEL has no type for the schema. Generated schemas repeat their rules,
// so equal ones are compiled once.
func (s *structure) compileRules(n *yml.Node, isRoot bool) []cel.CompilationResult {
	seen := seenBy(n, string(n.Get(rulesKey).AppendJSON(nil))).With(rulesKey, n.Get(rulesKey))
	key := ruleSite{string(seen.AppendJSON(nil)), isRoot}
	if results, found := s.compiled[key]; found {
		return results
	}
	internal, err := convert(seen)
	if err != nil {
		return nil
	}
	structural, err := schema.NewStructural(&internal)
	if err != nil {
		return nil
	}
	base := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
	self := model.SchemaDeclType(structural, isRoot || structural.XEmbeddedResource)
	s.compiled[key], _ = cel.Compile(structural, self, celconfig.PerCallLimit, base, cel.NewExpressionsEnvLoader()) // nil on an error
	return s.compiled[key]
}

type ruleSite struct {
	schema string
	isRoot bool
}

// seenBy returns the part of a schema that decides how rules compile: a rule on a Pod template would
// otherwise pay for all of it. Required properties stay, since they bound how many items fit a request.
func seenBy(n *yml.Node, rules string) *yml.Node {
	if !n.Is(yml.Map) {
		return n
	}
	var fields []yml.Field
	for _, f := range n.Fields {
		switch f.Key {
		case "description", rulesKey:
			continue
		case "items", "additionalProperties":
			f.Value = seenBy(f.Value, rules)
		case "properties":
			var kept []yml.Field
			for _, property := range f.Value.Entries() {
				// CEL spells these characters of a name in another way.
				if strings.Contains(rules, property.Key) || strings.ContainsAny(property.Key, "_-./") || slices.Contains(texts(n.Get("required")), property.Key) {
					property.Value = seenBy(property.Value, rules)
					kept = append(kept, property)
				}
			}
			f.Value = yml.NewMap(f.Pos, kept...)
		}
		fields = append(fields, f)
	}
	return yml.NewMap(n.Pos, fields...)
}
