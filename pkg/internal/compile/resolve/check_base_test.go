package resolve

import "testing"

func TestAKustomizeURLIsRefusedWithItsThreeFields(t *testing.T) {
	hints := map[string]string{
		`source: "file:///repo//sub?ref=v1"`:                 "source: file:///repo, path: sub, tag: v1",
		`source: "github.com/o/r/a/b?version=v2"`:            "source: github.com/o/r, path: a/b, tag: v2",
		`source: "git@github.com:o/r/a", path: b`:            "source: git@github.com:o/r, path: a/b",
		`source: "https://h.example/o/r.git/a", path: .`:     "source: https://h.example/o/r.git, path: a",
		`source: "https://h.example/o/_git/r/a"`:             "source: https://h.example/o/_git/r, path: a",
		`source: "git::https://h.example/r", path: a`:        "source: https://h.example/r, path: a",
		`source: "ssh://h.example/r?timeout=9", path: a`:     "source: ssh://h.example/r, path: a",
		`source: "https://h.example/group/sub/r", path: a`:   "",
		`source: "https://github.com/o/r.git/", path: a`:     "",
		`source: "https://github.com/o/r/x", version: 1.0.0`: "",
	}
	for fields, want := range hints {
		t.Run(fields, func(t *testing.T) {
			overlay := "eks criteria: {service: eks}, componentRefs: [{name: app, " + fields + "}]"
			_, d := Resolve(load(t, overlay, ""), eks())
			if want == "" && len(d) > 0 {
				t.Errorf("got %s", d)
			}
			if want != "" && (len(d) != 1 || d[0].Hint != "write "+want) {
				t.Errorf("got %s, want the hint %q", d, want)
			}
		})
	}
}
