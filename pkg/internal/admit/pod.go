package admit

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/kube"
)

// pod judges a Pod spec. claims are the volumes that a StatefulSet adds.
func (j *judge) pod(spec *place, claims []string) {
	j.require(spec.in("containers"))
	volumes := append(j.distinct(spec.in("volumes").each(), "name"), claims...)
	for _, volume := range spec.in("volumes").each() {
		j.volume(volume)
	}
	containers := slices.Concat(spec.in("containers").each(), spec.in("initContainers").each())
	j.distinct(containers, "name")
	for _, c := range containers {
		j.container(c)
		j.mounts(c, volumes)
		j.ports(c, spec.Get("hostNetwork").IsTrue())
		j.env(c)
		j.resources(c.in("resources"))
		j.probes(c)
	}
	j.oneOf(spec.in("dnsPolicy"), "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")
	j.name(spec.in("serviceAccountName"), subdomain())
	j.name(spec.in("priorityClassName"), subdomain())
	j.scheduling(spec)
}

func (j *judge) volume(volume *place) {
	j.requireName(volume.in("name"), dnsLabel())
	var sources []string
	for _, source := range [][2]string{
		{"configMap", "name"}, {"secret", "secretName"}, {"hostPath", "path"}, {"persistentVolumeClaim", "claimName"},
		{"csi", "driver"}, {"nfs", "server"}, {"emptyDir"}, {"projected"}, {"downwardAPI"}, {"ephemeral"},
	} {
		if p := volume.in(source[0]); p.isSet() {
			if sources = append(sources, source[0]); source[1] != "" {
				j.require(p.in(source[1]))
			}
		}
	}
	if len(sources) > 1 {
		j.fail(volume, "can have one source, and has %s", strings.Join(sources, " and "))
	}
	j.oneOf(volume.in("hostPath", "type"), "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice")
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

func (j *judge) mounts(c *place, volumes []string) {
	mounts := c.in("volumeMounts").each()
	j.distinct(mounts, "mountPath")
	for _, mount := range mounts {
		if name := mount.in("name"); j.require(name) && !slices.Contains(volumes, name.Str()) {
			j.fail(name, "is %q, and the Pod has no such volume", name.Str()).suggest(name.Str(), volumes)
		}
		j.require(mount.in("mountPath"))
		if sub := mount.in("subPath"); strings.HasPrefix(sub.Str(), "/") || slices.Contains(strings.Split(sub.Str(), "/"), "..") {
			j.fail(sub, "must be a relative path without ..")
		}
		propagation := mount.in("mountPropagation")
		j.oneOf(propagation, "None", "HostToContainer", "Bidirectional")
		if propagation.Str() == "Bidirectional" && !c.Get("securityContext", "privileged").IsTrue() {
			j.fail(propagation, "can be Bidirectional only in a privileged container")
		}
	}
}

func (j *judge) ports(c *place, hostNetwork bool) {
	ports := c.in("ports").each()
	j.distinct(ports, "name")
	for _, port := range ports {
		inner, host := port.in("containerPort"), port.in("hostPort")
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
		for _, ref := range []*place{from.in("configMapKeyRef"), from.in("secretKeyRef")} {
			if ref.isSet() {
				j.requireName(ref.in("name"), subdomain())
				j.require(ref.in("key"))
			}
		}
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
		exact := strings.HasPrefix(name, "hugepages-") || strings.Contains(name, "/") && !strings.Contains(name, "kubernetes.io/")
		switch {
		case !asked:
		case limited && request.Cmp(limit) > 0:
			j.fail(p, "is %s, over its limit of %s", p.Text, resources.Get("limits", name).Text)
		case exact && (resources.Get("limits", name) == nil || limited && request.Cmp(limit) != 0):
			j.fail(p, "needs an equal limit, as this resource cannot be overcommitted")
		}
	}
}

func (j *judge) probes(c *place) {
	for _, kind := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		probe := c.in(kind)
		if !probe.isSet() {
			continue
		}
		if c.parent.step.Key == "initContainers" && c.Get("restartPolicy").Str() != "Always" {
			j.fail(probe, "needs restartPolicy: Always in an init container")
		}
		j.exactlyOne(probe, "exec", "httpGet", "tcpSocket", "grpc")
		for _, handler := range []string{"httpGet", "tcpSocket", "grpc"} {
			if p := probe.in(handler); p.isSet() {
				j.port(p.in("port"))
			}
		}
		j.oneOf(probe.in("httpGet", "scheme"), "HTTP", "HTTPS")
		j.notNegative(probe, "initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold")
		if p := probe.in("successThreshold"); kind != "readinessProbe" && p.number() > 1 {
			j.fail(p, "must be 1")
		}
	}
}

func (j *judge) scheduling(spec *place) {
	j.labels(spec.in("nodeSelector"))
	for _, t := range spec.in("tolerations").each() {
		operator := t.in("operator")
		j.name(t.in("key"), labelKey())
		j.oneOf(operator, "Equal", "Exists")
		j.oneOf(t.in("effect"), "NoSchedule", "PreferNoSchedule", "NoExecute")
		switch exists := operator.Str() == "Exists"; {
		case exists && !t.Get("value").IsEmpty():
			j.fail(t.in("value"), "must be empty with the operator Exists")
		case !exists && t.Get("key").IsEmpty():
			j.fail(operator, "must be Exists when there is no key")
		default:
			j.name(t.in("value"), labelValue())
		}
		if seconds := t.in("tolerationSeconds"); seconds.isSet() && t.Get("effect").Str() != "NoExecute" {
			j.fail(seconds, "needs the effect NoExecute")
		}
	}
	if required := spec.in("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"); required.isSet() {
		j.require(required.in("nodeSelectorTerms"))
		for _, term := range required.in("nodeSelectorTerms").each() {
			for _, e := range term.in("matchExpressions").each() {
				j.requirement(e, "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
			}
		}
	}
}
