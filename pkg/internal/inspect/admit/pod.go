package admit

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// pod judges a Pod spec. claims are the volumes that a StatefulSet adds.
func (j *judge) pod(spec *place, claims []string) {
	j.require(spec.in("containers"))
	volumes := append(j.distinct(spec.in("volumes").each(), "name"), claims...)
	for _, volume := range spec.in("volumes").each() {
		j.volume(volume)
	}
	devices := j.distinct(spec.in("resourceClaims").each(), "name")
	containers := slices.Concat(spec.in("containers").each(), spec.in("initContainers").each())
	j.distinct(containers, "name")
	for _, c := range containers {
		j.container(c)
		j.mounts(c, volumes)
		j.ports(c, spec.Get("hostNetwork").IsTrue())
		j.env(c)
		j.resources(c.in("resources"))
		j.probes(c)
		j.lifecycle(c)
		j.securityContext(c.in("securityContext"))
		for _, claim := range c.in("resources", "claims").each() {
			if name := claim.in("name"); j.require(name) && !slices.Contains(devices, name.Str()) {
				j.fail(name, "is %q, and the Pod has no such entry in resourceClaims", name.Str()).suggest(name.Str(), devices)
			}
		}
	}
	j.securityContext(spec.in("securityContext"))
	if spec.Get("dnsPolicy").Str() == "None" {
		j.require(spec.in("dnsConfig", "nameservers"))
	}
	for _, alias := range spec.in("hostAliases").each() {
		j.requireName(alias.in("ip"), address())
	}
	j.name(spec.in("hostname"), dnsLabel())
	j.name(spec.in("subdomain"), dnsLabel())
	j.oneOf(spec.in("dnsPolicy"), "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")
	j.name(spec.in("serviceAccountName"), subdomain())
	j.name(spec.in("priorityClassName"), subdomain())
	j.scheduling(spec)
}

func (j *judge) container(c *place) {
	j.requireName(c.in("name"), dnsLabel())
	if image := c.in("image"); j.require(image) && image.Str() != strings.TrimSpace(image.Str()) {
		j.fail(image, "has white space at its edge")
	}
	j.oneOf(c.in("imagePullPolicy"), "Always", "IfNotPresent", "Never")
	j.oneOf(c.in("terminationMessagePolicy"), "File", "FallbackToLogsOnError")
	security := c.in("securityContext")
	if escalation := security.in("allowPrivilegeEscalation"); escalation.IsFalse() {
		if security.Get("privileged").IsTrue() {
			j.fail(escalation, "cannot be false in a privileged container")
		} else if slices.Contains(texts(security.Get("capabilities", "add")), "CAP_SYS_ADMIN") {
			j.fail(escalation, "cannot be false with CAP_SYS_ADMIN")
		}
	}
}

// securityContext judges what those of a Pod and of a container have in common.
func (j *judge) securityContext(security *place) {
	for _, key := range []string{"runAsUser", "runAsGroup", "fsGroup"} {
		j.between(security.in(key), 0, maxInt32)
	}
	j.oneOf(security.in("fsGroupChangePolicy"), "Always", "OnRootMismatch")
	for _, profile := range []*place{security.in("seccompProfile"), security.in("appArmorProfile")} {
		if profile.isSet() {
			j.requireOneOf(profile.in("type"), "RuntimeDefault", "Localhost", "Unconfined")
		}
	}
}

func (j *judge) ports(c *place, hostNetwork bool) {
	ports := c.in("ports").each()
	j.distinct(ports, "name")
	for _, port := range ports {
		inner := port.in("containerPort")
		host := port.in("hostPort")
		j.name(port.in("name"), portName())
		j.port(inner)
		j.optionalPort(host)
		j.oneOf(port.in("protocol"), "TCP", "UDP", "SCTP")
		if hostNetwork && host.number() != 0 && host.number() != inner.number() {
			j.fail(host, "must equal containerPort with hostNetwork")
		}
	}
}

func (j *judge) env(c *place) {
	printable := func(s string) bool {
		return !strings.ContainsFunc(s, func(r rune) bool { return r == '=' || r < ' ' || r > '~' })
	}
	for _, variable := range c.in("env").each() {
		j.requireName(variable.in("name"), nameRule{printable, "printable ASCII without ="})
		from := variable.in("valueFrom")
		if !from.isSet() {
			continue
		}
		if !variable.Get("value").IsEmpty() {
			j.fail(from, "cannot be set together with value")
		}
		j.exactlyOne(from, "fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef")
		if ref := from.in("fieldRef"); ref.isSet() {
			j.podField(ref.in("fieldPath"))
		}
		for _, ref := range []*place{from.in("configMapKeyRef"), from.in("secretKeyRef")} {
			if ref.isSet() {
				j.requireName(ref.in("name"), subdomain())
				j.require(ref.in("key"))
			}
		}
	}
	for _, from := range c.in("envFrom").each() {
		j.exactlyOne(from, "configMapRef", "secretRef")
		for _, ref := range []*place{from.in("configMapRef"), from.in("secretRef")} {
			if ref.isSet() {
				j.require(ref.in("name"))
			}
		}
	}
}

// podField judges the path of a field that a variable is set from.
func (j *judge) podField(p *place) {
	isEntry := func(of string) bool { return strings.HasPrefix(p.Str(), of+"['") && strings.HasSuffix(p.Str(), "']") }
	if !isEntry("metadata.labels") && !isEntry("metadata.annotations") && p.Str() != "spec.host" { // the old name of nodeName
		j.requireOneOf(p, "metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels['KEY']", "metadata.annotations['KEY']",
			"spec.nodeName", "spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	}
}

func (j *judge) exactlyOne(p *place, keys ...string) {
	count := 0
	for _, key := range keys {
		if p.in(key).isSet() {
			count++
		}
	}
	if count != 1 {
		j.fail(p, "needs exactly one of %s", strings.Join(keys, ", "))
	}
}

func (j *judge) resources(resources *place) {
	requests := resources.in("requests").each()
	for _, p := range slices.Concat(requests, resources.in("limits").each()) {
		if q, _ := quantity(p); q.Sign() < 0 {
			j.fail(p, "is %s, and must not be negative", p.Text)
		} else if isExtended(p.step.Key) && q.MilliValue()%1000 != 0 {
			j.fail(p, "is %s, and must be a whole number", p.Text)
		}
		name := p.step.Key
		if standard := []string{"cpu", "memory", "ephemeral-storage"}; !slices.Contains(standard, name) &&
			!strings.HasPrefix(name, "hugepages-") && (!strings.Contains(name, "/") || !kube.IsLabelKey(name)) {
			j.fail(p, "is neither a standard resource nor one with a domain, as in nvidia.com/gpu").suggest(name, standard)
		}
	}
	for _, p := range requests {
		name := p.step.Key
		request, asked := quantity(p)
		limit, limited := quantity(resources.in("limits", name))
		exact := strings.HasPrefix(name, "hugepages-") || isExtended(name)
		switch {
		case !asked:
		case request.Sign() > 0 && resources.Get("limits", name).Is(yml.Null):
			j.fail(p, "is %s, over its limit, as a null counts as 0", p.Text).Hint = "leave the limit out"
		case limited && request.Cmp(limit) > 0:
			j.fail(p, "is %s, over its limit of %s", p.Text, resources.Get("limits", name).Text)
		case exact && (resources.Get("limits", name) == nil || limited && request.Cmp(limit) != 0):
			j.fail(p, "needs an equal limit, as this resource cannot be overcommitted")
		}
	}
}

func isExtended(resource string) bool {
	return strings.Contains(resource, "/") && !strings.Contains(resource, "kubernetes.io/")
}

// handler judges what a probe or a lifecycle hook does. own is the action that only it may take.
func (j *judge) handler(p, container *place, own string) {
	if container.parent.step.Key == "initContainers" && container.Get("restartPolicy").Str() != "Always" {
		j.fail(p, "needs restartPolicy: Always in an init container")
	}
	j.exactlyOne(p, "exec", "httpGet", "tcpSocket", own)
	if exec := p.in("exec"); exec.isSet() {
		j.require(exec.in("command"))
	}
	for _, action := range []string{"httpGet", "tcpSocket", "grpc"} {
		if call := p.in(action); call.isSet() {
			j.port(call.in("port"))
		}
	}
	j.oneOf(p.in("httpGet", "scheme"), "HTTP", "HTTPS")
}

func (j *judge) lifecycle(c *place) {
	for _, event := range []string{"postStart", "preStop"} {
		if hook := c.in("lifecycle", event); hook.isSet() {
			j.handler(hook, c, "sleep")
		}
	}
}

func (j *judge) probes(c *place) {
	for _, kind := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		probe := c.in(kind)
		if !probe.isSet() {
			continue
		}
		j.handler(probe, c, "grpc")
		j.notNegative(probe, "initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold")
		if p := probe.in("successThreshold"); kind != "readinessProbe" && p.number() > 1 {
			j.fail(p, "must be 1")
		}
	}
}
