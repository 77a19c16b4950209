// Package schema describes the files that users write as JSON Schema, from the types that read them.
// A property's description is the comment on its field.
package schema

import (
	"reflect"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/lockfile"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Kind is one kind of file.
type Kind struct {
	// Name is what users call it.
	Name string
	// Kind is what its kind field says.
	Kind string

	versions []string
	// shape is a function, since some shapes are put together, and every run lists the kinds.
	shape func() reflect.Type
}

// Kinds returns each kind of file that users write.
func Kinds() []Kind {
	shared := spec.APIVersions()
	own := []string{spec.OwnAPIVersion}
	return []Kind{
		{Name: "registry", Kind: spec.KindRegistry, versions: shared, shape: reflect.TypeFor[spec.Registry]},
		{Name: "overlay", Kind: spec.KindOverlay, versions: shared, shape: reflect.TypeFor[spec.Overlay]},
		{Name: "mixin", Kind: spec.KindMixin, versions: shared, shape: reflect.TypeFor[spec.Mixin]},
		{Name: "recipe", Kind: spec.KindRecipe, versions: shared, shape: reflect.TypeFor[spec.Recipe]},
		{Name: "snapshot", Kind: spec.KindSnapshot, versions: shared, shape: reflect.TypeFor[spec.Snapshot]},
		{Name: "config", Kind: settings.Kind, versions: shared, shape: settings.ConfigShape},
		{Name: "fleet", Kind: settings.KindFleet, versions: own, shape: settings.FleetShape},
		{Name: "lock", Kind: lockfile.Kind, versions: own, shape: reflect.TypeFor[lockfile.File]},
	}
}

// Find returns the kind with that name or kind, in any case.
func Find(name string) (Kind, bool) {
	for _, kind := range Kinds() {
		if strings.EqualFold(name, kind.Name) || strings.EqualFold(name, kind.Kind) {
			return kind, true
		}
	}
	return Kind{}, false
}

// JSON returns the kind's schema, in the draft that yaml-language-server knows best.
func (k Kind) JSON() []byte {
	root := newGenerator().schemaOf(k.shape(), owner{})
	root.Schema = "http://json-schema.org/draft-07/schema#"
	root.Title = "aicr " + k.Name
	root.Type = []string{"object"}
	root.Properties["kind"].Enum = []string{k.Kind}
	root.Properties["apiVersion"].Enum = k.versions
	return yml.MarshalJSON(root)
}
