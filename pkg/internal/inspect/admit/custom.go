package admit

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Definition validates the resources of one CustomResourceDefinition. It is safe for concurrent use.
type Definition struct {
	// versions lacks those without a schema.
	versions          map[string]func() (*compiledSchema, error)
	convertsByWebhook bool
}

// NewDefinition is cheap: a schema is compiled when it is first needed.
func (s Server) NewDefinition(crd kube.Object) *Definition {
	d := &Definition{versions: map[string]func() (*compiledSchema, error){}}
	d.convertsByWebhook = crd.Node.Get("spec", "conversion", "strategy").Str() == "Webhook"
	for _, version := range crd.Node.Get("spec", "versions").List() {
		if version.Get("schema", "openAPIV3Schema").IsEmpty() {
			continue
		}
		compile := func() (*compiledSchema, error) { return s.compileSchema(version) }
		d.versions[version.Get("name").Str()] = sync.OnceValues(compile)
	}
	return d
}

// Validate validates a custom resource.
func (d *Definition) Validate(o kube.Object) []Fault { return d.validate(o, nil) }

// Update validates next as the replacement of stored. A value that stays as it is may break the schema, and a
// transition rule, which reads oldSelf, gives an [ImmutableField].
func (d *Definition) Update(stored, next kube.Object) []Fault {
	if d.convertsByWebhook && stored.APIVersion() != next.APIVersion() {
		return d.Validate(next) // only the webhook knows the old object in the new version
	}
	return d.validate(next, stored.Node.With("apiVersion", next.Node.Get("apiVersion")))
}

// validate takes nil as stored for a new object.
func (d *Definition) validate(o kube.Object, stored *yml.Node) []Fault {
	v := &validator{code: InvalidObject}
	v.validateMetadataOnly(&field{Node: o.Node}, dnsSubdomain())
	compiled, err := d.schemaOf(o)
	if err != nil {
		v.add(InvalidCRD, nil, "the schema of its CustomResourceDefinition is invalid: "+err.Error())
	} else if compiled != nil {
		v.validateCustomResource(o.Node, stored, compiled)
	}
	return v.result()
}

// schemaOf returns nil if the object's version has no schema.
func (d *Definition) schemaOf(o kube.Object) (*compiledSchema, error) {
	_, version, _ := strings.Cut(o.APIVersion(), "/")
	if compile, hasSchema := d.versions[version]; hasSchema {
		return compile()
	}
	return nil, nil
}

// compiledSchema is one version of a CRD, in the forms that the API server's libraries take.
type compiledSchema struct {
	structural *schema.Structural
	openAPI    validation.SchemaValidator
	// rules is nil if there are none.
	rules                *cel.Validator
	hasStatusSubresource bool
	// replicasPath is where the scale subresource, if any, finds the wanted count.
	replicasPath string
}

func (s Server) compileSchema(version *yml.Node) (*compiledSchema, error) {
	props, err := decodeSchema(version.Get("schema", "openAPIV3Schema"))
	if err != nil {
		return nil, err
	}
	structural, err := schema.NewStructural(props)
	if err != nil {
		return nil, err
	}
	// The validators assume a structural schema.
	if errs := schema.ValidateStructural(nil, structural); len(errs) > 0 {
		return nil, errs[0]
	}
	openAPI, err := s.schemaValidator(props)
	if err != nil {
		return nil, err
	}
	return &compiledSchema{
		structural:           structural,
		openAPI:              openAPI,
		rules:                cel.NewValidator(structural, true, celconfig.PerCallLimit),
		hasStatusSubresource: version.Get("subresources", "status").Is(yml.Map),
		replicasPath:         version.Get("subresources", "scale", "specReplicasPath").Str(),
	}, nil
}

// validateCustomResource takes the steps of the API server, in its order.
func (v *validator) validateCustomResource(root, stored *yml.Node, compiled *compiledSchema) {
	var object map[string]any
	if err := json.Unmarshal(root.SentJSON(), &object); err != nil {
		v.add(InvalidCustom, nil, "it cannot be sent as JSON: "+err.Error())
		return
	}
	v.prune(root, object, compiled.structural)
	defaulting.Default(object, compiled.structural)
	old := compiled.read(stored)
	if compiled.hasStatusSubresource {
		delete(object, "status")
	}
	nulls := compiled.refusedNulls(root, object)
	defaulting.PruneNonNullableNullsWithoutDefaults(object, compiled.structural)
	if status, found := old["status"]; found && compiled.hasStatusSubresource {
		object["status"] = status
	}
	invalid, transitions := compiled.validate(object, old)
	for _, err := range invalid {
		v.addLibraryError(root, err)
	}
	for _, err := range transitions {
		v.addTransitionError(root, err)
	}
	for _, path := range nulls {
		isReported := slices.ContainsFunc(v.faults, func(f *Fault) bool { return slices.Equal(f.Path, path) })
		if !isReported {
			v.add(InvalidCustom, path, "is null, which its schema does not allow").
				onlyServerSide().
				withHint("leave it out: server-side apply does not drop a null")
		}
	}
}

// prune drops and reports what the schema lacks, and what the metadata of embedded objects cannot hold.
func (v *validator) prune(root *yml.Node, object map[string]any, structural *schema.Structural) {
	options := schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	for _, pruned := range pruning.PruneWithOptions(object, structural, true, options) {
		v.addPrunedField(parseFieldPath(root, pruned), structural)
	}
	// Validation reports the same errors.
	_, unknown := objectmeta.CoerceWithOptions(nil, object, structural, false,
		objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	for _, path := range slices.Sorted(slices.Values(unknown)) {
		v.addUnknownField(parseFieldPath(root, path), nil)
	}
}

// validate returns the errors of transition rules apart. old is nil for a new object.
func (c *compiledSchema) validate(object, old map[string]any) (invalid, transitions k8sfield.ErrorList) {
	invalid = slices.Concat(
		c.validateValues(object, old),
		c.validateReplicas(object),
		objectmeta.Validate(context.Background(), nil, object, c.structural, false),
	)
	if len(listtype.ValidateListSetsAndMaps(nil, c.structural, old)) == 0 {
		invalid = append(invalid, listtype.ValidateListSetsAndMaps(nil, c.structural, object)...)
	}
	if c.rules != nil && !slices.ContainsFunc(invalid, blocksRules) {
		var broken k8sfield.ErrorList
		broken, transitions = c.validateRules(object, old)
		invalid = append(invalid, broken...)
	}
	return sortErrors(invalid), sortErrors(transitions)
}

// sortErrors is needed since the libraries range over maps.
func sortErrors(errs k8sfield.ErrorList) k8sfield.ErrorList {
	slices.SortFunc(errs, func(a, b *k8sfield.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}

func (c *compiledSchema) validateValues(object, old map[string]any) k8sfield.ErrorList {
	if old == nil {
		return validation.ValidateCustomResource(nil, object, c.openAPI)
	}
	ratcheting := validation.WithRatcheting(c.correlate(object, old))
	return validation.ValidateCustomResourceUpdate(nil, object, old, c.openAPI, ratcheting)
}

func (c *compiledSchema) correlate(object, old map[string]any) *common.CorrelatedObject {
	return common.NewCorrelatedObject(object, old, &model.Structural{Structural: c.structural})
}

func (c *compiledSchema) validateReplicas(object map[string]any) k8sfield.ErrorList {
	if c.replicasPath == "" {
		return nil
	}
	path := strings.TrimPrefix(c.replicasPath, ".")
	replicas, _, err := unstructured.NestedInt64(object, strings.Split(path, ".")...)
	if err == nil && 0 <= replicas && replicas <= math.MaxInt32 {
		return nil
	}
	const detail = "the scale subresource needs a whole number from 0 to 2147483647"
	return k8sfield.ErrorList{k8sfield.Invalid(k8sfield.NewPath(path), replicas, detail)}
}

// validateRules tells the errors of transition rules by this: a new object would not have them.
func (c *compiledSchema) validateRules(object, old map[string]any) (broken, transitions k8sfield.ErrorList) {
	ctx := context.Background() // the cost budget bounds the rules
	const budget = celconfig.RuntimeCELCostBudget
	asNew, _ := c.rules.Validate(ctx, nil, c.structural, object, nil, budget)
	if old == nil {
		return asNew, nil
	}
	ratcheting := cel.WithRatcheting(c.correlate(object, old))
	errs, _ := c.rules.Validate(ctx, nil, c.structural, object, old, budget, ratcheting)
	for _, err := range errs {
		if slices.ContainsFunc(asNew, func(other *k8sfield.Error) bool { return other.Error() == err.Error() }) {
			broken = append(broken, err)
		} else {
			transitions = append(transitions, err)
		}
	}
	return broken, transitions
}

// blocksRules reports whether the API server skips the CEL rules after an error.
func blocksRules(err *k8sfield.Error) bool {
	switch err.Type {
	case k8sfield.ErrorTypeNotSupported, k8sfield.ErrorTypeRequired, k8sfield.ErrorTypeTypeInvalid,
		k8sfield.ErrorTypeTooLong, k8sfield.ErrorTypeTooMany:
		return true
	default:
		return false
	}
}

// refusedNulls returns the nulls that fail validation unless they are dropped first.
func (c *compiledSchema) refusedNulls(root *yml.Node, object map[string]any) []yml.Path {
	var nulls []yml.Path
	for _, err := range validation.ValidateCustomResource(nil, object, c.openAPI) {
		if path := parseFieldPath(root, err.Field); root.Lookup(path).Is(yml.Null) {
			nulls = append(nulls, path)
		}
	}
	slices.SortFunc(nulls, func(a, b yml.Path) int { return strings.Compare(a.String(), b.String()) })
	return nulls
}

// addPrunedField reports a field that the schema lacks.
func (v *validator) addPrunedField(path yml.Path, root *schema.Structural) {
	known, tolerated := siblingsOf(path, root)
	if !tolerated {
		v.addUnknownField(path, known)
		return
	}
	fault := v.add(UnknownField, path, "is not in its schema, so the API server drops it")
	fault.Tolerated = true
	fault.withHint("remove it, or declare it in the CustomResourceDefinition").suggest(path[len(path)-1].Key, known)
}

// siblingsOf returns the fields that the schema allows where path ends, and whether server-side apply
// tolerates others: in an object that declares none, and anywhere below preserved unknown fields.
func siblingsOf(path yml.Path, root *schema.Structural) (known []string, tolerated bool) {
	if len(path) <= 1 {
		return slices.Sorted(maps.Keys(root.Properties)), false
	}
	parent := root
	for _, step := range path[:len(path)-1] {
		if parent.XPreserveUnknownFields {
			tolerated = true
		}
		parent = childSchema(parent, step)
		if parent == nil {
			return nil, true
		}
	}
	return slices.Sorted(maps.Keys(parent.Properties)), tolerated || len(parent.Properties) == 0
}

// childSchema returns nil if the parent has none for the step.
func childSchema(parent *schema.Structural, step yml.Step) *schema.Structural {
	if step.Index >= 0 {
		return parent.Items
	}
	if property, found := parent.Properties[step.Key]; found {
		return &property
	}
	if parent.AdditionalProperties != nil {
		return parent.AdditionalProperties.Structural
	}
	return nil
}
