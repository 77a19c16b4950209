package bundle_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/recipe"
)

func Example() {
	catalog, d := recipe.Load(recipe.Layers{Dirs: []string{"../../testdata/catalogs/talos"}, ExternalOnly: true})
	if d.HasErrors() {
		log.Fatal(d)
	}
	r, d := catalog.Resolve(recipe.Query{Criteria: recipe.Criteria{OS: "talos"}})
	if d.HasErrors() {
		log.Fatal(d)
	}
	options := bundle.Options{Settings: bundle.Settings{Set: []string{"dashboard:replicas=3"}}}
	b, d := bundle.Build(context.Background(), r, options)
	if d.HasErrors() {
		log.Fatal(d)
	}
	for _, release := range b.Releases() {
		fmt.Println(release.Folder, "installs into", release.Namespace)
	}
	fmt.Printf("%s", b.File("003-dashboard/values.yaml"))
	// Output:
	// 001-driver-pre installs into privileged-driver
	// 002-driver installs into privileged-driver
	// 003-dashboard installs into dashboard
	// replicas: 3
}
