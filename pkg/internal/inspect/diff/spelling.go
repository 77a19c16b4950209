package diff

import (
	"slices"
	"sync"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// withoutSpellings leaves out the fields that the API server stores alike, such as 1024Mi and 1Gi, or an
// empty text and none. A default that is written out stays a change, since the installer then owns the field.
func (c comparison) withoutSpellings(o objectPair, fields []Change) []Change {
	stored := sync.OnceValues(func() (*yml.Node, *yml.Node) {
		return c.server.Default(o.before.Object).Node, c.server.Default(o.after.Object).Node
	})
	return slices.DeleteFunc(fields, func(field Change) bool {
		// In a list that has grown or shrunk, a path can lead to another item than the changed one.
		isAtPath := o.before.Node.Lookup(field.path) == field.Old && o.after.Node.Lookup(field.path) == field.New
		bothBlank := isBlank(field.Old) && isBlank(field.New)
		bothScalars := field.Old.IsScalar() && field.New.IsScalar()
		if !isAtPath || !bothBlank && !bothScalars {
			return false
		}
		before, after := stored()
		// A field that the server does not know is in neither.
		isKnown := before.Lookup(field.path) != nil
		return (bothBlank || isKnown) && yml.Equal(before.Lookup(field.path), after.Lookup(field.path))
	})
}

func isBlank(n *yml.Node) bool {
	return n == nil || n.Is(yml.Null) || n.Is(yml.String) && n.Text == "" ||
		!n.IsScalar() && len(n.Entries())+len(n.List()) == 0
}
