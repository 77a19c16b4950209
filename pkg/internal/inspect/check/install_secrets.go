package check

import (
	"cmp"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// checkValuesFrom looks for the Secrets that the installer reads before it can start on a release.
// One that nothing here knows of is the user's to make.
func (c *cluster) checkValuesFrom(r *render.Release) {
	for _, source := range r.ValuesFrom() {
		if source.Kind != plan.FromSecret || c.SecretsOnHub {
			continue
		}
		id := kube.ID{Kind: "Secret", Namespace: r.Namespace, Name: source.Name}
		if secret := c.objects[id]; secret != nil {
			c.checkSecretKey(r, source, secret)
		} else {
			c.checkSecretOrder(r, source, id)
		}
	}
}

func (c *cluster) checkSecretKey(r *render.Release, source plan.ValueSource, secret *storedObject) {
	keys := slices.Concat(secret.Node.Get("data").Keys(), secret.Node.Get("stringData").Keys())
	if maker := secret.createdBy; maker != nil {
		c.checkDependsOn(r, render.Object{Object: secret.Object}, maker, "the Secret of its valuesFrom")
		_, mayHaveMore := maker.UnknownValues()
		isPlaceholder := len(keys) == 0 // for a controller or a Job to fill in
		if mayHaveMore || isPlaceholder {
			return
		}
	}
	if !slices.Contains(keys, source.Key) {
		c.releaseError(MissingSecret, r, source.Pos, "Secret %s has no key %s", source.Name, source.Key).
			WithChoices(source.Key, keys).
			WithNote(secret.Node.KeyAt("kind"), "the Secret is here")
	}
}

// checkSecretOrder reports a Secret whose first maker comes too late.
func (c *cluster) checkSecretOrder(r *render.Release, source plan.ValueSource, id kube.ID) {
	for i, maker := range c.releases {
		pos, makes := c.makesSecret(maker, id)
		if !makes {
			continue
		}
		if i < slices.Index(c.releases, r) {
			return
		}
		e := c.releaseError(MissingSecret, r, source.Pos,
			"Secret %s is read before the release is installed, and %s makes it only afterwards", id.Name, maker.Name)
		e.WithNote(pos, "it is made here").WithHint("%s", secretOrderHint(r, maker))
		c.allowForUnchecked(e)
		return
	}
}

func secretOrderHint(r, maker *render.Release) string {
	hint := "add " + maker.Component + " to the dependencyRefs of " + r.Component
	if maker.Component == r.Component {
		hint = "make it in preManifestFiles"
	}
	return hint + "; if the cluster has it already, say so with --existing"
}

// makesSecret returns the place at which a release declares a Secret, or has a controller make it.
func (c *cluster) makesSecret(r *render.Release, id kube.ID) (pos diag.Pos, found bool) {
	for _, o := range r.Objects {
		if secretNameOf(o) == id.Name && cmp.Or(o.Namespace(), r.Namespace) == id.Namespace {
			return o.Node.KeyAt("kind"), true
		}
	}
	return r.At(), r.Namespace == id.Namespace && slices.Contains(r.Creates, "Secret/"+id.Name)
}

// secretNameOf returns the name of the Secret that an object is or stands for, or "".
func secretNameOf(o render.Object) string {
	switch o.Kind() {
	case "Secret", "SealedSecret":
		return o.Name()
	case "ExternalSecret":
		return cmp.Or(o.Node.Get("spec", "target", "name").Str(), o.Name())
	}
	return ""
}
