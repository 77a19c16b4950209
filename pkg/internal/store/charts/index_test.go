package charts

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func indexSpellings() []string {
	return []string{
		"apiVersion: v1\nentries:\n  a:\n  - notes: |\n      app:\n  app:\n  - version: 1.10\n    urls:\n" +
			"    - u\n  z: []\ngenerated: now\n",
		"\ufeff---\r\nentries:\r\n    # note\r\n    \"app\":\r\n" +
			"        -   version: 1.10\r\n\r\n            urls: [u]\r\n",
		" entries:\n  app: [{version: 1.10, urls: [u]}]\n serverInfo:\n  app: 1\n",
		"entries: {\n  a: [],\n  app: [{version: 1.10, urls: [u]}]\n}\n",
		"{entries: {app: [{version: 1.10, urls: [u]}]}}",
		`{"apiVersion":"v1","entries":{"a":[{"urls":1}],"b":null,"app":[{"version":"1.10","urls":["u"]}]}}`,
		`{"entries":{"app":[{"version":"1.10","urls":["u"],"description":"\ud83d\ude80 \/"}]}}`,
		"entries:\n  a: [{urls: &shared [u]}]\n  app: [{version: 1.10, urls: *shared}]\n",
	}
}

func TestIndexSpellingsReadAlike(t *testing.T) {
	want := index{"app": {{Version: "1.10", URLs: []string{"u"}}}}
	for _, text := range indexSpellings() {
		got, err := parseIndex([]byte(text), []string{"app"})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func FuzzParseIndex(f *testing.F) {
	for _, text := range indexSpellings() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _ := parseIndex([]byte(text), []string{"app"})
		delete(got, "app")
		if len(got) > 0 {
			t.Errorf("kept charts that were not wanted: %v", got)
		}
	})
}
