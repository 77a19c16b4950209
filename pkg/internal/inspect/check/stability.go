package check

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// baseline is a release's output from two equal requests.
type baseline struct{ first, second []helm.File }

// matches reports whether files are the baseline's, apart from the lines that vary anyway.
func (b baseline) matches(files []helm.File) bool {
	if len(files) != len(b.first) || len(files) != len(b.second) {
		return false
	}
	for i, f := range files {
		if f == b.first[i] {
			continue
		}
		got := strings.Split(f.Text, "\n")
		first := strings.Split(b.first[i].Text, "\n")
		second := strings.Split(b.second[i].Text, "\n")
		if len(got) != len(first) || len(got) != len(second) {
			return false
		}
		for line := range got {
			if got[line] != first[line] && first[line] == second[line] {
				return false
			}
		}
	}
	return true
}

// mayVary reports whether the templates name a function whose result differs between calls.
func (s scope) mayVary() bool {
	return slices.ContainsFunc([]string{
		"randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes", "randInt", "shuffle", "uuidv4", "now", "ago",
		"genCA", "genCAWithKey", "genPrivateKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert",
		"genSignedCertWithKey", "htpasswd", "bcrypt", "encryptAES",
	}, func(function string) bool { return s.words[function] })
}

// checkStability warns of output that the values alone do not decide.
func checkStability(r *render.Release, scopes []scope, d *diag.List) baseline {
	if kinds := r.Output.Lookups; len(kinds) > 0 {
		newFinding(d, diag.Warning, DependsOnCluster, r, "", r.At(), "its chart looks up "+strings.Join(kinds, ", ")+" in the cluster, so it may install other objects than were checked").
			WithHint("this check and Argo CD render it as if nothing were found; if the chart has a value that replaces the lookup, set it")
	}
	base := baseline{r.Output.Files, r.Output.Files}
	if !slices.ContainsFunc(scopes, scope.mayVary) {
		return base
	}
	again, err := r.Loaded.Render(r.Request)
	if err != nil {
		return base
	}
	base.second = again.Files
	for _, f := range base.first {
		i := slices.IndexFunc(base.second, func(other helm.File) bool { return other.Name == f.Name })
		if i >= 0 && base.second[i] != f {
			reportUnstable(r, f, base.second[i], d)
		}
	}
	return base
}

func reportUnstable(r *render.Release, first, second helm.File, d *diag.List) {
	// Text that does not parse has no objects to name.
	before, _ := render.Parse([]helm.File{first})
	after, _ := render.Parse([]helm.File{second})
	for i, o := range before {
		if i < len(after) && yml.Equal(o.Node, after[i].Node) || runsAt(o, "test") {
			continue
		}
		subject := subjectOf(o)
		where := "it"
		if i < len(after) && o.Name() != after[i].Name() {
			subject = o.Kind() // a waiver needs a subject that stays
		}
		o.Node.Walk(func(path yml.Path, n *yml.Node) bool {
			if where == "it" && i < len(after) && n.IsScalar() && !yml.Equal(n, after[i].Node.Lookup(path)) {
				where = path.String()
			}
			return where == "it"
		})
		newFinding(d, diag.Warning, UnstableOutput, r, subject, r.At(), where+" differs between two renders of the same values").
			WithHint("%s generates it, so a GitOps tool sees drift and an upgrade may replace it; give the chart a fixed value or an existing Secret", o.File)
	}
}
