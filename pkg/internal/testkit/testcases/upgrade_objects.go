package testcases

import "fmt"

// Parts of objects, in YAML's flow style.
const (
	selector    = "selector: {matchLabels: {app: w}}"
	podTemplate = "template: {metadata: {labels: {app: w, tier: t}}, spec: {" + plainContainer + "}}"
	oneGi       = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}"
	volumes     = "volumeClaimTemplates: [{metadata: {name: v}, spec: {" + oneGi + "}}]"
	ownsCRDs    = "\n-- a.entry --\nownsCRDs: true"
	immutable   = "immutable"
)

// The outcomes that many pairs share.
func allFail() Outcomes   { return Outcomes{Fails, Fails, Fails} }
func allLose() Outcomes   { return Outcomes{Loses, Loses, Loses} }
func helmFails() Outcomes { return Outcomes{Fails, Fails, Passes} }
func helmLoses() Outcomes { return Outcomes{Loses, Loses, Passes} }

// handedOver is the outcome of a move that only aicr sync manages.
func handedOver() Outcomes { return Outcomes{Fails, Fails, Passes, Passes} }

func added(text string) string   { return "‹→" + text + "›" }
func removed(text string) string { return "‹" + text + "→›" }

// moved has an object go from release b to a in the harmful upgrade, and from a to b in its twin.
func moved(object string) string {
	return configMap("a") + "«" + added(object) + "¦" + removed(object) + "»" +
		file("b") + configMap("b") + "«" + removed(object) + "¦" + added(object) + "»"
}

// hook returns the metadata of a Helm hook. The events may be followed by more annotations.
func hook(events string, more ...string) string {
	annotations := `helm.sh/hook: "` + events + `"`
	for _, annotation := range more {
		annotations += ", " + annotation
	}
	return ", annotations: {" + annotations + "}"
}

func deletePolicy(policy string) string { return "helm.sh/hook-delete-policy: " + policy }

// apps returns a workload with more fields of its spec.
func apps(kind, spec string) string {
	return object("apps/v1", kind, "w", "spec: {"+selector+", "+podTemplate+", "+spec+"}")
}

// idle returns a workload without Pods, which cost time.
func idle(kind, spec string) string { return apps(kind, "replicas: 0, "+spec) }

func selecting(kind, selector, spec string) string {
	return object("apps/v1", kind, "w", "spec: {selector: {"+selector+"}, "+podTemplate+", "+spec+"}")
}

func imageJob(name, image, spec string) string {
	template := "template: {spec: {restartPolicy: Never, containers: [{name: c, image: " + image + "}]}}"
	return object("batch/v1", "Job", name, "spec: {"+template+", "+spec+"}")
}

func service(spec string) string {
	return object("v1", "Service", "w", "spec: {ports: [{port: 80}], "+spec+"}")
}

func claim(metadata, spec string) string {
	return object("v1", "PersistentVolumeClaim", "data"+metadata, "spec: {"+spec+"}")
}

func volume(spec string) string {
	return object("v1", "PersistentVolume", "NS",
		"spec: {accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}, storageClassName: NS, "+spec+"}")
}

func storageClass(fields string) string {
	return object("storage.k8s.io/v1", "StorageClass", "NS", "provisioner: disk.test/csi", fields)
}

// boundClaim returns a claim of a size, with its volume and its class.
func boundClaim(size, expands string) string {
	return storageClass("allowVolumeExpansion: "+expands) + volume("csi: {driver: disk.test, volumeHandle: h}") +
		claim("", "storageClassName: NS, volumeName: NS, accessModes: [ReadWriteOnce], "+
			"resources: {requests: {storage: "+size+"}}")
}

func autoscaler(kind string) string {
	return object("autoscaling/v2", "HorizontalPodAutoscaler", "w",
		"spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: "+kind+", name: w}}")
}

// definition returns the CRD of widgets with the rest of its spec. The metadata is more of that.
func definition(metadata, spec string) string {
	return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.NS.test"+metadata,
		"spec: {group: NS.test, "+spec+"}")
}

// widgets defines Widget in some versions.
func widgets(metadata, versions string) string {
	return definition(metadata, "scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: ["+versions+"]")
}

// version returns a version of Widget, and a comma. The schema is that of its spec.
func version(name, served, storage, schema string) string {
	const text = "{name: %s, served: %s, storage: %s, " +
		"schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, %s}}}}}, "
	return fmt.Sprintf(text, name, served, storage, schema)
}

// sized is the schema of a spec with a size, which has more keywords, and a count.
func sized(keywords string) string {
	return "properties: {size: {type: integer" + keywords + "}, count: {type: integer}}"
}

func onlyV1(schema string) string { return version("v1", "true", "true", schema) }
