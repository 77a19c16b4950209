package kube

import (
	"cmp"
	"slices"
	"strings"
)

// installOrder is the order in which Helm creates kinds. All others follow.
const installOrder = `
	PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget
	ServiceAccount Secret ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition
	ClusterRole ClusterRoleBinding Role RoleBinding Service DaemonSet Pod ReplicationController ReplicaSet
	Deployment HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService
	MutatingWebhookConfiguration ValidatingWebhookConfiguration`

// SortForInstall puts objects in Helm's order, keeping the order of those of one kind.
func SortForInstall(objects []Object) {
	kinds := strings.Fields(installOrder)
	slices.SortStableFunc(objects, func(a, b Object) int {
		return cmp.Compare(installRank(kinds, a), installRank(kinds, b))
	})
}

func installRank(kinds []string, o Object) int {
	if rank := slices.Index(kinds, o.Kind()); rank >= 0 {
		return rank
	}
	return len(kinds)
}
