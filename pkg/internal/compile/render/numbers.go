package render

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// MisprintCode is the code of the warning of WarnMisprints.
const MisprintCode = "misprinted-number"

// WarnMisprints warns of each integer among the values that the chart prints as something else. Helm
// holds every number of a values file as a float, so 2097152 comes out as 2.097152e+06.
func (r *Release) WarnMisprints(d *diag.List) {
	if r.Output == nil {
		return
	}
	suspects := suspectTexts(r.Objects)
	if suspects == "" {
		return
	}
	r.Request.Values.Walk(func(path yml.Path, n *yml.Node) bool {
		for _, form := range misprintsOf(n) {
			if count := strings.Count(suspects, form); count > 0 && r.countWithout(path, form) < count {
				r.warnMisprint(path, n, form, d)
				break
			}
		}
		return true
	})
}

func (r *Release) warnMisprint(path yml.Path, n *yml.Node, form string, d *diag.List) {
	const hint = "Helm reads a number in a values file as a float; give it as text: %q in a file, " +
		`or --set-json '%s:%s="%s"'`
	warning := d.Warnf(n.Pos, "%s, %s: the chart prints %s as %s", r.Name, path, n.Text, form).
		WithHint(hint, n.Text, r.Component, path, n.Text)
	warning.Code = MisprintCode
	warning.Release = r.Name
	warning.Subject = path.String()
}

// misprintsOf returns what an integer can turn into: the result of a printf verb that takes no float,
// and a number with an exponent.
func misprintsOf(n *yml.Node) []string {
	f := n.Float()
	if !n.Is(yml.Number) || f != math.Trunc(f) {
		return nil
	}
	printed := strconv.FormatFloat(f, 'g', -1, 64)
	forms := []string{fmt.Sprintf("%%!d(float64=%s)", printed)}
	if strings.Contains(printed, "e+") && !strings.ContainsAny(n.Text, "eE") {
		forms = append(forms, printed)
	}
	return forms
}

// countWithout counts a misprint in the output for another value at path, to tell it from the chart's own text.
func (r *Release) countWithout(path yml.Path, form string) int {
	value := r.Request.Values.Lookup(path)
	request := r.Request
	request.Values = request.Values.Put(path, yml.From(value.Float()*2+1))
	other, _ := newRendering(r.Loaded.Render(request))
	if other.err != nil {
		return 0
	}
	return strings.Count(suspectTexts(r.Patched(other.objects)), form)
}

// suspectTexts joins the texts of templates' objects that may hold a misprint. One that is still a
// number in YAML has done no harm.
func suspectTexts(objects []Object) string {
	var suspects strings.Builder
	add := func(text string) {
		if strings.Contains(text, "e+") || strings.Contains(text, "(float64=") {
			suspects.WriteString(text + "\n")
		}
	}
	for _, o := range objects {
		if o.FromCRDs {
			continue
		}
		o.Node.Walk(func(_ yml.Path, n *yml.Node) bool {
			if n.Kind == yml.String {
				add(n.Text)
			}
			return true
		})
		if o.Kind() == "Secret" {
			for _, key := range o.Node.Get("data").Entries() {
				decoded, _ := base64.StdEncoding.DecodeString(key.Value.Str()) // the check reports what is not base64
				add(string(decoded))
			}
		}
	}
	return suspects.String()
}
