package admit

import (
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/runtime/schema"
	admissioncel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"
)

// validatePolicy takes what the specs of validating and mutating policies have in common.
func (v *validator) validatePolicy(spec *field) {
	v.oneOfIfSet(spec.child("failurePolicy"), "Fail", "Ignore")
	v.validateParamKind(spec.child("paramKind"))
	v.require(spec.child("matchConstraints", "resourceRules"))
	v.validateMatchResources(spec.child("matchConstraints"))
	v.validateMatchConditions(spec.child("matchConditions"), spec.child("paramKind").isSet())
}

func (v *validator) validateMutatingPolicy(spec *field) {
	v.validatePolicy(spec)
	v.requireOneOf(spec.child("reinvocationPolicy"), "Never", "IfNeeded")
	v.require(spec.child("mutations"))
	for _, mutation := range spec.child("mutations").children() {
		v.requireOneOf(mutation.child("patchType"), "ApplyConfiguration", "JSONPatch")
		v.requireExactlyOne(mutation, "applyConfiguration", "jsonPatch")
	}
}

func (v *validator) validateValidatingPolicy(root *field) {
	spec := root.child("spec")
	v.validatePolicy(spec)
	if spec.Get("auditAnnotations").IsEmpty() {
		v.require(spec.child("validations"))
	}
	scope := v.declareVariables(spec.child("variables").children(), spec.child("paramKind").isSet())
	for _, validation := range spec.child("validations").children() {
		v.validateValidation(validation, scope)
	}
	annotations := spec.child("auditAnnotations").children()
	v.unique(annotations, "key")
	for _, annotation := range annotations {
		key := annotation.child("key")
		if !labelKey().accepts(root.Get("metadata", "name").Str() + "/" + key.Str()) {
			v.fail(key, "must be %s", labelValue().description)
		}
		v.requireExpression(annotation.child("valueExpression"), scope, cel.StringType, cel.NullType)
	}
}

func (v *validator) validateValidation(validation *field, scope celScope) {
	v.requireExpression(validation.child("expression"), scope, cel.BoolType)
	v.oneOfIfSet(validation.child("reason"), "Forbidden", "Invalid", "RequestEntityTooLarge")
	message := validation.child("message")
	line := strings.TrimSpace(message.Str())
	if message.Str() != "" && (line == "" || strings.ContainsAny(line, "\r\n")) {
		v.fail(message, "must be one line of text")
	}
	if messageExpression := validation.child("messageExpression"); messageExpression.Str() != "" {
		scope.declared.HasAuthorizer = false
		v.requireExpression(messageExpression, scope, cel.StringType)
	}
}

func (v *validator) validateParamKind(paramKind *field) {
	if !paramKind.isSet() {
		return
	}
	isAPIVersion := func(text string) bool {
		parsed, err := schema.ParseGroupVersion(text)
		hasValidGroup := parsed.Group == "" || dnsSubdomain().accepts(parsed.Group)
		return err == nil && hasValidGroup && dns1035Label().accepts(parsed.Version)
	}
	isKind := func(text string) bool { return dns1035Label().accepts(strings.ToLower(text)) }
	v.requireFormat(paramKind.child("apiVersion"), format{isAPIVersion, "an API version, such as example.com/v1"})
	v.requireFormat(paramKind.child("kind"), format{isKind, "a kind, such as ConfigMap"})
}

func (v *validator) validateMatchResources(match *field) {
	v.validateMatching(match)
	for _, rule := range slices.Concat(
		match.child("resourceRules").children(), match.child("excludeResourceRules").children(),
	) {
		v.validateWebhookRule(rule)
		v.uniqueItems(rule.child("resourceNames"))
		for _, name := range rule.child("resourceNames").children() {
			v.hasFormat(name, pathSegment())
		}
	}
}

func (v *validator) validateMatchConditions(conditions *field, hasParams bool) {
	const limit = 64
	if len(conditions.List()) > limit {
		v.fail(conditions, "can have at most %d items", limit)
	}
	v.unique(conditions.children(), "name")
	for _, condition := range conditions.children() {
		v.requireFormat(condition.child("name"), labelKey())
		v.requireExpression(condition.child("expression"), newCELScope(hasParams), cel.BoolType)
	}
}

func (v *validator) validatePolicyBinding(spec *field) {
	v.requireFormat(spec.child("policyName"), dnsSubdomain())
	v.validateMatchResources(spec.child("matchResources"))
	params := spec.child("paramRef")
	if !params.isSet() {
		return
	}
	if hasName := params.Get("name").Str() != ""; hasName == params.child("selector").isSet() {
		v.fail(params, "needs exactly one of name, selector")
	}
	v.hasFormat(params.child("name"), pathSegment())
	v.validateLabelSelector(params.child("selector"))
	v.requireOneOf(params.child("parameterNotFoundAction"), "Allow", "Deny")
}

func (v *validator) validateActions(actions *field) {
	v.require(actions)
	v.uniqueItems(actions)
	for _, action := range actions.children() {
		v.requireOneOf(action, "Deny", "Warn", "Audit")
	}
	if names := stringsOf(actions.Node); slices.Contains(names, "Deny") && slices.Contains(names, "Warn") {
		v.fail(actions, "cannot have both Deny and Warn")
	}
}

// allFunctions allows every function of CEL that Kubernetes has, also those that the cluster's version lacks.
const allFunctions = environment.StoredExpressions

// celScope is what the expressions of a webhook or a policy can read.
type celScope struct {
	declared admissioncel.OptionalVariableDeclarations
	compiler admissioncel.Compiler
}

func baseEnvironment() *environment.EnvSet {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
}

var plainCompiler = sync.OnceValue(func() admissioncel.Compiler { return admissioncel.NewCompiler(baseEnvironment()) })

func newCELScope(hasParams bool) celScope {
	declarations := admissioncel.OptionalVariableDeclarations{HasParams: hasParams, HasAuthorizer: true}
	return celScope{declared: declarations, compiler: plainCompiler()}
}

// declareVariables compiles a policy's variables, and returns a scope that has them.
func (v *validator) declareVariables(variables []*field, hasParams bool) celScope {
	scope := newCELScope(hasParams)
	if len(variables) == 0 {
		return scope
	}
	compiler, err := admissioncel.NewCompositedCompiler(baseEnvironment())
	if err != nil {
		return scope
	}
	anyType := []*cel.Type{cel.AnyType, cel.DynType}
	v.unique(variables, "name")
	for _, variable := range variables {
		v.requireFormat(variable.child("name"), celIdentifier())
		source := variable.child("expression")
		named := celExpression{name: variable.Get("name").Str(), text: source.Str(), types: anyType}
		if v.require(source) {
			v.addCompileError(source, compiler.CompileAndStoreVariable(named, scope.declared, allFunctions))
		}
	}
	scope.compiler = compiler
	return scope
}

func (v *validator) requireExpression(f *field, scope celScope, types ...*cel.Type) {
	if v.require(f) {
		expression := celExpression{text: f.Str(), types: types}
		v.addCompileError(f, scope.compiler.CompileCELExpression(expression, scope.declared, allFunctions))
	}
}

func (v *validator) addCompileError(f *field, result admissioncel.CompilationResult) {
	if result.Error != nil {
		v.fail(f, "is invalid: %s", plainDetail(result.Error.Detail))
	}
}

// celExpression implements [admissioncel.NamedExpressionAccessor].
type celExpression struct {
	name, text string
	types      []*cel.Type
}

func (e celExpression) GetName() string          { return e.name }
func (e celExpression) GetExpression() string    { return e.text }
func (e celExpression) ReturnTypes() []*cel.Type { return e.types }
