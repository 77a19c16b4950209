package admit

import (
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// validateCRD takes a CustomResourceDefinition.
//
// The rules are our own, since apiextensions/validation needs every schema decoded: on the 51 CRDs of
// 13 public charts it takes four times the CPU (0.8 s against 0.2 s). It also links in gRPC and
// OpenTelemetry, which add 1.3 ms to the start of every command, and its messages are not the released ones.
func (v *validator) validateCRD(root *field) {
	v.code = InvalidCRD
	spec := root.child("spec")
	v.validateCRDNames(root)
	if preserve := spec.child("preserveUnknownFields"); preserve.IsTrue() {
		v.fail(preserve, "cannot be true").withHint("set x-kubernetes-preserve-unknown-fields in the schema")
	}
	v.validateAPIApproval(root)
	v.validateConversion(spec.child("conversion"))
	v.validateCRDVersions(spec.child("versions"))
}

func (v *validator) validateCRDNames(root *field) {
	group := root.child("spec", "group")
	names := root.child("spec", "names")
	v.requireFormat(group, dnsSubdomain())
	if !group.IsEmpty() && !strings.Contains(group.Str(), ".") {
		v.fail(group, "must be a domain with at least one dot")
	}
	v.requireFormat(names.child("plural"), dns1035Label())
	v.hasFormat(names.child("singular"), dns1035Label())
	for _, alias := range slices.Concat(names.child("shortNames").children(), names.child("categories").children()) {
		v.requireFormat(alias, dns1035Label())
	}
	v.validateCRDKinds(names.child("kind"), names.child("listKind"))
	v.requireOneOf(root.child("spec", "scope"), "Namespaced", "Cluster")
	name := root.child("metadata", "name")
	want := names.Get("plural").Str() + "." + group.Str()
	if name.Str() != want {
		v.fail(name, "must be the plural and the group: %q", want)
	}
}

func (v *validator) validateCRDKinds(kind, listKind *field) {
	if !v.require(kind) {
		return
	}
	for _, f := range []*field{kind, listKind} {
		if !f.IsEmpty() && !dns1035Label().accepts(strings.ToLower(f.Str())) {
			v.fail(f, "is %q, and must be, but for capitals, %s", f.Str(), dns1035Label().description)
		}
	}
	if kind.Str() == listKind.Str() {
		v.fail(listKind, "must differ from the kind")
	}
}

// validateAPIApproval takes the annotation that a CRD needs in a group of the Kubernetes project.
func (v *validator) validateAPIApproval(root *field) {
	group := root.Get("spec", "group").Str()
	if !apihelpers.IsProtectedCommunityGroup(group) {
		return
	}
	approval := root.child("metadata", "annotations", apiextensionsv1.KubeAPIApprovedAnnotation)
	state, _ := apihelpers.GetAPIApprovalState(map[string]string{approval.key(): approval.Str()})
	if state != apihelpers.APIApproved && state != apihelpers.APIApprovalBypassed {
		v.fail(approval, `must be a URL, or start with "unapproved", in the protected group %s`, group)
	}
}

func (v *validator) validateCRDVersions(versions *field) {
	v.unique(versions.children(), "name")
	schemas := newSchemaValidator(v)
	storageVersions := 0
	for _, version := range versions.children() {
		v.requireFormat(version.child("name"), dns1035Label())
		for _, column := range version.child("additionalPrinterColumns").children() {
			v.validateColumn(column)
		}
		v.validateDeprecation(version)
		v.validateScale(version.child("subresources", "scale"))
		v.validateSelectableFields(version)
		if version.Get("storage").IsTrue() {
			storageVersions++
		}
		if schema := version.child("schema", "openAPIV3Schema"); v.require(schema) {
			schemas.validateRoot(schema, version.child("subresources", "status").isSet())
		}
	}
	if storageVersions != 1 {
		v.fail(versions, "must have exactly one storage version, not %d", storageVersions)
	}
}
