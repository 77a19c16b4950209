package sveltos

import (
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

type selector struct {
	MatchLabels      map[string]string `json:"matchLabels,omitempty"`
	MatchExpressions []expression      `json:"matchExpressions,omitempty"`
}

type expression struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values,omitempty"`
}

// parseSelector reads --cluster-selector. metav1.ParseToLabelSelector would refuse !=, and lose one
// of two terms with the same key.
func parseSelector(options settings.Options, d *diag.List) selector {
	out := selector{MatchLabels: map[string]string{}}
	pos := options.Origins.At("cluster-selector", options.ClusterSelector)
	requirements, err := labels.ParseToRequirements(options.ClusterSelector)
	if err != nil {
		d.Errorf(pos, "this is not a label selector: %v", err).WithHint("write it as in site=ams,env in (prod,stage)")
	} else if len(requirements) == 0 {
		d.Errorf(diag.Pos{}, "--cluster-selector is required: it says which clusters get the bundle").
			WithHint("write it as in site=ams")
	}
	for _, r := range requirements {
		term := expression{Key: r.Key(), Operator: operatorName(r.Operator()), Values: r.Values().List()}
		_, taken := out.MatchLabels[term.Key]
		switch {
		case term.Operator == "":
			d.Errorf(pos, "a cluster selector cannot compare numbers")
		case term.Operator == "In" && len(term.Values) == 1 && !taken:
			out.MatchLabels[term.Key] = term.Values[0]
		default:
			out.MatchExpressions = append(out.MatchExpressions, term)
		}
	}
	return out
}

func operatorName(operator selection.Operator) string {
	switch operator {
	case selection.Equals, selection.DoubleEquals, selection.In:
		return "In"
	case selection.NotEquals, selection.NotIn:
		return "NotIn"
	case selection.Exists:
		return "Exists"
	case selection.DoesNotExist:
		return "DoesNotExist"
	}
	return ""
}
