package sveltos

import (
	"fmt"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// secretType is the only type of Secret that Sveltos reads.
const secretType = "addons.projectsveltos.io/cluster-profile"

const secretInstructions = "\nSveltos reads these Secrets **on the management cluster**, " +
	"and gives their values to every cluster that matches.\n" +
	"It merges all the keys of a Secret, so give each only the key shown. " +
	"Create them first, and their namespaces if need be:\n\n```sh\n%s```\n"

// secretReferences returns a release's valuesFrom as Sveltos's. A Secret keeps its name and namespace,
// but lies on the management cluster.
func (w *writer) secretReferences(r plan.Release) []reference {
	var refs []reference
	for _, source := range r.ValuesFrom() {
		if w.takesSource(r, source) {
			refs = append(refs, reference{Kind: "Secret", Namespace: r.Namespace, Name: source.Name})
		}
	}
	return refs
}

// takesSource says where a source's Secret must lie, or why Sveltos cannot read it.
func (w *writer) takesSource(r plan.Release, source plan.ValueSource) bool {
	const useExisting = "use a chart value that names an existing Secret"
	id := kube.ID{Kind: "Secret", Namespace: r.Namespace, Name: source.Name}
	first, isRepeated := w.secrets[id]
	switch {
	case source.Path != nil:
		w.d.Errorf(source.Pos, "Sveltos reads only whole values files from a Secret, and cannot set %s", source.Path).
			WithHint("put a values file into the Secret and leave out the path, or " + useExisting)
		return false
	case source.MadeBy != "":
		const message = "Sveltos reads Secret %s on the management cluster, but %s makes it on the managed one"
		w.d.Errorf(source.Pos, message, source.Name, source.MadeBy).
			WithHint("create it on the management cluster instead, or " + useExisting)
		return false
	case isRepeated && first.Key != source.Key:
		const message = "Sveltos merges all the keys of Secret %s, and cannot tell %s from %s"
		w.d.Errorf(source.Pos, message, source.Name, source.Key, first.Key).
			WithNote(first.Pos, "the other key is read here").
			WithHint("give each values file a Secret of its own")
		return false
	case !isRepeated:
		w.secrets[id] = source
		w.secretCommands = append(w.secretCommands, createSecretCommand(id, source.Key))
	}
	const remark = "Sveltos reads Secret %s in the namespace %s of the management cluster"
	w.d.Infof(source.Pos, remark, id.Name, id.Namespace).
		WithHint("give it the type %s, and no key but %s", secretType, source.Key)
	return true
}

// createSecretCommand needs no quotes, since none of its names can hold what a shell would act on.
func createSecretCommand(id kube.ID, key string) string {
	const command = "kubectl create secret generic %s --namespace %s \\\n  --type %s --from-file=%s=FILE\n"
	return fmt.Sprintf(command, id.Name, id.Namespace, secretType, key)
}

func (w *writer) secretInstructions() string {
	if w.secretCommands == nil {
		return ""
	}
	return fmt.Sprintf(secretInstructions, strings.Join(w.secretCommands, ""))
}
