package recipe_test

import (
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
	"github.com/aicr/aicr/pkg/recipe"
)

func resolveEKS(t *testing.T) *recipe.Recipe {
	t.Helper()
	testcatalog.Write(t, files)
	r, d := load(t, external("c")).Resolve(recipe.Query{Criteria: recipe.Criteria{Service: "eks"}})
	if r == nil {
		t.Fatal(d)
	}
	return r
}

func TestSelect(t *testing.T) {
	r := resolveEKS(t)
	for _, c := range []struct{ selector, yaml, json, text string }{
		{selector: "components.app.values.b", yaml: `"on"`, json: `"on"`, text: "on"},
		{selector: ".components.app.values.c", yaml: "1.5", json: "1.5"},
		{selector: "deploymentOrder[1]", yaml: "app", json: `"app"`, text: "app"},
	} {
		selection, d := r.Select(c.selector)
		if len(d) > 0 {
			t.Fatal(d)
		}
		testcatalog.Equal(t, string(selection.YAML()), c.yaml)
		testcatalog.Equal(t, string(selection.JSON()), c.json)
		text, isText := selection.Text()
		if text != c.text || isText != (c.text != "") {
			t.Errorf("%s has the text %q, %t", c.selector, text, isText)
		}
	}
}

func TestSelectSaysWhatThereIsInstead(t *testing.T) {
	r := resolveEKS(t)
	for selector, hint := range map[string]string{
		"component.app":       `did you mean "components"?`,
		"deploymentOrder.app": "deploymentOrder is a list of length 2, whose items are written [0], [1] and so on",
		"criteria.os.name":    "criteria.os is text",
	} {
		selection, d := r.Select(selector)
		if selection != nil || len(d) != 1 || d[0].Class != diag.NotFound {
			t.Fatalf("%s gave %v and %s", selector, selection, d)
		}
		testcatalog.Equal(t, d[0].Hint, hint)
	}
}
