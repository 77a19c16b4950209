package omni

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// The keys of Talos's main document, which has no kind, with those that are deprecated.
const (
	topKeys     = "version debug persist machine cluster"
	machineKeys = "type token ca acceptedCAs certSANs controlPlane kubelet pods network disks install files env time " +
		"sysctls sysfs registries systemDiskEncryption features udev logging kernel seccompProfiles " +
		"baseRuntimeSpecOverrides nodeLabels nodeAnnotations nodeTaints"
	clusterKeys = "id secret controlPlane clusterName network token aescbcEncryptionSecret secretboxEncryptionSecret " +
		"ca acceptedCAs aggregatorCA serviceAccount apiServer controllerManager proxy scheduler discovery etcd " +
		"coreDNS externalCloudProvider extraManifests extraManifestHeaders inlineManifests adminKubeconfig " +
		"allowSchedulingOnControlPlanes allowSchedulingOnMasters"
)

// What Omni 1.10 keeps to itself, by its ValidateConfigPatch.
const (
	forbiddenFields = "cluster.clusterName cluster.id cluster.controlPlane.endpoint cluster.token cluster.secret " +
		"cluster.aescbcEncryptionSecret cluster.secretboxEncryptionSecret cluster.ca cluster.acceptedCAs " +
		"cluster.serviceAccount machine.token machine.ca machine.acceptedCAs machine.type machine.install.extensions"
	forbiddenKinds = "UnattendedInstall UnattendedInstallConfig DiscoveryIdentityConfig KubeClusterConfig " +
		"KubeEtcdEncryptionConfig KubeAPIServerCAConfig KubeAggregatorCAConfig"
)

// parsePatch returns the documents of a Talos config patch, and reports what Omni would refuse or Git should not hold.
func parsePatch(src *diag.Source, d *diag.List) []*yml.Node {
	if len(src.Text) > maxGroup {
		d.Errorf(diag.At(src.Name), "the patch takes %d KiB, too much for one Omni resource", len(src.Text)>>10).
			WithHint("keep it under 1 MiB; Kubernetes objects belong in a component")
		return nil
	}
	var unparsed diag.List
	documents := slices.DeleteFunc(yml.Parse(src, &unparsed), (*yml.Node).IsEmpty)
	d.Add(unparsed)
	if unparsed.HasErrors() {
		return nil
	}
	if len(documents) == 0 {
		d.Errorf(diag.At(src.Name), "the patch is empty").WithHint("leave it out")
	}
	for _, document := range documents {
		switch {
		case !document.Is(yml.Map):
			d.Errorf(document.Pos, "a patch for Omni is a part of a machine config, not a list or a text").
				WithHint("start it with `machine:` or `cluster:`")
		case document.Get("kind") == nil:
			checkMainDocument(document, d)
		default:
			checkOtherDocument(document, d)
		}
		checkTexts(document, d)
	}
	return documents
}

func checkMainDocument(document *yml.Node, d *diag.List) {
	checkKeys(document, topKeys, d)
	checkKeys(document.Get("machine"), machineKeys, d)
	checkKeys(document.Get("cluster"), clusterKeys, d)
	for field := range strings.FieldsSeq(forbiddenFields) {
		keys := strings.Split(field, ".")
		last := len(keys) - 1
		if document.Get(keys...) != nil {
			d.Errorf(document.Get(keys[:last]...).KeyAt(keys[last]), "Omni does not let a patch set %s", field).
				WithHint("remove it: Omni sets it from the template")
		}
	}
	checkAPIAccess(document.Get("machine", "features", "kubernetesTalosAPIAccess"), d)
	if disk := document.Get("machine", "install", "disk"); disk != nil {
		d.Infof(disk.Pos, "Omni 1.10 lets a patch set machine.install.disk, but later versions may not")
	}
}

func checkKeys(section *yml.Node, keys string, d *diag.List) {
	if !section.IsEmpty() && !section.Is(yml.Map) {
		d.Errorf(section.Pos, "this section of a machine config is a map, not %s", section.Kind)
	}
	known := strings.Fields(keys)
	for _, field := range section.Entries() {
		if field.Key != "$patch" && !slices.Contains(known, field.Key) {
			d.Errorf(field.Pos, "a machine config has no key %q here", field.Key).WithChoices(field.Key, known)
		}
	}
}

func checkOtherDocument(document *yml.Node, d *diag.List) {
	kind := document.Get("kind").Str()
	apiVersion := document.Get("apiVersion").Str()
	switch {
	case apiVersion == "" || apiVersion == "v1" || strings.Contains(apiVersion, "/"):
		d.Errorf(document.At("kind"), "this %s is no document of a machine config", kind).
			WithHint("those have `apiVersion: v1alpha1`; Kubernetes objects belong in a component")
	case slices.Contains(strings.Fields(forbiddenKinds), kind):
		d.Errorf(document.At("kind"), "Omni does not let a patch hold a %s", kind).
			WithHint("remove it: Omni writes its own")
	case kind == "KubeTalosAPIAccessConfig":
		checkAPIAccess(document, d)
	}
}

func checkAPIAccess(access *yml.Node, d *diag.List) {
	for _, role := range access.Get("allowedRoles").List() {
		if role.Str() == "os:admin" {
			d.Errorf(role.Pos, "Omni does not let a patch give Pods the role os:admin").
				WithHint("use os:operator or os:reader")
		}
	}
}

// checkTexts refuses credentials, and references, which nothing would resolve.
func checkTexts(document *yml.Node, d *diag.List) {
	refused := map[*yml.Node]bool{}
	document.WalkSecrets(
		func(value *yml.Node) bool { return value.Text != "delete" }, // as in `$patch: delete`
		func(_ yml.Path, value *yml.Node) { refused[value] = true },
	)
	document.Walk(func(path yml.Path, value *yml.Node) bool {
		if value.Get("crt") != nil && value.Get("key").Str() != "" {
			refused[value.Get("key")] = true
		}
		if refused[value] {
			// Without its text, the source cannot be quoted.
			pos := value.Pos
			pos.Source = &diag.Source{Name: pos.File()}
			d.Errorf(pos, "%s holds a credential, which the bundle would store as plain text", path).
				WithHint("put it into a machine's own patch in Omni; a sync keeps one without the cluster's label")
		} else if strings.Contains(value.Str(), "${aicr:") {
			d.Errorf(value.Pos, "a patch is copied as it is, so this reference would reach the machines as text").
				WithHint("write the value, in a patch for each cluster if they differ")
		}
		return true
	})
}
