package admit

import (
	"slices"
	"strings"
)

func (j *judge) volume(volume *place) {
	j.requireName(volume.in("name"), dnsLabel())
	var sources []string
	for _, source := range [][2]string{
		{"configMap", "name"}, {"secret", "secretName"}, {"hostPath", "path"}, {"persistentVolumeClaim", "claimName"},
		{"csi", "driver"}, {"nfs", "server"}, {"emptyDir"}, {"projected"}, {"downwardAPI"}, {"ephemeral"},
	} {
		if p := volume.in(source[0]); p.isSet() {
			sources = append(sources, source[0])
			if source[1] != "" {
				j.require(p.in(source[1]))
			}
		}
	}
	if len(sources) > 1 {
		j.fail(volume, "can have one source, and has %s", strings.Join(sources, " and "))
	}
	j.oneOf(volume.in("hostPath", "type"), "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice")
	for _, holder := range append(volume.in("projected", "sources").each(), volume) {
		for _, key := range []string{"configMap", "secret", "downwardAPI", "projected"} {
			j.files(holder.in(key))
		}
	}
	if ephemeral := volume.in("ephemeral"); ephemeral.isSet() {
		j.claim(ephemeral.in("volumeClaimTemplate", "spec"))
	}
}

// files judges a volume source that turns keys or fields into files.
func (j *judge) files(source *place) {
	modes := []*place{source.in("defaultMode")}
	for _, item := range source.in("items").each() {
		modes = append(modes, item.in("mode"))
		if source.step.Key != "downwardAPI" {
			j.require(item.in("key"))
		}
		if path := item.in("path"); j.require(path) {
			j.relativePath(path)
		}
	}
	for _, mode := range modes {
		if mode.number() < 0 || mode.number() > 0o777 {
			j.fail(mode, "is %s, and must be from 0 to 0777", mode.Text).Hint = "a mode without a leading 0 is decimal: write 0644 or 420"
		}
	}
}

func (j *judge) relativePath(p *place) {
	if strings.HasPrefix(p.Str(), "/") || slices.Contains(strings.Split(p.Str(), "/"), "..") {
		j.fail(p, "must be a relative path without ..")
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
		j.relativePath(mount.in("subPath"))
		propagation := mount.in("mountPropagation")
		j.oneOf(propagation, "None", "HostToContainer", "Bidirectional")
		if propagation.Str() == "Bidirectional" && !c.Get("securityContext", "privileged").IsTrue() {
			j.fail(propagation, "can be Bidirectional only in a privileged container")
		}
	}
}

func (j *judge) access(spec *place) {
	j.require(spec.in("accessModes"))
	for _, mode := range spec.in("accessModes").each() {
		j.requireOneOf(mode, "ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")
	}
	j.oneOf(spec.in("volumeMode"), "Filesystem", "Block")
	j.name(spec.in("storageClassName"), subdomain())
}

func (j *judge) claim(spec *place) {
	j.access(spec)
	storage := spec.in("resources", "requests", "storage")
	if q, ok := quantity(storage); j.require(storage) && ok && q.Sign() <= 0 {
		j.fail(storage, "must be greater than zero")
	}
	j.selector(spec.in("selector"))
}

func (j *judge) persistentVolume(spec *place) {
	j.access(spec)
	j.require(spec.in("capacity", "storage"))
	j.oneOf(spec.in("persistentVolumeReclaimPolicy"), "Retain", "Delete", "Recycle")
	if spec.in("local").isSet() || spec.in("nodeAffinity").isSet() {
		j.nodeSelector(spec.in("nodeAffinity", "required"))
	}
}

func (j *judge) storageClass(root *place) {
	j.require(root.in("provisioner"))
	j.oneOf(root.in("reclaimPolicy"), "Retain", "Delete")
	j.oneOf(root.in("volumeBindingMode"), "Immediate", "WaitForFirstConsumer")
}
