package admit

import (
	"slices"
	"strings"
)

func (v *validator) validateContainer(container *field, pod podContext) {
	v.requireFormat(container.child("name"), dnsLabel())
	image := container.child("image")
	if v.require(image) && image.Str() != strings.TrimSpace(image.Str()) {
		v.fail(image, "has white space at its edge")
	}
	v.oneOf(container.child("imagePullPolicy"), "Always", "IfNotPresent", "Never")
	v.oneOf(container.child("terminationMessagePolicy"), "File", "FallbackToLogsOnError")
	v.validatePrivilegeEscalation(container.child("securityContext"))
	v.validateVolumeMounts(container, pod.volumes)
	v.validateContainerPorts(container.child("ports").children(), pod.hostNetwork)
	for _, variable := range container.child("env").children() {
		v.validateEnvVar(variable)
	}
	for _, source := range container.child("envFrom").children() {
		v.validateEnvFrom(source)
	}
	v.validateResources(container.child("resources"))
	for _, probe := range container.setChildren("livenessProbe", "readinessProbe", "startupProbe") {
		v.validateProbe(probe, container)
	}
	for _, hook := range container.child("lifecycle").setChildren("postStart", "preStop") {
		v.validateHandler(hook, container, "sleep")
	}
	v.validateSecurityContext(container.child("securityContext"))
	v.validateResourceClaims(container.child("resources", "claims"), pod.resourceClaims)
}

func (v *validator) validatePrivilegeEscalation(security *field) {
	escalation := security.child("allowPrivilegeEscalation")
	if !escalation.IsFalse() {
		return
	}
	if security.Get("privileged").IsTrue() {
		v.fail(escalation, "cannot be false in a privileged container")
		return
	}
	if slices.Contains(stringsOf(security.Get("capabilities", "add")), "CAP_SYS_ADMIN") {
		v.fail(escalation, "cannot be false with CAP_SYS_ADMIN")
	}
}

func (v *validator) validateContainerPorts(ports []*field, hostNetwork bool) {
	v.unique(ports, "name")
	for _, port := range ports {
		containerPort := port.child("containerPort")
		hostPort := port.child("hostPort")
		v.hasFormat(port.child("name"), portName())
		v.requirePort(containerPort)
		v.validatePort(hostPort)
		v.validateProtocol(port.child("protocol"))
		if hostNetwork && hostPort.number() != 0 && hostPort.number() != containerPort.number() {
			v.fail(hostPort, "must equal containerPort with hostNetwork")
		}
	}
}

func (v *validator) validateEnvVar(variable *field) {
	v.requireFormat(variable.child("name"), envVarName())
	source := variable.child("valueFrom")
	if !source.isSet() {
		return
	}
	if !variable.Get("value").IsEmpty() {
		v.fail(source, "cannot be set together with value")
	}
	v.requireExactlyOne(source, "fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef")
	if ref := source.child("fieldRef"); ref.isSet() {
		v.validateFieldPath(ref.child("fieldPath"))
	}
	for _, ref := range source.setChildren("configMapKeyRef", "secretKeyRef") {
		v.requireFormat(ref.child("name"), dnsSubdomain())
		v.require(ref.child("key"))
	}
}

func (v *validator) validateEnvFrom(source *field) {
	v.requireExactlyOne(source, "configMapRef", "secretRef")
	for _, ref := range source.setChildren("configMapRef", "secretRef") {
		v.require(ref.child("name"))
	}
}

// validateFieldPath takes the field of the Pod that the downward API sets a variable from.
func (v *validator) validateFieldPath(fieldPath *field) {
	path := fieldPath.Str()
	if isSubscript(path, "metadata.labels") || isSubscript(path, "metadata.annotations") {
		return
	}
	if path == "spec.host" { // the old name of spec.nodeName
		return
	}
	v.requireOneOf(fieldPath,
		"metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels['KEY']", "metadata.annotations['KEY']",
		"spec.nodeName", "spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
}

func isSubscript(path, parent string) bool {
	return strings.HasPrefix(path, parent+"['") && strings.HasSuffix(path, "']")
}

func (v *validator) validateProbe(probe, container *field) {
	v.validateHandler(probe, container, "grpc")
	v.notNegative(probe,
		"initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold")
	threshold := probe.child("successThreshold")
	if probe.key() != "readinessProbe" && threshold.number() > 1 {
		v.fail(threshold, "must be 1")
	}
}

// validateHandler takes a probe or a lifecycle hook. ownAction is the one that the other of the two lacks.
func (v *validator) validateHandler(handler, container *field, ownAction string) {
	isInit := container.parent.key() == "initContainers"
	if isInit && container.Get("restartPolicy").Str() != "Always" {
		v.fail(handler, "needs restartPolicy: Always in an init container")
	}
	v.requireExactlyOne(handler, "exec", "httpGet", "tcpSocket", ownAction)
	if exec := handler.child("exec"); exec.isSet() {
		v.require(exec.child("command"))
	}
	for _, action := range handler.setChildren("httpGet", "tcpSocket", "grpc") {
		v.requirePort(action.child("port"))
	}
	v.oneOf(handler.child("httpGet", "scheme"), "HTTP", "HTTPS")
}
