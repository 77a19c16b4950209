package yml

import (
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

type sample struct {
	Origin
	Version string            `json:"version" required:"true"`
	Count   int               `json:"count,omitempty"`
	Wait    *bool             `json:"wait,omitempty"`
	Paths   []Path            `json:"paths,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
}

func TestDecode(t *testing.T) {
	for text, want := range map[string]string{
		"count: 1":   `f:1:1: error: the document needs a value for "version"`,
		"verison: 1": "f:1:1: error: unknown field \"verison\" in the document\n  hint: did you mean \"version\"?",
		"version: [1]\ncount: -1\nwait: 'true'\npaths: [a., null]\nlabels: x": `
f:1:10: error: version must be text, not a list
f:2:8: error: count must be a whole number, 0 or more, not -1
f:3:7: error: wait must be a boolean, not text
f:4:9: error: "a." is not a path into values: it has an empty key
f:4:13: error: an item of paths is empty
f:5:9: error: labels must be a map, not text`,
	} {
		var d diag.List
		Decode(parse(t, text), &sample{}, &d)
		testcatalog.Expect(t, d, want)
	}
	var d diag.List
	var s sample
	Decode(parse(t, `{labels: {a: no}, paths: ['a\.b'], wait: off, version: 1.10}`), &s, &d)
	testcatalog.Equal(t, d.String()+string(Marshal(s)), `
version: "1.10"
wait: false
paths:
  - a\.b
labels:
  a: "no"`)
}
