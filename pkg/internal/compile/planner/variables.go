package planner

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/compile/template"
)

const (
	// maxInsertedSize bounds what variables and files add to one bundle, since a few short references
	// can repeat a large one.
	maxInsertedSize = 32 << 20
	// nodeSize is counted for each value and each line, besides the text.
	nodeSize = 32
)

// variables are those of one bundle, with a record of what has read them.
type variables struct {
	// all has given over defaults.
	all, given, defaults *yml.Node
	// wanted holds each path that something has asked for, whether or not it has a value.
	wanted map[string]yml.Path
	// readAt holds the variables behind each value that has a reference to one.
	readAt map[diag.Pos][]yml.Path
	// inserted is the size of what references have brought in so far.
	inserted int
}

func newVariables(r *resolve.Recipe) *variables {
	return &variables{
		all:      r.AllVars(),
		given:    r.Vars,
		defaults: r.DefaultVars,
		wanted:   map[string]yml.Path{},
		readAt:   map[diag.Pos][]yml.Path{},
	}
}

// hasValue follows the shell's ${VAR:-fallback}, to which empty text is no value. False and 0 are values.
func hasValue(n *yml.Node) bool { return isCollection(n) || n.Str() != "" }

// read returns a variable or a part of one, or nil, for the reference at pos.
func (v *variables) read(path yml.Path, pos diag.Pos) *yml.Node {
	v.wanted[path.String()] = path
	value := v.all.Lookup(path)
	const mostNotes = 8
	known := v.readAt[pos]
	isNew := !slices.ContainsFunc(known, func(other yml.Path) bool { return slices.Equal(other, path) })
	if value != nil && isNew && len(known) < mostNotes {
		v.readAt[pos] = append(known, path)
	}
	return value
}

// forTemplate returns the variables that a manifest reads as .Vars. With just those, the clusters of a
// fleet share its rendering although their other variables differ.
func (v *variables) forTemplate(files *catalog.Files, src *diag.Source) *yml.Node {
	if v.all == nil || !template.IsTemplate(src) {
		return nil
	}
	paths := catalog.Remember(files, "vars of "+src.Name, func() []yml.Path { return template.VarsRead(src) })
	vars := yml.NewMap(diag.Pos{})
	for _, path := range paths {
		v.wanted[path.String()] = path
	}
	for _, path := range paths {
		if len(path) == 0 {
			return v.all
		}
		vars = vars.With(path[0].Key, v.all.Get(path[0].Key))
	}
	return vars
}

// spend returns a value that a reference brings in, or empty text once they have brought too much.
func (v *variables) spend(value *yml.Node, pos diag.Pos, d *diag.List) *yml.Node {
	if v.inserted > maxInsertedSize {
		return yml.Text("", pos)
	}
	value.Walk(func(_ yml.Path, n *yml.Node) bool {
		v.inserted += len(n.Text) + nodeSize*(1+strings.Count(n.Text, "\n"))
		for _, field := range n.Fields {
			v.inserted += len(field.Key)
		}
		return v.inserted <= maxInsertedSize
	})
	if v.inserted > maxInsertedSize {
		d.Errorf(pos, "references bring more than the limit of %d MiB into the bundle", maxInsertedSize>>20).
			WithHint("refer to large variables and files less often, or split the recipe")
		return yml.Text("", pos)
	}
	return value
}

func (v *variables) reportMissing(path yml.Path, pos diag.Pos, d *diag.List) {
	e := d.Errorf(pos, "the variable %s has no value", path).WithID(diag.UnknownVariable).
		WithHint("give it with --var %s=VALUE, in a --var-file or under vars, or write %svars.%s:-FALLBACK}",
			path, referenceStart, path)
	known := path
	for len(known) > 0 && v.all.Lookup(known) == nil {
		known = known[:len(known)-1]
	}
	if len(known) == len(path) {
		return // it is null, and explain adds where
	}
	parent := v.all.Lookup(known)
	if len(known) > 0 && !parent.Is(yml.Map) {
		e.WithNote(parent.Pos, "%s is %s", known, parent.Kind)
	}
	if near := diag.Nearest(path[len(known)].Key, parent.Keys()); near != "" {
		e.WithNote(parent.KeyAt(near), "did you mean %s?", append(slices.Clip(known), yml.Key(near)))
	}
}

// explain returns the diagnostics of one component without those that only follow from a variable that
// has no value. One that is about a reference also says where its variables are set.
func (v *variables) explain(found diag.List) diag.List {
	missingAt := map[diag.Pos]bool{}
	for _, f := range found {
		if f.ID == diag.UnknownVariable {
			missingAt[f.Pos] = true
		}
	}
	var explained diag.List
	for _, f := range found {
		isMissing := func(note diag.Note) bool { return missingAt[note.Pos] }
		follows := missingAt[f.Pos] || slices.ContainsFunc(f.Notes, isMissing) ||
			f.ID == template.Failed && len(missingAt) > 0
		if f.ID == diag.UnknownVariable || !follows {
			explained = append(explained, v.withOrigins(f))
		}
	}
	return explained
}

func (v *variables) withOrigins(shared *diag.Diagnostic) *diag.Diagnostic {
	f := *shared
	f.Notes = slices.Clip(f.Notes)
	for _, path := range v.readAt[f.Pos] {
		f.WithNote(v.all.Lookup(path).Pos, "the variable %s is set here", path)
	}
	return &f
}

// report warns of what has had no effect, once all components are planned. Defaults are there for the
// clusters that need them, so only given variables must be read.
func (v *variables) report(d *diag.List) {
	if v.all == nil {
		return
	}
	wanted := slices.Collect(maps.Values(v.wanted))
	for _, path := range wanted {
		warnUnreplaced(v.all.Lookup(path), "a variable", d)
	}
	if !d.HasErrors() { // an error may have kept a reader from being reached
		warnUnread(v.given, nil, wanted, d)
	}
}

// warnUnread reports the entries of the map at path that no wanted path leads to. Each of those starts
// with path.
func warnUnread(given *yml.Node, path yml.Path, wanted []yml.Path, d *diag.List) {
	byKey := map[string][]yml.Path{}
	for _, w := range wanted {
		if len(w) == len(path) {
			return
		}
		byKey[w[len(path)].Key] = append(byKey[w[len(path)].Key], w)
	}
	var unmet []string
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if given.Get(key) == nil {
			unmet = append(unmet, key)
		}
	}
	for _, entry := range given.Entries() {
		own := append(slices.Clip(path), yml.Key(entry.Key))
		if readers := byKey[entry.Key]; readers != nil {
			warnUnread(entry.Value, own, readers, d)
			continue
		}
		w := d.Warnf(entry.Pos, "the variable %s is given, but nothing reads it", own).WithID(diag.UnreadVariable).
			WithHint("remove it, or write %svars.%s} in a value of an enabled component", referenceStart, own)
		w.Subject = own.String()
		if near := diag.Nearest(entry.Key, unmet); near != "" {
			w.WithHint("did you mean %q?", near)
		}
	}
}

// recordIn returns a recipe's tree with only the variables that were read. The others may be meant for
// other clusters, and must neither reach this one's bundle nor change it.
func (v *variables) recordIn(recipe *yml.Node) *yml.Node {
	if v.all == nil {
		return recipe
	}
	return recipe.With("vars", v.onlyRead(v.given)).With("defaultVars", v.onlyRead(v.defaults))
}

// onlyRead returns the parts of vars that were asked for, or nil if there are none.
func (v *variables) onlyRead(vars *yml.Node) *yml.Node {
	kept := yml.NewMap(vars.At())
	draft := yml.NewDraft(kept)
	for _, name := range slices.Sorted(maps.Keys(v.wanted)) {
		// What is not a map counts whole, since it hides all that an earlier layer has below it.
		path := v.wanted[name]
		depth := 0
		for depth < len(path) && vars.Lookup(path[:depth]).Is(yml.Map) {
			depth++
		}
		if value := vars.Lookup(path[:depth]); value != nil {
			kept = draft.Put(path[:depth], value)
		}
	}
	if kept.IsEmpty() {
		return nil
	}
	return kept
}
