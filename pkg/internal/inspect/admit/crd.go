package admit

import (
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
	if conversion := spec.child("conversion"); conversion.Get("strategy").Str() == "Webhook" {
		v.require(conversion.child("webhook", "conversionReviewVersions"))
		v.validateWebhookClient(conversion.child("webhook", "clientConfig"))
	}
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
	for _, shortName := range names.child("shortNames").children() {
		v.hasFormat(shortName, dns1035Label())
	}
	v.require(names.child("kind"))
	v.requireOneOf(root.child("spec", "scope"), "Namespaced", "Cluster")
	name := root.child("metadata", "name")
	want := names.Get("plural").Str() + "." + group.Str()
	if name.Str() != want {
		v.fail(name, "must be the plural and the group: %q", want)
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
			v.require(column.child("name"))
			v.require(column.child("jsonPath"))
			v.requireOneOf(column.child("type"), "string", "integer", "number", "boolean", "date")
		}
		if version.Get("storage").IsTrue() {
			storageVersions++
		}
		if schema := version.child("schema", "openAPIV3Schema"); v.require(schema) {
			schemas.validateRoot(schema)
		}
	}
	if storageVersions != 1 {
		v.fail(versions, "must have exactly one storage version, not %d", storageVersions)
	}
}
