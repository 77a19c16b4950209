package admit

import (
	"strings"

	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// addHint explains the errors whose cause is a default, or a habit of YAML, that the message does not show.
func addHint(fault *Fault, o kube.Object, err *k8sfield.Error) {
	value := o.Node.Lookup(fault.Path)
	for _, known := range []struct{ field, detail, hint string }{
		{"ode", "(octal)", "a mode without a leading 0 is decimal: write 0644 or 420"},
		{".labels", "does not match", "make the selector and spec.template.metadata.labels agree"},
		{".restartPolicy", `"OnFailure", "Never"`, "a Job needs Never or OnFailure, and the default is Always"},
		{".schedule", "TZ", "use spec.timeZone"},
		{".schedule", "", `give minute, hour, day, month and weekday, as in "0 3 * * 1"`},
		{".timeZone", "", "name a time zone, such as Europe/Berlin"},
		{".selector", "auto-generated", "remove it, or set manualSelector: true"},
		{".ingressClassName", "RFC 1123", "name an IngressClass, or leave it out for the default class"},
		{".requests", " limit of 0", "leave the limit out: a null counts as 0"},
		{"]", "standard resource", "an extended resource has a domain, as in nvidia.com/gpu"},
		{"]", "must specify a peer", "a selector of everything is written {}"},
	} {
		if strings.HasSuffix(err.Field, known.field) && strings.Contains(err.Detail, known.detail) {
			fault.Hint = known.hint
			break
		}
	}
	switch {
	case err.Type == k8sfield.ErrorTypeNotSupported && value.Str() != "":
		fault.suggest(value.Str(), choicesOf(err))
	case err.Type == k8sfield.ErrorTypeRequired && o.Kind() == "Secret" && o.Node.Get("type") != nil:
		fault.Message += " in a Secret of type " + o.Node.Get("type").Str()
	case err.Type == k8sfield.ErrorTypeNotFound && strings.Contains(err.Field, ".volume"):
		fault.Hint = "add a volume of that name to the Pod"
		fault.suggest(value.Str(), volumeNames(o))
	}
}

func volumeNames(o kube.Object) []string {
	var names []string
	for _, volume := range o.Node.Lookup(append(PodSpec(o), yml.Key("volumes"))).List() {
		names = append(names, volume.Get("name").Str())
	}
	for _, claim := range o.Node.Get("spec", "volumeClaimTemplates").List() {
		names = append(names, claim.Get("metadata", "name").Str())
	}
	return names
}
