package argocd

import (
	"bytes"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// leavesDropped looks at the parent, since all of a bundle's Applications have the finalizer or none has.
func leavesDropped(parent string) func(fileset.Set) bool {
	return func(files fileset.Set) bool { return !bytes.Contains(files[parent].Data, []byte(cascadeFinalizer)) }
}

// kept marks an object to stay when it leaves its Application, which still counts as synced then.
func kept(o kube.Object) kube.Object {
	o = withOptions(o, "argocd.argoproj.io/sync-options", "Prune=false", "Delete=false")
	return withOptions(o, "argocd.argoproj.io/compare-options", "IgnoreExtraneous")
}

// withOptions adds to a list of Argo CD's options those that the user has not decided.
func withOptions(o kube.Object, annotation string, options ...string) kube.Object {
	list := strings.FieldsFunc(o.Annotation(annotation), func(r rune) bool { return r == ',' || r == ' ' })
	for _, option := range options {
		if !slices.ContainsFunc(list, func(given string) bool { return optionName(given) == optionName(option) }) {
			list = append(list, option)
		}
	}
	return o.WithAnnotation(annotation, strings.Join(list, ","))
}

func optionName(option string) string {
	name, _, _ := strings.Cut(option, "=")
	return name
}

// withDataKept marks what the scripts would keep of a release's manifests. A chart's objects are out of reach.
func withDataKept(r plan.Release) plan.Release {
	manifests, ok := r.Content.(plan.Manifests)
	if !ok {
		return r
	}
	manifests.Files = slices.Clone(manifests.Files)
	for i, file := range manifests.Files {
		objects := slices.Clone(file.Objects)
		for j, o := range objects {
			if mustStay(o) {
				objects[j] = kept(o)
			}
		}
		manifests.Files[i].Objects = objects
	}
	r.Content = manifests
	return r
}

// mustStay leaves out CRDs, which Argo CD does not track and so never deletes.
func mustStay(o kube.Object) bool {
	if o.IsCRD() || len(o.Hooks()) > 0 {
		return false
	}
	isVolume := o.APIVersion() == "v1" && (o.Kind() == "PersistentVolumeClaim" || o.Kind() == "PersistentVolume")
	isMarked := strings.EqualFold(strings.TrimSpace(o.Annotation(kube.PolicyAnnotation)), "keep")
	return isVolume || isMarked || o.IsNamespace()
}
