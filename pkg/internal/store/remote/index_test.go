package remote

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func indexSpellings() []string {
	return []string{
		"apiVersion: v1\nentries:\n  a:\n  - notes: |\n      app:\n  app:\n  - version: 1.10\n    urls:\n    - u\n  z: []\ngenerated: now\n",
		"\ufeff---\r\nentries:\r\n    # note\r\n    \"app\":\r\n        -   version: 1.10\r\n\r\n            urls: [u]\r\n",
		" entries:\n  app: [{version: 1.10, urls: [u]}]\n serverInfo:\n  app: 1\n",
		"entries: {\n  a: [],\n  app: [{version: 1.10, urls: [u]}]\n}\n",
		"{entries: {app: [{version: 1.10, urls: [u]}]}}",
		`{"apiVersion":"v1","entries":{"a":[{"urls":1}],"b":null,"app":[{"version":"1.10","urls":["u"]}]}}`,
	}
}

func TestIndexSpellingsReadAlike(t *testing.T) {
	for _, text := range indexSpellings() {
		got, err := readIndex(strings.NewReader(text), map[string]bool{"app": true})
		if diff := cmp.Diff(index{"app": {{Version: "1.10", URLs: []string{"u"}}}}, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func FuzzReadIndex(f *testing.F) {
	for _, text := range indexSpellings() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _ := readIndex(strings.NewReader(text), map[string]bool{"app": true})
		delete(got, "app")
		if len(got) > 0 {
			t.Errorf("kept charts that were not wanted: %v", got)
		}
	})
}
