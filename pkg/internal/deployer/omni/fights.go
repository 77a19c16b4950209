package omni

import (
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// avoidFights takes out of the full groups what Omni and a controller would undo in turns, since each of Omni's
// passes forces every field. Objects stay in their groups: a move to a one-time group is not safe.
func avoidFights(p plan.Plan, d *diag.List) plan.Plan {
	return p.Map(func(r plan.Release) plan.Release {
		if r.SyncMode != spec.SyncFull {
			return r
		}
		rendered, _ := r.Rendered()
		rendered.Steps = slices.Clone(rendered.Steps)
		for i, step := range rendered.Steps {
			objects := slices.Clone(step.Objects)
			for j, o := range objects {
				if isJob(o) {
					objects[j] = withoutTTL(r, o, d)
				} else if o.APIVersion() == "v1" && o.Kind() == "Secret" {
					objects[j] = withoutPlaceholders(p, r, o, d)
				}
			}
			rendered.Steps[i].Objects = objects
		}
		r.Content = rendered
		return r
	})
}

func isJob(o kube.Object) bool { return o.APIVersion() == "batch/v1" && o.Kind() == "Job" }

func withoutTTL(r plan.Release, job kube.Object, d *diag.List) kube.Object {
	ttl := yml.Keys("spec", "ttlSecondsAfterFinished")
	if !job.Node.Lookup(ttl).IsScalar() {
		return job
	}
	const message = "Job %s of %s loses its ttlSecondsAfterFinished, or Omni would run it again each time it is gone"
	d.Infof(r.At(), message, job.Name(), r.Name)
	return kube.Object{Node: job.Node.Delete(ttl)}
}

// withoutPlaceholders leaves out the keys that a controller is to fill in, unless they must exist before that.
func withoutPlaceholders(p plan.Plan, r plan.Release, secret kube.Object, d *diag.List) kube.Object {
	var contested []string
	for _, key := range placeholders(secret) {
		name := key[1].Key
		if !isRequiredByType(secret, name) && !isRequiredByPods(p, secret, name) {
			secret.Node = secret.Node.Delete(key)
			if section := key[:1]; secret.Node.Lookup(section).IsEmpty() {
				secret.Node = secret.Node.Delete(section)
			}
		} else if isCertificateFile(name) {
			contested = append(contested, name)
		}
	}
	if len(contested) > 0 {
		const message = "Secret %s of %s cannot do without %s, which Omni will empty whenever a controller fills it in"
		warning := d.Warnf(r.At(), message, secret.Name(), r.Name, strings.Join(contested, " and ")).
			WithHint("create the Secret in a component with `syncMode: one-time`; if nothing fills it in, waive %s",
				plan.PlaceholderSecretCode)
		r.Waive(warning, plan.PlaceholderSecretCode, "Secret/"+secret.Name())
	}
	return secret
}

// placeholders returns the paths of a Secret's empty keys. Beside keys with content, only a certificate's files
// count: an empty password is a value.
func placeholders(secret kube.Object) []yml.Path {
	if secret.Node.Get("immutable").IsTrue() {
		return nil
	}
	var empty []yml.Path
	hasContent := false
	for _, section := range []string{"data", "stringData"} {
		for _, field := range secret.Node.Get(section).Entries() {
			if field.Value.Str() == "" {
				empty = append(empty, yml.Keys(section, field.Key))
			} else {
				hasContent = true
			}
		}
	}
	return slices.DeleteFunc(empty, func(key yml.Path) bool { return hasContent && !isCertificateFile(key[1].Key) })
}

func isCertificateFile(key string) bool {
	return slices.Contains([]string{".crt", ".key", ".pem"}, path.Ext(key))
}

// isRequiredByType reports whether the API server may refuse the Secret without a key.
func isRequiredByType(secret kube.Object, key string) bool {
	switch secret.Node.Get("type").Str() {
	case "kubernetes.io/tls":
		return key == "tls.crt" || key == "tls.key"
	case "kubernetes.io/basic-auth":
		return key == "username" || key == "password"
	}
	return false
}

// isRequiredByPods reports whether an object in the Secret's namespace would not start, or would lack a
// variable, without a key.
func isRequiredByPods(p plan.Plan, secret kube.Object, key string) bool {
	required := false
	for _, r := range p.Releases {
		for _, o := range layout.Objects(r) {
			if o.Namespace() != secret.Namespace() {
				continue
			}
			o.Node.Get("spec").Walk(func(_ yml.Path, n *yml.Node) bool {
				required = required || requiresKey(n, secret.Name(), key)
				return !required
			})
		}
	}
	return required
}

// requiresKey reports whether a node is a variable, an envFrom entry or a volume that needs a key of a Secret.
func requiresKey(n *yml.Node, secretName, key string) bool {
	needsSecret := func(ref *yml.Node) bool {
		isNamed := ref.Get("name").Str() == secretName || ref.Get("secretName").Str() == secretName
		return isNamed && !ref.Get("optional").IsTrue()
	}
	namesKey := func(ref *yml.Node) bool { return ref.Get("key").Str() == key }
	variable := n.Get("secretKeyRef")
	volume := n.Get("secret")
	return needsSecret(variable) && namesKey(variable) ||
		needsSecret(volume) && slices.ContainsFunc(volume.Get("items").List(), namesKey) ||
		needsSecret(n.Get("secretRef")) && !isCertificateFile(key)
}
