package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// prober finds out which values are dead, by rendering a chart with them altered.
type prober struct {
	release  *render.Release
	baseline baseline
}

// deadInMaps returns the candidates that have no effect.
func (p prober) deadInMaps(candidates []candidate, scopes []scope) []candidate {
	var dead, maybeTested []candidate
	for _, c := range p.withoutEffect(candidates, changeValue) {
		// A template that only tests a value shows when the value goes. It has to name the key for that.
		if c.value.Kind != yml.Bool && anyScope(scopes, scope.namesValue, c.path) {
			maybeTested = append(maybeTested, c)
		} else {
			dead = append(dead, c)
		}
	}
	return p.unprinted(append(dead, p.withoutEffect(maybeTested, nullValue)...))
}

// unprinted leaves out the candidates that are printed on a line that varies anyway. A changed number
// or boolean does not show there, and a marker does.
func (p prober) unprinted(candidates []candidate) []candidate {
	if slices.Equal(p.baseline.first, p.baseline.second) {
		return candidates
	}
	return p.withoutEffect(candidates, markValue)
}

// deadInLists returns the candidates that have no effect although the map around them has one.
// Where that has none either, its use is only switched off.
func (p prober) deadInLists(candidates []candidate) []candidate {
	dead := p.withoutEffect(candidates, changeValue)
	dead = p.unprinted(p.withoutEffect(dead, removeValue))
	var parents []candidate
	listed := map[string]bool{}
	for _, c := range dead {
		parent := parentOf(c.path)
		if !listed[parent.String()] {
			listed[parent.String()] = true
			parents = append(parents, candidate{path: parent})
		}
	}
	switchedOff := map[string]bool{}
	for _, parent := range p.withoutEffect(parents, nullValue) {
		switchedOff[parent.path.String()] = true
	}
	return slices.DeleteFunc(dead, func(c candidate) bool { return switchedOff[parentOf(c.path).String()] })
}

// withoutEffect returns the candidates whose alteration leaves the output as it is. It alters all at
// once, and bisects only if the output differs and no marker in it says why.
func (p prober) withoutEffect(candidates []candidate, alter alteration) []candidate {
	if len(candidates) == 0 {
		return nil
	}
	if output, err := p.renderAltered(candidates, alter); err == nil {
		unprinted := withoutMarker(candidates, output.Files)
		if len(unprinted) < len(candidates) {
			return p.withoutEffect(unprinted, alter)
		}
		if p.baseline.matches(output.Files) {
			return candidates
		}
	}
	if len(candidates) == 1 {
		return nil
	}
	half := len(candidates) / 2
	return slices.Concat(p.withoutEffect(candidates[:half], alter), p.withoutEffect(candidates[half:], alter))
}

func (p prober) renderAltered(candidates []candidate, alter alteration) (*helm.Output, error) {
	request := p.release.Request
	draft := yml.NewDraft(request.Values)
	for i, c := range candidates {
		if altered := alter(c.value, markerFor(i)); altered != nil {
			request.Values = draft.Put(c.path, altered)
		} else {
			request.Values = draft.Delete(c.path)
		}
	}
	return p.release.Loaded.Render(request)
}

const markerStart = "aicrprobe"

// markerFor returns the text by which one candidate is recognised in the output.
func markerFor(index int) string { return fmt.Sprintf("%s%dx", markerStart, index) }

// withoutMarker returns the candidates whose markers are in none of the files.
func withoutMarker(candidates []candidate, files []helm.File) []candidate {
	printed := map[string]bool{}
	for _, f := range files {
		for _, after := range strings.Split(f.Text, markerStart)[1:] {
			if index, _, closed := strings.Cut(after, "x"); closed {
				printed[index] = true
			}
		}
	}
	var rest []candidate
	for i, c := range candidates {
		if !printed[strconv.Itoa(i)] {
			rest = append(rest, c)
		}
	}
	return rest
}

// alteration returns what takes the place of a value, or nil to remove its key.
type alteration func(value *yml.Node, marker string) *yml.Node

func nullValue(*yml.Node, string) *yml.Node { return &yml.Node{} }

func markValue(n *yml.Node, marker string) *yml.Node { return yml.Text(marker, n.Pos) }

// removeValue is for the keys in a list, where Helm keeps a null.
func removeValue(*yml.Node, string) *yml.Node { return nil }

// changeValue returns another value of the same kind, which holds the marker if it can.
func changeValue(n *yml.Node, marker string) *yml.Node {
	switch n.Kind {
	case yml.Bool:
		return &yml.Node{Kind: yml.Bool, Text: strconv.FormatBool(!n.IsTrue())}
	case yml.Number:
		if n.Float() == 0 {
			return yml.Int(1, n.Pos)
		}
		return yml.Int(0, n.Pos)
	case yml.Map:
		changed := yml.NewMap(n.Pos, slices.Clone(n.Fields)...)
		for i, f := range changed.Fields {
			changed.Fields[i].Value = changeValue(f.Value, marker)
		}
		return changed.With(marker, yml.Text(marker, n.Pos))
	case yml.List:
		item := yml.Text(marker, n.Pos)
		if len(n.Items) > 0 {
			item = changeValue(n.Items[0], marker)
		}
		return yml.NewList(n.Pos, append([]*yml.Node{item}, n.Items...)...)
	default:
		return yml.Text(marker, n.Pos)
	}
}
