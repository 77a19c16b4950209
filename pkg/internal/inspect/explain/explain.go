// Package explain says where the parts of a plan came from.
package explain

import (
	"fmt"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/secret"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Origin is a value and what set it.
type Origin struct {
	Value *yml.Node `json:"value"`
	Place
}

func originOf(n *yml.Node) Origin { return Origin{Value: n, Place: placeOf(n.Pos)} }

// Place is a line of a file, a flag or a default rule.
type Place struct {
	// File is the flag or rule where there is no Line.
	File   string `json:"file"`
	Line   int32  `json:"line,omitempty"`
	Column int32  `json:"column,omitempty"`
	// Layer says what the file is, as in "overlay eks".
	Layer string `json:"layer,omitempty"`
}

func placeOf(pos diag.Pos) Place {
	if pos.Source == nil {
		return Place{}
	}
	place := Place{File: pos.File(), Layer: pos.Source.Role}
	if pos.Line != 0 {
		place.Line = pos.Line
		place.Column = pos.Col
	}
	return place
}

// String returns file:line and the layer.
func (p Place) String() string {
	text := p.File
	if p.Line > 0 {
		text += fmt.Sprintf(":%d", p.Line)
	}
	if p.Layer != "" {
		text += " (" + p.Layer + ")"
	}
	return text
}

// Value is the history of one value.
type Value struct {
	Path string `json:"path"`
	Origin
	// Dynamic is true for a value in cluster-values.yaml.
	Dynamic bool `json:"dynamic,omitempty"`
	// Overrode lists the earlier values, the latest first.
	Overrode []Origin `json:"overrode,omitempty"`

	// unasked is true below the path that the user named. place says whether the value is a credential.
	unasked bool
	place   secret.Place
}

// history returns the value at path and all that it replaced, also where a parent was replaced whole.
func history(root *yml.Node, path yml.Path) []*yml.Node {
	var found []*yml.Node
	for n := root; n != nil; n = n.Overrode {
		// A null above the path has removed the value.
		if len(path) == 0 || n.Kind == yml.Null {
			found = append(found, n)
			continue
		}
		found = append(found, history(n.Lookup(path[:1]), path[1:])...)
	}
	return found
}

// newValue takes the nodes that were given for a value, the latest first.
func newValue(path string, nodes []*yml.Node) Value {
	v := Value{Path: path, Origin: originOf(nodes[0])}
	for _, n := range nodes[1:] {
		v.Overrode = append(v.Overrode, originOf(n))
	}
	return v
}

// shown returns an origin of the value, without a credential that the user has not asked for.
func (v Value) shown(o Origin) Origin {
	if o.Line == 0 { // one flag may set a credential beside this value
		o.File = secret.Replace(o.File, secret.InArgument(o.File))
	}
	if !v.unasked || isReference(o.Value) || len(o.Value.Secrets(v.place)) == 0 {
		return o
	}
	o.Value = yml.Text(secret.Placeholder, o.Value.Pos)
	if flag, _, hasValue := strings.Cut(o.File, "="); hasValue && o.Line == 0 {
		o.File = flag + "=" + secret.Placeholder
	}
	return o
}

func (v Value) write(b *strings.Builder) {
	latest := v.shown(v.Origin)
	fmt.Fprintf(b, "%s = %s", v.Path, latest.Value.AppendJSON(nil))
	if v.Dynamic {
		b.WriteString(" (in cluster-values.yaml)")
	}
	fmt.Fprintf(b, "\n  set by %s\n", latest.Place)
	for _, old := range v.Overrode {
		old = v.shown(old)
		fmt.Fprintf(b, "  over %s from %s\n", old.Value, old.Place)
	}
}
