package plan

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/template"
)

// rendering is a manifest file in one context. Bundles share it, so nothing in it is changed.
type rendering struct {
	objects     []kube.Object
	diagnostics diag.List
	text        func() []byte
}

func (c *component) render(src *diag.Source, context template.Context) *rendering {
	key := "manifest " + src.Name
	if template.IsTemplate(src) {
		key = fmt.Sprintf("%s %q %x", key, []string{context.Component, context.Release, context.Namespace, context.ChartName, context.ChartVersion},
			sha256.Sum256(yml.Encode(context.Values)))
	}
	return catalog.Remember(c.recipe.Catalog.Files, key, func() *rendering {
		r := &rendering{}
		r.objects = template.Render(src, context, &r.diagnostics)
		r.text = sync.OnceValue(func() []byte { return kube.Encode(r.objects) })
		return r
	})
}

// YAML returns the manifest's objects as text, which the caller must not change.
func (m Manifest) YAML() []byte {
	if m.origin != nil && slices.Equal(m.Objects, m.origin.objects) {
		return m.origin.text()
	}
	return kube.Encode(m.Objects)
}
