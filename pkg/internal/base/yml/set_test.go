package yml

import (
	"fmt"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
)

func TestSet(t *testing.T) {
	const text = "{a: &a {k: 1}, b: *a, l: [{k: 1}]}"
	for assignment, want := range map[string]string{
		"a.k=1.10":    `{"a":{"k":"1.10"},"b":{"k":1},"l":[{"k":1}]}`,
		`a.x\.y=null`: `{"a":{"k":1,"x.y":null},"b":{"k":1},"l":[{"k":1}]}`,
		"l[0].k=":     `{"a":{"k":1},"b":{"k":1},"l":[{"k":""}]}`,
		`l[1]={2,\,}`: `{"a":{"k":1},"b":{"k":1},"l":[{"k":1},[2,","]]}`,
		"l[2]=x":      "obstacle at l",
		"a.k.z=x":     "obstacle at a.k",
		"a..k=x":      "it has an empty key",
		"l[-1]=x":     "a list index must be a small number in brackets, as in [0]",
		"l[0]k=x":     "a dot must follow a list index",
	} {
		tree := parse(t, text)
		key, value, _ := CutAssignment(assignment)
		path, err := ParsePath(key)
		got := fmt.Sprint(err)
		if _, at, found := tree.Obstacle(path); found {
			got = "obstacle at " + at.String()
		} else if err == nil {
			set := tree.Set(path, ParseSetValue(value, diag.Pos{}))
			got = set.String()
			if set.Lookup(path).Overrode != tree.Lookup(path) || !Equal(tree, parse(t, text)) {
				t.Errorf("%s lost the old value", assignment)
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", assignment, got, want)
		}
	}
}
