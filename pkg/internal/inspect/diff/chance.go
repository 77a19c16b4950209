package diff

import (
	"slices"
	"strings"
	"sync"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// randomText stands for the part of a name or a value that a chart makes anew each time.
const randomText = "(random)"

// renderings are the objects of a release, and those of a second rendering, which is made when first asked for.
type renderings struct {
	release *render.Release
	first   map[kube.ID]render.Object
	second  func() map[kube.ID]render.Object
}

func renderingsOf(r *render.Release) renderings {
	second := sync.OnceValue(func() map[kube.ID]render.Object {
		return objectsOf(withObjects(r, r.ObjectsAgain()))
	})
	return renderings{release: r, first: objectsOf(r), second: second}
}

func withObjects(r *render.Release, objects []render.Object) *render.Release {
	changed := *r
	changed.Objects = objects
	return &changed
}

// replacesAnObject reports whether a chart's template gives an object of another name than before.
func replacesAnObject(before, after renderings) bool {
	type template struct{ file, kind string }
	left := map[template]bool{}
	for id, o := range before.first {
		if o.File != "" && after.first[id].Node == nil {
			left[template{o.File, id.Kind}] = true
		}
	}
	for id, o := range after.first {
		if before.first[id].Node == nil && left[template{o.File, id.Kind}] {
			return true
		}
	}
	return false
}

// withStableNames gives the objects that are named at random a name that stays, also where others refer to them.
func (r renderings) withStableNames(known secrets) renderings {
	first := r.release.Objects
	second := r.release.ObjectsAgain()
	sameTemplate := func(a, b render.Object) bool { return a.File == b.File && a.Kind() == b.Kind() }
	if !slices.EqualFunc(first, second, sameTemplate) {
		return r
	}
	var renamings []string
	taken := map[kube.ID]bool{}
	for i, o := range first {
		id := o.ID()
		id.Name = stablePart(o.Name(), second[i].Name())
		if id.Name != o.Name() && !taken[id] {
			taken[id] = true
			renamings = append(renamings, o.Name(), id.Name, second[i].Name(), id.Name)
		}
	}
	again := objectsOf(withObjects(r.release, known.renamed(second, renamings)))
	r.first = objectsOf(withObjects(r.release, known.renamed(first, renamings)))
	r.second = func() map[kube.ID]render.Object { return again }
	return r
}

// renamed leaves a text with a secret as it is, or it would not be recognised later.
func (s secrets) renamed(objects []render.Object, renamings []string) []render.Object {
	replacer := strings.NewReplacer(renamings...)
	replace := func(n *yml.Node) *yml.Node {
		if !n.Is(yml.String) || s.appearIn(n) {
			return n
		}
		return yml.Text(replacer.Replace(n.Text), n.Pos)
	}
	objects = slices.Clone(objects)
	for i, o := range objects {
		objects[i].Node = o.Node.ReplaceScalars(replace)
	}
	return objects
}

// stablePart returns the first of two renderings of a text, with randomText for the word in which they differ.
// If they differ in more than one, it stays whole, since a real change may lie between them.
func stablePart(text, again string) string {
	start := 0
	for start < min(len(text), len(again)) && text[start] == again[start] {
		start++
	}
	end := 0
	for end < min(len(text), len(again))-start && text[len(text)-1-end] == again[len(again)-1-end] {
		end++
	}
	for isAlphanumericAt(text, start-1) {
		start--
	}
	for end > 0 && isAlphanumericAt(text, len(text)-end) {
		end--
	}
	if text == again || strings.ContainsAny(text[start:len(text)-end], " \n,") {
		return text
	}
	return text[:start] + randomText + text[len(text)-end:]
}

// markRandom marks the fields of an object that would differ even if nothing had changed.
func (r renderings) markRandom(id kube.ID, fields []Change) {
	for i, c := range fields {
		if c.Old != nil && c.New != nil {
			second := r.second()[id].Node.Lookup(c.path)
			fields[i].Random = second != nil && !yml.Equal(second, c.New)
		}
	}
}

// withoutChance returns a field's value without its random part, which no install would repeat. A value that
// has been masked stays so.
func (r renderings) withoutChance(id kube.ID, path yml.Path, value *yml.Node) *yml.Node {
	second := r.second()[id].Node.Lookup(path)
	if !value.Is(yml.String) || !second.Is(yml.String) || !yml.Equal(value, r.first[id].Node.Lookup(path)) {
		return value
	}
	return yml.Text(stablePart(value.Text, second.Text), value.Pos)
}

// hideChance takes the random parts out of an object's changed fields, so that the same change reads the same.
func hideChance(id kube.ID, fields []Change, before, after renderings) {
	for i, c := range fields {
		if c.Random {
			fields[i].Old = before.withoutChance(id, c.path, c.Old)
			fields[i].New = after.withoutChance(id, c.path, c.New)
		}
	}
}
