package charts

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/aicr/aicr/pkg/internal/model/settings"
)

func TestHelmLacksALoginThatIsStoredForAnotherAddress(t *testing.T) {
	const stored = `repositories:
  - {name: a, url: "https://a.example/charts/", username: me, password: sesame}
  - {name: b, url: "https://b.example"}
  - {name: c, url: "https://c.example", insecure_skip_tls_verify: true}
`
	file := filepath.Join(t.TempDir(), "repositories.yaml")
	if err := os.WriteFile(file, []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"HELM_REPOSITORY_CONFIG": file}
	client := New(settings.Access{Getenv: func(name string) string { return env[name] }})
	for source, want := range map[string]bool{
		"https://a.example/charts":      false,
		"https://a.example/charts/team": true,
		"https://b.example/team":        false,
		"https://c.example":             true,
		"oci://a.example/charts":        false,
	} {
		if gap := client.HelmGap(source, false); (gap != nil) != want {
			t.Errorf("%s: got %+v", source, gap)
		}
	}
}
