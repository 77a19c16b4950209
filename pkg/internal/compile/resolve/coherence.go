package resolve

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// checkRef reports what would keep an enabled component from being bundled.
func checkRef(c *catalog.Catalog, ref *spec.Ref, d *diag.List) {
	if !kube.IsSubdomain(ref.Name) {
		d.Errorf(ref.At("name"), "%q cannot name a Helm release", ref.Name).WithHint("use lower-case letters, digits and dashes")
	} else if ref.Name == "deployer" {
		d.Errorf(ref.At("name"), "the name deployer is reserved for `--set deployer:KEY=VALUE`").WithHint("rename the component")
	}
	if ref.Namespace != "" && !kube.IsLabel(ref.Namespace) {
		d.Errorf(ref.At("namespace"), "%q cannot name a namespace", ref.Namespace).WithHint("use up to 63 lower-case letters, digits and dashes")
	}
	for _, key := range []string{"source", "chart", "version", "tag", "path"} {
		if text := ref.Node.Get(key).Str(); text != strings.TrimSpace(text) || strings.ContainsFunc(text, unicode.IsControl) {
			d.Errorf(ref.At(key), "%s %q has stray white space", key, text).WithHint("remove it")
			return
		}
	}
	if hasCredentials(ref.Source) {
		// Quoting the line would print the password.
		at := ref.At("source")
		at.Source = &diag.Source{Name: at.File()}
		d.Errorf(at, "the source of %s holds credentials, which would be written into the bundle", ref.Name).
			WithHint("remove them, and use `helm repo add --username` or `helm registry login`")
		return
	}
	switch ref.Type {
	case spec.TypeHelm:
		checkHelm(c, ref, d)
	case spec.TypeKustomize:
		checkKustomize(c, ref, d)
	default:
		d.Errorf(ref.At("type"), "unknown type %q", ref.Type).WithChoices(ref.Type, []string{spec.TypeHelm, spec.TypeKustomize})
	}
	if ref.ValuesFile != "" {
		c.Files.Find(ref.ValuesFile, ref.At("valuesFile"), d)
	}
	for _, list := range []string{"preManifestFiles", "manifestFiles", "patches"} {
		for _, file := range ref.Node.Get(list).List() {
			c.Files.Find(file.Text, file.Pos, d)
		}
	}
	yml.WarnLossy(ref.Overrides, d)
	yml.WarnUnspaced(ref.Overrides, d)
}

// hasCredentials accepts the user of an SSH address, which is no secret.
func hasCredentials(source string) bool {
	u, err := url.Parse(source)
	if err != nil { // a password may hold / or %
		return strings.Contains(source, "://") && strings.Contains(source, "@")
	}
	_, hasPassword := u.User.Password()
	return hasPassword || u.User != nil && u.Scheme != "ssh" ||
		u.RawQuery != "" && regexp.MustCompile(`(?i)(token|key|sig|signature|secret|password|credential|auth)=`).MatchString(u.RawQuery)
}

func forbid(ref *spec.Ref, d *diag.List, keys ...string) {
	for _, key := range keys {
		if !ref.Node.Get(key).IsEmpty() {
			d.Errorf(ref.At(key), "%s is a %s component and cannot have %s", ref.Name, ref.Type, key).WithHint("remove it, or change `type`")
		}
	}
}

func checkHelm(c *catalog.Catalog, ref *spec.Ref, d *diag.List) {
	forbid(ref, d, "tag", "path", "patches")
	local, isLocal := ref.LocalSource()
	switch {
	case isLocal:
		c.Files.Find(local, ref.At("source"), d)
	case ref.Source != "":
		checkRepository(ref, d)
		checkVersion(ref, d)
	case ref.Chart != "":
		d.Errorf(ref.At("chart"), "%s has a chart but no source", ref.Name).WithHint("add `source`, the chart's repository")
	case len(ref.ManifestFiles) > 0:
	case c.Components[ref.Name] != nil:
		d.Errorf(ref.At("name"), "%s has nothing to install", ref.Name).WithHint("give it a source or manifestFiles")
	default:
		e := d.Errorf(ref.At("name"), "component %q is not in the registry and has no source or manifestFiles", ref.Name)
		e.WithChoices(ref.Name, slices.Sorted(maps.Keys(c.Components)))
	}
}

func checkRepository(ref *spec.Ref, d *diag.List) {
	u, err := url.Parse(ref.Source)
	if err != nil || u.Host == "" || !slices.Contains([]string{"https://", "http://", "oci://"}, ref.Source[:len(u.Scheme)+len("://")]) {
		d.Errorf(ref.At("source"), "%q is not a chart repository", ref.Source).
			WithHint("start it with https:// or oci://, or with file:// for a chart inside the catalog")
	} else if u.Scheme == "oci" && strings.ContainsAny(u.Path, ":@") || strings.HasSuffix(u.Path, ".tgz") || strings.HasSuffix(u.Path, "/index.yaml") {
		d.Errorf(ref.At("source"), "%q names more than a chart repository", ref.Source).
			WithHint("end it before the chart's name or index.yaml, and give `chart` and `version` apart")
	}
	if strings.HasPrefix(ref.Chart, "-") || strings.ContainsAny(ref.Chart, " \t") || strings.Contains(ref.Chart, "/") && !strings.HasPrefix(ref.Source, "oci://") {
		d.Errorf(ref.At("chart"), "%q cannot name a chart", ref.Chart).WithHint("give the chart's bare name, without a repository before it")
	}
}

func checkVersion(ref *spec.Ref, d *diag.List) {
	if ref.Version == "" || ref.Version == "v" {
		d.Errorf(ref.At("source"), "%s has a source but no version", ref.Name).WithHint("add `version`, the chart's exact version")
		return
	}
	// To Helm, 1.2 is the newest 1.2.x.
	_, notVersion := semver.NewVersion(ref.Version)
	if parts, _ := parseVersion(ref.Version); notVersion == nil && len(parts) == 3 {
		return
	}
	if _, err := semver.NewConstraint(ref.Version); err != nil {
		d.Errorf(ref.At("version"), "%q is not a chart version", ref.Version).WithHint("write a semantic version, such as 1.2.3")
		return
	}
	d.Warnf(ref.At("version"), "the version of %s is a range, so two installs of one bundle can differ", ref.Name).
		WithID(diag.UnpinnedRange).WithHint("write an exact version, or pin one with `aicr lock`")
}

func checkKustomize(c *catalog.Catalog, ref *spec.Ref, d *diag.List) {
	forbid(ref, d, "chart", "version", "manifestFiles")
	switch {
	case ref.Path == "":
		d.Errorf(ref.At("name"), "%s is a Kustomize component and needs a path", ref.Name).WithHint("add `path`, the folder with its kustomization.yaml")
	case ref.Source != "":
	case ref.Tag != "":
		d.Errorf(ref.At("tag"), "%s has a tag but no source", ref.Name).WithHint("remove the tag: a path without a source is read from the catalog")
	default:
		c.Files.Find(ref.Path, ref.At("path"), d)
	}
}
