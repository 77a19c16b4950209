package recipes_test

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	// Defines -update, as in the other packages with goldens.
	_ "github.com/sebdah/goldie/v2"

	"github.com/aicr/aicr/recipes"
)

type registryEntry struct {
	Name    string
	Aliases []string `yaml:"valueOverrideKeys"`
	Needs   []string `yaml:"dependencyRefs"`
	Helm    struct {
		Chart     string `yaml:"defaultChart"`
		Version   string `yaml:"defaultVersion"`
		Namespace string `yaml:"defaultNamespace"`
	}
}

func TestComponentTable(t *testing.T) {
	const page = "../docs/reference/catalog.md"
	const header = "| Component | Chart | Version | Namespace | Needs | Aliases in `--set` |\n"
	source, err := fs.ReadFile(recipes.Catalog(), "registry.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var registry struct{ Components []registryEntry }
	parse(t, source, &registry)
	var table strings.Builder
	table.WriteString("|---|---|---|---|---|---|\n")
	for _, c := range registry.Components {
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s | %s | %s |\n",
			c.Name, cmp.Or(c.Helm.Chart, "none"), c.Helm.Version, c.Helm.Namespace,
			strings.Join(c.Needs, ", "), strings.Join(c.Aliases, ", "))
	}
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(text), header)
	_, after, _ := strings.Cut(rest, "\n\n")
	want := before + header + table.String() + "\n" + after
	if flag.Lookup("update").Value.String() == "true" {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(text) != want {
		t.Errorf("%s differs from the registry; run go test ./recipes -update", page)
	}
}
