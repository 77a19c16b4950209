package flux

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Flux reads a HelmRelease's Secrets from the HelmRelease's own namespace, and a recipe means the release's.
// So the HelmRelease of a release that reads a Secret lies in the release's namespace, away from the others.

const (
	// suspendedFile holds the usual place of such a HelmRelease.
	suspendedFile = "suspended.yaml"
	// impliedFile holds the undeclared Namespaces that must exist before Helm would create them.
	impliedFile = "implied-namespaces.yaml"
)

const suspendedComment = `# Flux uninstalls a release when it prunes its HelmRelease, unless that is suspended.
# This one keeps the place that the HelmRelease had before it read a Secret, so that the release
# survives the move.
`

// namespaceOf returns the namespace of a release's HelmRelease, and of the values that this refers to.
func (w *writer) namespaceOf(r plan.Release) string {
	if r.ReadsSecret() {
		return r.Namespace
	}
	return w.namespace
}

func (w *writer) isMoved(r plan.Release) bool { return w.namespaceOf(r) != w.namespace }

// seenFrom returns a reference to an object in a namespace, as the HelmRelease of r must write it.
func (w *writer) seenFrom(r plan.Release, namespace string, ref reference) reference {
	if namespace != w.namespaceOf(r) {
		ref.Namespace = namespace
	}
	return ref
}

// addSuspended keeps a moved HelmRelease's name in Flux's namespace. It keeps its references to values,
// which it does not find there, so that resuming it by mistake does not upgrade the release without them.
func (w *writer) addSuspended(r plan.Release, release helmRelease) {
	release.Metadata.Namespace = w.namespace
	release.Spec.Suspend = true
	release.Spec.DependsOn = nil
	release.Spec.PostRenderers = nil
	w.addResource(r.Folder+"/"+suspendedFile, append([]byte(suspendedComment), yml.Marshal(release)...))
}

// pinNamespace has Kustomize put a ConfigMap beside its HelmRelease. A rebuild keeps an edited file
// whole, with the namespace that it had before the move.
func (w *writer) pinNamespace(r plan.Release, configMap string) {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value string `json:"value"`
	}
	move := []operation{{Op: "replace", Path: "/metadata/namespace", Value: w.namespaceOf(r)}}
	w.kustomization.Patches = append(w.kustomization.Patches, plan.Patch{
		Target: &plan.PatchTarget{Kind: "ConfigMap", Name: exactly(configMap)},
		Text:   string(yml.Marshal(move)),
	})
}

// addImpliedNamespaces is for the objects that the Kustomization itself applies to the releases' namespaces.
func (w *writer) addImpliedNamespaces() {
	needed := map[string]bool{}
	for _, r := range w.Plan.Releases {
		needed[w.namespaceOf(r)] = true
		for _, file := range r.EncryptedManifests() {
			for _, secret := range file.Secrets() {
				needed[cmp.Or(secret.Namespace(), r.Namespace)] = true
			}
		}
	}
	delete(needed, w.namespace)
	for _, name := range kube.BuiltinNamespaces() {
		delete(needed, name)
	}
	for _, declared := range layout.MergedNamespaces(w.Plan) {
		delete(needed, declared.Name())
	}
	var namespaces []kube.Object
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		namespaces = append(namespaces, kube.New("v1", "Namespace", name, diag.Pos{}).
			WithAnnotation(pruneAnnotation, "disabled").
			WithAnnotation("kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent"))
	}
	if namespaces != nil {
		w.addResource(impliedFile, kube.Encode(namespaces))
	}
}

// compare warns of a HelmRelease that moves back to Flux's namespace. The new bundle cannot make that
// safe, since nothing in the recipe says any longer where it was.
func compare(p plan.Plan, previous deployer.Previous, d *diag.List) {
	const message = "%s no longer reads a Secret, so its HelmRelease leaves the namespace %s, " +
		"and Flux would uninstall the release on pruning the old one"
	for _, r := range p.Releases {
		old, known := previous.Plan.Release(r.Name)
		_, wasMoved := previous.Files.Files[old.Folder+"/"+suspendedFile]
		if !known || !wasMoved || r.ReadsSecret() || old.Namespace != r.Namespace {
			continue
		}
		warning := d.Warnf(r.At(), message, r.Name, r.Namespace).
			WithNote(old.At(), "the bundle before").
			WithHint("before you push this bundle, run `flux suspend helmrelease %s --namespace %s`; "+
				"the new HelmRelease then takes the release over", r.Name, r.Namespace)
		if src := previous.Files.Source(old.Folder+"/"+layout.EditableConfigMapFile, &diag.List{}); src != nil {
			warning.WithNote(diag.At(src.Name), "if you have edited this file, set its namespace to Flux's as well")
		}
	}
}
