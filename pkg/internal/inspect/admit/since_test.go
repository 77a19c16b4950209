package admit

import (
	"testing"
)

func TestNewerFields(t *testing.T) {
	const inTemplate = "spec.template.spec."
	sidecar := change{deployment, inTemplate + "initContainers", "[{name: a, image: a, restartPolicy: Always}]", ""}
	hostUsers := change{cronJob, "spec.jobTemplate." + inTemplate + "hostUsers", "false", ""}
	operator := change{pod, "spec.tolerations", "[{key: a, operator: Gt, value: '1'}]", ""}
	const rules = "{type: string, x-kubernetes-validations: [{rule: 'true', reason: FieldValueInvalid}]}"
	const class = "{volumeAttributesClassName: a}"
	const inSchema = schemaRoot + ".properties.a"
	for _, c := range []struct {
		change
		minor int
		want  string
	}{
		{sidecar, 27, "newer-field/4 " + inTemplate + "initContainers[0].restartPolicy"},
		{sidecar, 28, "newer-field? " + inTemplate + "initContainers[0].restartPolicy"},
		{sidecar, 29, ""},
		{sidecar, 0, ""},
		{hostUsers, 32, "newer-field? " + hostUsers.path},
		{hostUsers, 33, ""},
		{operator, 34, "newer-field spec.tolerations[0].operator"},
		{operator, 35, "newer-field? spec.tolerations[0].operator"},
		{change{pod, "spec.hostUsers", "true", ""}, 32, ""},
		{change{pod, "spec.hostUsers", "null", ""}, 24, "newer-field/4 spec.hostUsers"},
		{change{pod, container + ".resizePolicy", "[]", ""}, 32, ""},
		{change{pod, "spec.volumes[0].image", "{reference: a}", ""}, 30, "newer-field/4 spec.volumes[0].image"},
		{change{pod, "spec.readinessGates", "[{conditionType: PodResizePending}]", ""}, 30, ""},
		{change{pod, "spec.containers", "3", ""}, 25, ""},
		{change{claim, "spec", class, ""}, 33, "newer-field? spec.volumeAttributesClassName"},
		{change{pod, "spec.volumes[0].ephemeral.volumeClaimTemplate.spec", class, ""}, 33, ""},
		{
			change{pod, container + ".lifecycle.stopSignal", "SIGINT", ""}, 34,
			"newer-field? " + container + ".lifecycle",
		},
		{change{scaler, "spec.minReplicas", "1", ""}, 30, ""},
		{change{widget, "spec.hostUsers", "false", ""}, 24, ""},
		{change{crd, inSchema, rules, ""}, 27, "newer-field/4 " + inSchema + ".x-kubernetes-validations[0].reason"},
		{change{crd, inSchema, rules, ""}, 28, ""},
		{
			change{crd, inSchema, "{type: array, items: " + rules + "}", ""}, 27,
			"newer-field? " + inSchema + ".items.x-kubernetes-validations[0].reason",
		},
	} {
		if got := summarize(NewerFields(c.object(t), c.minor)); got != c.want {
			t.Errorf("1.%d, %s: %s\n got %s\nwant %s", c.minor, c.path, c.value, got, c.want)
		}
	}
}

func TestNewerFieldMessages(t *testing.T) {
	o := change{service, "spec.trafficDistribution", "PreferClose", ""}.object(t)
	for minor, want := range map[int]string{
		29: "spec.trafficDistribution came with Kubernetes 1.30, and the cluster has 1.29",
		30: "spec.trafficDistribution is dropped by Kubernetes 1.30 " +
			"unless the feature gate ServiceTrafficDistribution is on",
	} {
		if faults := NewerFields(o, minor); len(faults) != 1 || faults[0].Message != want {
			t.Errorf("1.%d: got %v, want %s", minor, faults, want)
		}
	}
}

func TestAnUnchangedNewerFieldIsNoChange(t *testing.T) {
	job := parse(t, `{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: {
		restartPolicy: Never, containers: [{name: a, image: a}],
		securityContext: {appArmorProfile: {type: Unconfined}}}}}}`)
	server := Server{Minor: 29}
	const want = "newer-field/4 spec.template.spec.securityContext.appArmorProfile"
	if got := summarize(server.Update(job, job)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
