package update

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// scheduledPod adds what the admission plugins and the scheduler give a new Pod.
func scheduledPod(n *yml.Node) *yml.Node {
	spec := withDefaultTolerations(n.Get("spec"))
	spec = fill(spec, "default", "serviceAccountName")
	spec = fill(spec, 0, "priority")
	spec = fill(spec, corev1.PreemptLowerPriority, "preemptionPolicy")
	if spec.Get("schedulingGates").IsEmpty() {
		spec = fill(spec, someNode, "nodeName")
	}
	if !spec.Get("automountServiceAccountToken").IsFalse() {
		spec = withToken(spec)
	}
	return n.With("spec", spec)
}

// readmittedPod puts back what the admission plugins do not let an update take away.
func readmittedPod(stored, n *yml.Node) *yml.Node {
	spec := withDefaultTolerations(n.Get("spec"))
	for _, key := range []string{"priority", "preemptionPolicy"} {
		if spec.Get(key).IsEmpty() {
			spec = spec.With(key, stored.Get("spec", key))
		}
	}
	return n.With("spec", spec)
}

func withDefaultTolerations(spec *yml.Node) *yml.Node {
	const fiveMinutes = 300
	for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		covers := func(toleration *yml.Node) bool {
			key := toleration.Get("key").Str()
			effect := toleration.Get("effect").Str()
			return (key == "" || key == taint) && (effect == "" || effect == string(corev1.TaintEffectNoExecute))
		}
		if slices.ContainsFunc(spec.Get("tolerations").List(), covers) {
			continue
		}
		spec = spec.With("tolerations", appended(spec.Get("tolerations"), corev1.Toleration{
			Key:               taint,
			Operator:          corev1.TolerationOpExists,
			Effect:            corev1.TaintEffectNoExecute,
			TolerationSeconds: new(int64(fiveMinutes)),
		}))
	}
	return spec
}

// withToken mounts the service account's token in each container that has nothing in its place.
func withToken(spec *yml.Node) *yml.Node {
	mount := corev1.VolumeMount{
		Name: "kube-api-access", MountPath: "/var/run/secrets/kubernetes.io/serviceaccount", ReadOnly: true,
	}
	isInPlace := func(other *yml.Node) bool { return other.Get("mountPath").Str() == mount.MountPath }
	mounted := spec
	for _, list := range []string{"initContainers", "containers"} {
		for i, container := range spec.Get(list).List() {
			if mounts := container.Get("volumeMounts"); !slices.ContainsFunc(mounts.List(), isInPlace) {
				path := yml.Path{yml.Key(list), yml.Index(i), yml.Key("volumeMounts")}
				mounted = mounted.Put(path, appended(mounts, mount))
			}
		}
	}
	if mounted == spec {
		return spec
	}
	token := yml.NewMap(spec.Pos).With("name", yml.From(mount.Name)).With("projected", yml.NewMap(spec.Pos))
	return mounted.With("volumes", appended(spec.Get("volumes"), token))
}
