package recipe_test

import (
	"fmt"
	"log"

	"github.com/aicr/aicr/pkg/recipe"
)

func Example() {
	catalog, diagnostics := recipe.Load(recipe.Layers{})
	if err := diagnostics.Err(); err != nil {
		log.Fatal(err)
	}
	resolved, diagnostics := catalog.Resolve(recipe.Query{
		Criteria: recipe.Criteria{Service: "eks", Accelerator: "h100", OS: "talos", Intent: "training"},
	})
	if err := diagnostics.Err(); err != nil {
		log.Fatal(err)
	}
	for _, component := range resolved.Components() {
		if component.Name == "gpu-operator" {
			fmt.Println(component.Name, "goes into", component.Namespace)
		}
	}
	// Output: gpu-operator goes into privileged-gpu-operator
}
