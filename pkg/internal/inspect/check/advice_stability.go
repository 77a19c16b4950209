package check

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// checkStability warns of output that the values alone do not decide.
func checkStability(r *render.Release, base baseline, d *diag.List) {
	if kinds := r.Output.Lookups; len(kinds) > 0 {
		text := "its chart looks up " + strings.Join(kinds, ", ") +
			" in the cluster, so it may install other objects than were checked"
		newWarning(d, DependsOnCluster, r, "", r.At(), text).
			WithHint("this check and Argo CD render it as if nothing were found; " +
				"if the chart has a value that replaces the lookup, set it")
	}
	kept := sync.OnceValue(func() []render.Object { return objectsOverItself(r) })
	for _, first := range base.first {
		i := slices.IndexFunc(base.second, func(f helm.File) bool { return f.Name == first.Name })
		if i >= 0 && base.second[i] != first {
			reportUnstableFile(r, first, base.second[i], kept(), d)
		}
	}
}

// objectsOverItself returns the objects of a chart whose lookup finds those of its first rendering, or nil.
func objectsOverItself(r *render.Release) []render.Object {
	if len(r.Output.Lookups) == 0 {
		return nil
	}
	request := r.Request
	request.Lookup = func(_, kind, namespace, name string) *yml.Node {
		for _, o := range r.Objects {
			if o.Kind() == kind && o.Name() == name && cmp.Or(o.Namespace(), r.Namespace) == namespace {
				return withFoldedData(o.Object).Node
			}
		}
		return nil
	}
	return r.With(request).Objects
}

// reportUnstableFile passes over the objects that are among kept: the chart keeps what it has once generated.
func reportUnstableFile(r *render.Release, first, second helm.File, kept []render.Object, d *diag.List) {
	// Text that does not parse has no objects to name.
	before, _ := render.Parse([]helm.File{first})
	after, _ := render.Parse([]helm.File{second})
	before = r.Patched(before)
	after = r.Patched(after)
	for i, o := range before {
		isKept := slices.ContainsFunc(kept, func(again render.Object) bool { return yml.Equal(o.Node, again.Node) })
		if runsAt(o, "test") || isKept {
			continue
		}
		subject := subjectOf(o)
		what := "it"
		if i < len(after) {
			if yml.Equal(o.Node, after[i].Node) {
				continue
			}
			if o.Name() != after[i].Name() {
				subject = o.Kind() // a waiver needs a subject that stays
			}
			if path := firstChangedScalar(o.Node, after[i].Node); path != "" {
				what = path
			}
		}
		newWarning(d, UnstableOutput, r, subject, r.At(), what+" differs between two renders of the same values").
			WithHint("%s generates it, so a GitOps tool sees drift and an upgrade may replace it; "+
				"give the chart a fixed value or an existing Secret", o.File)
	}
}

// firstChangedScalar returns the path of the first scalar of before that after does not have, or "".
func firstChangedScalar(before, after *yml.Node) string {
	changed := ""
	before.Walk(func(path yml.Path, n *yml.Node) bool {
		if changed == "" && n.IsScalar() && !yml.Equal(n, after.Lookup(path)) {
			changed = path.String()
		}
		return changed == ""
	})
	return changed
}

// baseline is a release's output from two equal requests.
type baseline struct{ first, second []helm.File }

// newBaseline renders the chart again only if its templates could give another output.
func newBaseline(r *render.Release, scopes []scope) baseline {
	base := baseline{first: r.Output.Files, second: r.Output.Files}
	if !slices.ContainsFunc(scopes, scope.callsUnstableFunction) {
		return base
	}
	if again, err := r.Loaded.Render(r.Request); err == nil {
		base.second = again.Files
	}
	return base
}

// matches reports whether files are the baseline's, apart from the lines that vary anyway.
func (b baseline) matches(files []helm.File) bool {
	if len(files) != len(b.first) || len(files) != len(b.second) {
		return false
	}
	for i, f := range files {
		if f != b.first[i] && !matchesStableLines(f.Text, b.first[i].Text, b.second[i].Text) {
			return false
		}
	}
	return true
}

// matchesStableLines reports whether text has all the lines on which first and second agree.
func matchesStableLines(text, first, second string) bool {
	lines := strings.Split(text, "\n")
	firstLines := strings.Split(first, "\n")
	secondLines := strings.Split(second, "\n")
	if len(lines) != len(firstLines) || len(lines) != len(secondLines) {
		return false
	}
	for i, line := range lines {
		isStable := firstLines[i] == secondLines[i]
		if isStable && line != firstLines[i] {
			return false
		}
	}
	return true
}
