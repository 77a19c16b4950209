package update

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

const newClaimHint = "keep the old value, or make a claim with a new name and copy the data before the old one goes"

// immutableHint keeps the hints that know more than the kind.
func (c Change) immutableHint(f admit.Fault) string {
	if c.New.IsCRD() || strings.HasSuffix(f.Hint, newClaimHint) {
		return f.Hint
	}
	old := c.Old.Node.Lookup(f.Path)
	next := c.New.Node.Lookup(f.Path)
	if old != nil && old.IsEmpty() && next.IsEmpty() && mayWipeAllocation(c.Old) {
		return "the old manifest has it blank, so the upgrade wipes what the cluster has filled in; " +
			"set it to the value in: " + kubectl("get", c.New, "-o", "yaml")
	}
	return c.wayThrough(f.Path)
}

// wayThrough says how to get a change to a field that cannot be made in place, and what that costs.
func (c Change) wayThrough(path yml.Path) string {
	o := c.New
	remove := kubectl("delete", o)
	switch kindOf(o) {
	case "apps/StatefulSet":
		return statefulSetHint(o, path)
	case "apps/Deployment", "apps/DaemonSet", "apps/ReplicaSet":
		return "keep the old value, or give the " + o.Kind() + " a new name; " +
			"or, which stops its Pods, first run: " + remove
	case job:
		return "give the Job a new name with each change, or make it a Helm hook; " +
			"or, so that it runs again, first run: " + remove
	case service:
		return "keep what the Service has, or give it a new name; " +
			"or, which gives up its addresses, first run: " + remove
	case claim:
		return newClaimHint
	case volume:
		return "keep the old value, or make a volume and a claim with new names; " +
			"deleting this one deletes its data, unless its reclaim policy is Retain"
	case secret:
		return "give the Secret a new name; or, which loses any key that is not in the manifest, first run: " + remove
	case "storage.k8s.io/StorageClass":
		return "give the class a new name; or first run this, which leaves existing volumes as they are: " + remove
	case "rbac.authorization.k8s.io/RoleBinding", "rbac.authorization.k8s.io/ClusterRoleBinding":
		return "give the binding a new name; or, which takes its rights away until the upgrade, first run: " + remove
	}
	if !isBuiltin(o) {
		return "keep the old value, or give the " + o.Kind() + " a new name; " +
			"or, if all that its operator made for it may go, first run: " + remove
	}
	return "give the " + o.Kind() + " a new name, or first run: " + remove
}

func statefulSetHint(o kube.Object, path yml.Path) string {
	hint := "keep the old value, or first run this, which leaves the Pods and their volumes: " +
		kubectl("delete", o, "--cascade=orphan")
	switch {
	case path.HasPrefix(yml.Keys("spec", "selector")):
		return hint + " (then delete the Pods that the new selector does not match)"
	case path.HasPrefix(yml.Keys("spec", "volumeClaimTemplates")):
		return hint + " (existing claims stay as they are, so change each one too)"
	}
	return hint
}

// kubectl returns a command on an object, ready to paste.
func kubectl(verb string, o kube.Object, arguments ...string) string {
	resource := strings.ToLower(o.Kind())
	if !isBuiltin(o) {
		resource += "." + o.ID().Group
	}
	words := []string{"kubectl", verb, resource, o.Name()}
	if o.Namespace() != "" {
		words = append(words, "-n", o.Namespace())
	}
	words = append(words, arguments...)
	for i, word := range words {
		if strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.:=_-") != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// replaceCommand returns the command that sets one part of an object, whole.
func replaceCommand(o kube.Object, path yml.Path, value *yml.Node) string {
	var pointer strings.Builder
	for _, step := range path {
		token := strings.NewReplacer("~", "~0", "/", "~1").Replace(step.Key)
		if step.Index >= 0 {
			token = strconv.Itoa(step.Index)
		}
		pointer.WriteString("/" + token)
	}
	const format = `[{"op":"replace","path":%s,"value":%s}]`
	patch := fmt.Sprintf(format, yml.From(pointer.String()).SentJSON(), value.SentJSON())
	return kubectl("patch", o, "--type=json", "-p", patch)
}
