package flatten

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// The codes under which a component can waive this package's warnings.
const (
	LookupCode      = "lookup"
	PlainSecretCode = "plain-secret"
)

// checkOutput reports what is lost or exposed when a release is rendered ahead of time.
func (f flattener) checkOutput(r *render.Release, droppedHooks []string) {
	if chart, _ := r.Chart(); !chart.ClusterValues.IsEmpty() {
		const message = "%s is rendered now, so its values cannot be left to the cluster"
		f.d.Errorf(f.origins.At("dynamic", ""), message, r.Name).WithHint("give them with --set")
	}
	f.d.Add(r.UnmatchedPatches())
	for i, o := range r.Objects {
		switch {
		case isDropped(r, o):
		case i >= len(r.Again) || !yml.Equal(o.Node, r.Again[i].Node):
			reportUnstable(r, o, f.d)
		case holdsSecret(o):
			warnPlainSecret(r, o, f.d)
		}
	}
	if r.Output != nil && len(r.Output.Lookups) > 0 {
		kinds := strings.Join(r.Output.Lookups, ", ")
		warning := f.d.Warnf(r.At(), "the chart of %s calls lookup for %s, which finds nothing offline", r.Name, kinds).
			WithHint("check that the output suits a cluster that has them, and then waive %s", LookupCode)
		r.Waive(warning, LookupCode, "")
	}
	var misprints diag.List
	r.WarnMisprints(&misprints)
	for _, warning := range misprints {
		r.Waive(warning, warning.Code, warning.Subject)
	}
	f.d.Add(misprints)
	if len(droppedHooks) > 0 {
		f.d.Infof(r.At(), "hooks of %s that are left out: %s", r.Name, strings.Join(droppedHooks, ", "))
	}
}

func reportUnstable(r *render.Release, o render.Object, d *diag.List) {
	const message = "%s %s of %s differs between two renders, so it would change with every build"
	d.Errorf(r.At(), message, o.Kind(), o.Name(), r.Name).
		WithHint("%s generates a password, key or time: give it a fixed value, or name an existing Secret", o.File)
}

// holdsSecret tells a Secret with content from a placeholder, which a controller fills in.
func holdsSecret(o render.Object) bool {
	if o.Kind() != "Secret" {
		return false
	}
	keys := slices.Concat(o.Node.Get("data").Entries(), o.Node.Get("stringData").Entries())
	return slices.ContainsFunc(keys, func(key yml.Field) bool { return key.Value.Str() != "" })
}

func warnPlainSecret(r *render.Release, o render.Object, d *diag.List) {
	const hint = "keep the bundle out of Git, or have the chart use an existing Secret; if it holds no secret, waive %s"
	warning := d.Warnf(r.At(), "Secret %s of %s is written into the bundle as plain text", o.Name(), r.Name).
		WithHint(hint, PlainSecretCode)
	r.Waive(warning, PlainSecretCode, "Secret/"+o.Name())
	r.Waive(warning, PlainSecretCode, "Secret/"+o.Name()+"@"+contentDigest(o))
}

// contentDigest lets a waiver vouch for a chart's default content, and for nothing that a user adds to it.
func contentDigest(secret render.Object) string {
	h := sha256.New()
	for _, key := range slices.Concat(secret.Node.Get("data").Entries(), secret.Node.Get("stringData").Entries()) {
		h.Write([]byte(key.Value.Str()))
	}
	return hex.EncodeToString(h.Sum(nil))[:12]
}
