package update

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// The kinds that have rules of their own, as kindOf gives them.
const (
	claim   = "/PersistentVolumeClaim"
	job     = "batch/Job"
	pod     = "/Pod"
	secret  = "/Secret"
	service = "/Service"
	volume  = "/PersistentVolume"
)

// What the cluster picks, a manifest cannot know. These stand in for it.
const (
	someUID        = "00000000-0000-4000-8000-000000000000"
	someIPv4       = "192.0.2.1"
	someIPv6       = "2001:db8::1"
	someNode       = "some-node"
	someTime       = "2000-01-01T00:00:00Z"
	someNodePort   = 65534 // and downwards, outside any range that a manifest picks from
	someHealthPort = 65535
)

func kindOf(o kube.Object) string { return o.ID().Group + "/" + o.Kind() }

func isBuiltin(o kube.Object) bool { return kube.IsBuiltinGroup(o.ID().Group) }

// stored returns the object that the change meets.
func (c Change) stored() kube.Object {
	if c.Live.Node != nil {
		return c.withDefaults(kube.Object{Node: c.Live.Node.Delete(yml.Keys("metadata", "managedFields"))})
	}
	return c.created(c.Old)
}

// created returns what becomes of a manifest once the server has stored it and the controllers have acted.
func (c Change) created(manifest kube.Object) kube.Object {
	n := c.withDefaults(manifest).Node
	switch kindOf(manifest) {
	case service:
		n = allocatedService(n)
	case job:
		n = startedJob(n)
	case claim:
		n = boundClaim(n, c.StorageClass)
	case pod:
		n = scheduledPod(n)
	default:
		return kube.Object{Node: n}
	}
	return c.withDefaults(kube.Object{Node: n})
}

// admitted returns a merged object as it reaches validation.
func (c Change) admitted(stored, merged kube.Object) kube.Object {
	if c.Definition != nil {
		return c.Definition.Default(merged) // whose Update knows if the status is a subresource
	}
	n := merged.Node.With("status", stored.Node.Get("status"))
	if kindOf(merged) == pod {
		n = readmittedPod(stored.Node, n)
	}
	return c.Server.Default(kube.Object{Node: n})
}

// mayWipeAllocation reports whether sending a manifest again can undo what the cluster has filled in, as
// volumeName: "" does.
func mayWipeAllocation(o kube.Object) bool {
	if kind := kindOf(o); kind != claim && kind != job && kind != pod {
		return false
	}
	found := false
	o.Node.Get("spec").Walk(func(_ yml.Path, n *yml.Node) bool {
		found = found || (n.IsEmpty() && !n.Is(yml.Map))
		return !found
	})
	return found
}

// withoutControllersFields leaves out the blanks that a controller fills, and so takes from the client.
func withoutControllersFields(manifest *yml.Node) *yml.Node {
	path := yml.Keys("spec", "volumeName")
	if kindOf(kube.Object{Node: manifest}) == claim && manifest.Lookup(path).IsEmpty() {
		return manifest.Delete(path)
	}
	return manifest
}

// fill sets a field that is absent or empty.
func fill(n *yml.Node, value any, keys ...string) *yml.Node {
	if !n.Get(keys...).IsEmpty() {
		return n
	}
	return n.Put(yml.Keys(keys...), yml.From(value))
}

// appended returns a list, which may be absent, with one more item.
func appended(list *yml.Node, item any) *yml.Node {
	return yml.NewList(diag.Pos{}, append(slices.Clone(list.List()), yml.From(item))...)
}

func allocatedService(n *yml.Node) *yml.Node {
	spec := n.Get("spec")
	kind := spec.Get("type").Str()
	if kind == "ExternalName" {
		return n
	}
	spec = withAddresses(spec)
	if kind == "LoadBalancer" && spec.Get("externalTrafficPolicy").Str() == "Local" {
		spec = fill(spec, someHealthPort, "healthCheckNodePort")
	}
	if kind == "NodePort" || (kind == "LoadBalancer" && !spec.Get("allocateLoadBalancerNodePorts").IsFalse()) {
		for i, port := range spec.Get("ports").List() {
			spec = spec.Put(yml.Path{yml.Key("ports"), yml.Index(i)}, fill(port, someNodePort-i, "nodePort"))
		}
	}
	return n.With("spec", spec)
}

// withAddresses takes the cluster to have IPv4 alone, unless the Service says otherwise.
func withAddresses(spec *yml.Node) *yml.Node {
	addresses := []string{spec.Get("clusterIP").Str()}
	for i, address := range spec.Get("clusterIPs").List() {
		addresses = append(addresses[:i], address.Str())
	}
	isHeadless := addresses[0] == "None"
	if isHeadless && spec.Get("selector").IsEmpty() {
		spec = fill(spec, "RequireDualStack", "ipFamilyPolicy")
	}
	spec = fill(spec, "SingleStack", "ipFamilyPolicy")
	families := familiesOf(spec, addresses)
	addresses = slices.DeleteFunc(addresses, func(address string) bool { return address == "" })
	for !isHeadless && len(addresses) < len(families) {
		addresses = append(addresses, map[string]string{"IPv4": someIPv4, "IPv6": someIPv6}[families[len(addresses)]])
	}
	spec = spec.With("ipFamilies", yml.From(families)).With("clusterIPs", yml.From(addresses))
	return fill(spec, addresses[0], "clusterIP")
}

func familiesOf(spec *yml.Node, addresses []string) []string {
	var families []string
	for _, family := range spec.Get("ipFamilies").List() {
		families = append(families, family.Str())
	}
	for _, address := range addresses[min(len(families), len(addresses)):] {
		family := "IPv4"
		if strings.Contains(address, ":") {
			family = "IPv6"
		}
		families = append(families, family)
	}
	if len(families) == 1 && spec.Get("ipFamilyPolicy").Str() == "RequireDualStack" {
		families = append(families, map[string]string{"IPv4": "IPv6", "IPv6": "IPv4"}[families[0]])
	}
	return families
}

func startedJob(n *yml.Node) *yml.Node {
	n = fill(n, someUID, "metadata", "uid")
	if !n.Get("spec", "suspend").IsTrue() {
		n = fill(n, someTime, "status", "startTime")
	}
	if n.Get("spec", "manualSelector").IsTrue() {
		return n
	}
	const prefix = "batch.kubernetes.io/"
	uid := n.Get("metadata", "uid").Str()
	for label, value := range map[string]string{"controller-uid": uid, "job-name": n.Get("metadata", "name").Str()} {
		n = fill(n, value, "spec", "template", "metadata", "labels", label)
		n = fill(n, value, "spec", "template", "metadata", "labels", prefix+label)
	}
	return fill(n, uid, "spec", "selector", "matchLabels", prefix+"controller-uid")
}

// expiresSoon reports whether a Job deletes itself so soon after its end that an upgrade will hardly find it.
func expiresSoon(o kube.Object) bool {
	const tenMinutes = 600
	ttl := o.Node.Get("spec", "ttlSecondsAfterFinished")
	return kindOf(o) == job && ttl.Is(yml.Number) && ttl.Float() <= tenMinutes
}
