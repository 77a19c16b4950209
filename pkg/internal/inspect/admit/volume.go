package admit

import (
	"slices"
	"strings"
)

func (v *validator) validateVolume(volume *field) {
	v.requireFormat(volume.child("name"), dnsLabel())
	v.validateVolumeSource(volume)
	v.oneOf(volume.child("hostPath", "type"),
		"Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice")
	for _, holder := range append(volume.child("projected", "sources").children(), volume) {
		for _, source := range holder.setChildren("configMap", "secret", "downwardAPI", "projected") {
			v.validateVolumeFiles(source)
		}
	}
	if ephemeral := volume.child("ephemeral"); ephemeral.isSet() {
		v.validateClaim(ephemeral.child("volumeClaimTemplate", "spec"))
	}
}

// validateVolumeSource knows the sources that charts commonly use.
func (v *validator) validateVolumeSource(volume *field) {
	requiredKeys := map[string]string{
		"configMap":             "name",
		"secret":                "secretName",
		"hostPath":              "path",
		"persistentVolumeClaim": "claimName",
		"csi":                   "driver",
		"nfs":                   "server",
	}
	sources := volume.setChildren("configMap", "secret", "hostPath", "persistentVolumeClaim", "csi", "nfs",
		"emptyDir", "projected", "downwardAPI", "ephemeral")
	var names []string
	for _, source := range sources {
		names = append(names, source.key())
		if key, found := requiredKeys[source.key()]; found {
			v.require(source.child(key))
		}
	}
	if len(names) > 1 {
		v.fail(volume, "can have one source, and has %s", strings.Join(names, " and "))
	}
}

// validateVolumeFiles takes a volume source that turns keys or fields into files.
func (v *validator) validateVolumeFiles(source *field) {
	modes := []*field{source.child("defaultMode")}
	for _, item := range source.child("items").children() {
		modes = append(modes, item.child("mode"))
		if source.key() != "downwardAPI" {
			v.require(item.child("key"))
		}
		if path := item.child("path"); v.require(path) {
			v.validateRelativePath(path)
		}
	}
	for _, mode := range modes {
		if mode.number() < 0 || mode.number() > 0o777 {
			v.fail(mode, "is %s, and must be from 0 to 0777", mode.Text).
				withHint("a mode without a leading 0 is decimal: write 0644 or 420")
		}
	}
}

func (v *validator) validateRelativePath(path *field) {
	if strings.HasPrefix(path.Str(), "/") || slices.Contains(strings.Split(path.Str(), "/"), "..") {
		v.fail(path, "must be a relative path without ..")
	}
}

func (v *validator) validateVolumeMounts(container *field, volumes []string) {
	mounts := container.child("volumeMounts").children()
	isPrivileged := container.Get("securityContext", "privileged").IsTrue()
	v.unique(mounts, "mountPath")
	for _, mount := range mounts {
		name := mount.child("name")
		if v.require(name) && !slices.Contains(volumes, name.Str()) {
			v.fail(name, "is %q, and the Pod has no such volume", name.Str()).suggest(name.Str(), volumes)
		}
		v.require(mount.child("mountPath"))
		v.validateRelativePath(mount.child("subPath"))
		propagation := mount.child("mountPropagation")
		v.oneOf(propagation, "None", "HostToContainer", "Bidirectional")
		if propagation.Str() == "Bidirectional" && !isPrivileged {
			v.fail(propagation, "can be Bidirectional only in a privileged container")
		}
	}
}
