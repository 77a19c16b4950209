package admit

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/json"
	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Definition validates the resources of one CustomResourceDefinition. It is safe for concurrent use.
type Definition struct {
	// versions lacks those without a schema.
	versions map[string]func() (*compiledSchema, error)
}

// NewDefinition is cheap: a schema is compiled when it is first needed.
func NewDefinition(crd kube.Object) *Definition {
	d := &Definition{versions: map[string]func() (*compiledSchema, error){}}
	for _, version := range crd.Node.Get("spec", "versions").List() {
		if version.Get("schema", "openAPIV3Schema").IsEmpty() {
			continue
		}
		compile := func() (*compiledSchema, error) { return compileSchema(version) }
		d.versions[version.Get("name").Str()] = sync.OnceValues(compile)
	}
	return d
}

// Validate validates a custom resource.
func (d *Definition) Validate(o kube.Object) []Fault {
	v := &validator{code: InvalidObject}
	v.validateMetadataOnly(&field{Node: o.Node}, dnsSubdomain())
	_, version, _ := strings.Cut(o.APIVersion(), "/")
	compile, hasSchema := d.versions[version]
	if !hasSchema {
		return v.result()
	}
	compiled, err := compile()
	if err != nil {
		v.add(InvalidCRD, nil, "the schema of its CustomResourceDefinition is invalid: "+err.Error())
		return v.result()
	}
	v.validateCustomResource(o.Node, compiled)
	return v.result()
}

// compiledSchema is one version of a CRD, in the forms that the API server's libraries take.
type compiledSchema struct {
	structural *schema.Structural
	openAPI    validation.SchemaValidator
	// rules is nil if there are none.
	rules                *cel.Validator
	hasStatusSubresource bool
}

func compileSchema(version *yml.Node) (*compiledSchema, error) {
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
	openAPI, _, err := validation.NewSchemaValidator(props)
	if err != nil {
		return nil, err
	}
	return &compiledSchema{
		structural:           structural,
		openAPI:              openAPI,
		rules:                cel.NewValidator(structural, true, celconfig.PerCallLimit),
		hasStatusSubresource: version.Get("subresources", "status").Is(yml.Map),
	}, nil
}

// validateCustomResource takes the steps of the API server, in its order.
func (v *validator) validateCustomResource(root *yml.Node, compiled *compiledSchema) {
	var object map[string]any
	if err := json.Unmarshal(root.SentJSON(), &object); err != nil {
		v.add(InvalidCustom, nil, "it cannot be sent as JSON: "+err.Error())
		return
	}
	options := schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	for _, pruned := range pruning.PruneWithOptions(object, compiled.structural, true, options) {
		v.addPrunedField(parseFieldPath(root, pruned), compiled.structural)
	}
	defaulting.Default(object, compiled.structural)
	if compiled.hasStatusSubresource {
		delete(object, "status")
	}
	nulls := compiled.refusedNulls(root, object)
	defaulting.PruneNonNullableNullsWithoutDefaults(object, compiled.structural)
	for _, err := range compiled.validate(object) {
		v.addLibraryError(root, err)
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

// validate sorts the errors, since the libraries range over maps.
func (c *compiledSchema) validate(object map[string]any) k8sfield.ErrorList {
	ctx := context.Background() // the cost budget bounds the rules
	errs := slices.Concat(
		validation.ValidateCustomResource(nil, object, c.openAPI),
		objectmeta.Validate(ctx, nil, object, c.structural, false),
		listtype.ValidateListSetsAndMaps(nil, c.structural, object),
	)
	if c.rules != nil && !slices.ContainsFunc(errs, blocksRules) {
		broken, _ := c.rules.Validate(ctx, nil, c.structural, object, nil, celconfig.RuntimeCELCostBudget)
		errs = append(errs, broken...)
	}
	slices.SortFunc(errs, func(a, b *k8sfield.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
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
