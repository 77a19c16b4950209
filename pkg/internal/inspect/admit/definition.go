package admit

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Definition judges the resources of one CustomResourceDefinition. It is safe for concurrent use.
type Definition struct {
	// versions lacks those without a schema.
	versions map[string]func() (*validators, error)
}

type validators struct {
	structural *schema.Structural
	openAPI    validation.SchemaValidator
	rules      *cel.Validator
	dropStatus bool
}

// NewDefinition is cheap: a schema is compiled when it is first needed.
func NewDefinition(crd kube.Object) *Definition {
	d := &Definition{versions: map[string]func() (*validators, error){}}
	for _, version := range crd.Node.Get("spec", "versions").List() {
		if !version.Get("schema", "openAPIV3Schema").IsEmpty() {
			d.versions[version.Get("name").Str()] = sync.OnceValues(func() (*validators, error) { return compile(version) })
		}
	}
	return d
}

func convert(n *yml.Node) (internal apiextensions.JSONSchemaProps, err error) {
	var external apiextensionsv1.JSONSchemaProps
	err = json.Unmarshal(undescribed(n).AppendJSON(nil), &external)
	if err == nil {
		err = apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &internal, nil)
	}
	return internal, err
}

// refusesDefault returns why a schema refuses its own default, CEL rules aside, or "".
func refusesDefault(n *yml.Node) string {
	internal, err := convert(n)
	if err != nil || internal.Default == nil {
		return "" // other rules name what is wrong with the schema
	}
	validator, _, err := validation.NewSchemaValidator(&internal)
	if err != nil {
		return ""
	}
	var reasons []string
	for _, e := range validator.Validate(any(*internal.Default)).Errors {
		reasons = append(reasons, strings.TrimSpace(strings.Replace(e.Error(), " in body", "", 1)))
	}
	slices.Sort(reasons)
	return strings.Join(reasons, "; ")
}

func compile(version *yml.Node) (*validators, error) {
	internal, err := convert(version.Get("schema", "openAPIV3Schema"))
	if err != nil {
		return nil, err
	}
	v := &validators{dropStatus: version.Get("subresources", "status").Is(yml.Map)}
	v.structural, err = schema.NewStructural(&internal)
	if err != nil {
		return nil, err
	}
	// The validators assume a structural schema.
	if errs := schema.ValidateStructural(nil, v.structural); len(errs) > 0 {
		return nil, errs[0]
	}
	v.openAPI, _, err = validation.NewSchemaValidator(&internal)
	if err != nil {
		return nil, err
	}
	v.rules = cel.NewValidator(v.structural, true, celconfig.PerCallLimit)
	return v, nil
}

// undescribed returns a schema without its descriptions, which are most of its bytes.
func undescribed(n *yml.Node) *yml.Node {
	if !n.Is(yml.Map) {
		return n
	}
	fields := make([]yml.Field, 0, len(n.Fields))
	for _, f := range n.Fields {
		switch f.Key {
		case "description":
			continue
		case "items", "additionalProperties":
			f.Value = undescribed(f.Value)
		case "properties":
			properties := slices.Clone(f.Value.Entries())
			for i := range properties {
				properties[i].Value = undescribed(properties[i].Value)
			}
			f.Value = yml.NewMap(f.Pos, properties...)
		}
		fields = append(fields, f)
	}
	return yml.NewMap(n.Pos, fields...)
}

// Judge judges a custom resource.
func (d *Definition) Judge(o kube.Object) []Fault {
	j := &judge{code: InvalidObject}
	j.metadataOnly(&place{Node: o.Node}, subdomain())
	_, version, _ := strings.Cut(o.APIVersion(), "/")
	if compiled := d.versions[version]; compiled != nil {
		if v, err := compiled(); err != nil {
			j.add(InvalidCRD, nil, "the schema of its CustomResourceDefinition is invalid: "+err.Error())
		} else {
			v.judge(j, o.Node)
		}
	}
	return j.result()
}

// judge takes the steps of the API server, in its order.
func (v *validators) judge(j *judge, n *yml.Node) {
	var object map[string]any
	if err := json.Unmarshal(n.AppendJSON(nil), &object); err != nil {
		j.add(InvalidCustom, nil, "it cannot be sent as JSON: "+err.Error())
		return
	}
	for _, unknown := range pruning.PruneWithOptions(object, v.structural, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		path := locate(n, unknown)
		if known, open := v.siblings(path); open {
			f := j.add(UnknownField, path, "is not in its schema, so the API server drops it")
			f.Tolerated = true
			f.Hint = "remove it, or declare it in the CustomResourceDefinition"
			f.suggest(path[len(path)-1].Key, known)
		} else {
			j.unknown(path, known)
		}
	}
	defaulting.Default(object, v.structural)
	if v.dropStatus {
		delete(object, "status")
	}
	nulls := v.refusedNulls(n, object)
	defaulting.PruneNonNullableNullsWithoutDefaults(object, v.structural)
	ctx := context.Background() // the cost budget bounds the rules
	errs := slices.Concat(
		validation.ValidateCustomResource(nil, object, v.openAPI),
		objectmeta.Validate(ctx, nil, object, v.structural, false),
		listtype.ValidateListSetsAndMaps(nil, v.structural, object))
	if v.rules != nil && !slices.ContainsFunc(errs, blocksRules) {
		broken, _ := v.rules.Validate(ctx, nil, v.structural, object, nil, celconfig.RuntimeCELCostBudget)
		errs = append(errs, broken...)
	}
	// The libraries range over maps.
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	for _, e := range errs {
		j.custom(n, e)
	}
	for _, path := range nulls {
		if !slices.ContainsFunc(j.faults, func(f *Fault) bool { return slices.Equal(f.Path, path) }) {
			f := j.add(InvalidCustom, path, "is null, which its schema does not allow")
			f.OnlyHelm = 4
			f.Hint = "leave it out: Helm 3 drops a null, and server-side apply does not"
		}
	}
}

// refusedNulls returns the nulls that fail validation unless they are dropped first.
func (v *validators) refusedNulls(n *yml.Node, object map[string]any) []yml.Path {
	var nulls []yml.Path
	for _, e := range validation.ValidateCustomResource(nil, object, v.openAPI) {
		if path := locate(n, e.Field); n.Lookup(path).Is(yml.Null) {
			nulls = append(nulls, path)
		}
	}
	slices.SortFunc(nulls, func(a, b yml.Path) int { return strings.Compare(a.String(), b.String()) })
	return nulls
}

func blocksRules(e *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
	}, e.Type)
}

func (j *judge) custom(n *yml.Node, e *field.Error) {
	path := locate(n, e.Field)
	_, detail, inBody := strings.Cut(e.Detail, " in body ")
	switch {
	case e.Type == field.ErrorTypeRequired && e.Detail == "":
		detail = "is required"
	case inBody:
	case e.Type == field.ErrorTypeInvalid:
		detail = "is invalid: " + e.Detail
	default:
		detail = "is invalid: " + e.ErrorBody()
	}
	if len(path) == 0 {
		detail = "the resource " + detail
	}
	j.add(InvalidCustom, path, detail)
}

// siblings returns the fields that the schema allows where path ends, and whether server-side apply
// lets others pass: in an object that declares none, and anywhere below preserved unknown fields.
func (v *validators) siblings(path yml.Path) (known []string, open bool) {
	s := v.structural
	for _, step := range path[:max(len(path)-1, 0)] {
		open = open || s.XPreserveUnknownFields
		property, found := s.Properties[step.Key]
		switch {
		case step.Index >= 0:
			s = s.Items
		case found:
			s = &property
		case s.AdditionalProperties != nil:
			s = s.AdditionalProperties.Structural
		default:
			s = nil
		}
		if s == nil {
			return nil, true
		}
	}
	return slices.Sorted(maps.Keys(s.Properties)), len(path) > 1 && (open || len(s.Properties) == 0)
}

// locate reads a path as the libraries print it. They don't escape dots in keys, so the tree decides.
func locate(n *yml.Node, text string) yml.Path {
	var path yml.Path
	for text != "" && text != "<nil>" {
		var step yml.Step
		if inner, rest, closed := strings.Cut(text[1:], "]"); text[0] == '[' && closed {
			step = yml.Key(inner)
			text = rest
			if i, err := strconv.Atoi(inner); err == nil && i >= 0 && !n.Is(yml.Map) {
				step = yml.Index(i)
			}
		} else {
			end := strings.IndexAny(text[1:]+".", ".[") + 1
			for _, f := range n.Entries() {
				if rest, found := strings.CutPrefix(text, f.Key); found && len(f.Key) > end && (rest == "" || rest[0] == '.' || rest[0] == '[') {
					end = len(f.Key)
				}
			}
			step = yml.Key(text[:end])
			text = text[end:]
		}
		path = append(path, step)
		n = n.Lookup(yml.Path{step})
		text = strings.TrimPrefix(text, ".")
	}
	return path
}
