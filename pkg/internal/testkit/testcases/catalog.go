package testcases

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Catalog returns the files of a catalog for the service "lab". Every cluster-wide name in it
// holds the namespace.
func (p Pair) Catalog(faulty bool, namespace string) map[string]string {
	c := catalog{files: map[string]string{}, components: map[string]*component{}}
	text := "\n-- a --\n" + p.expand(faulty, namespace)
	for _, section := range strings.Split(text, "\n-- ")[1:] {
		name, body, _ := strings.Cut(section, " --")
		c.add(name, strings.TrimSpace(body))
	}
	c.addDefinitions(namespace)
	return c.files
}

// expand replaces the placeholders of Text.
func (p Pair) expand(faulty bool, namespace string) string {
	side := "${2}"
	if faulty {
		side = "${1}"
	}
	text := regexp.MustCompile(`«([^¦]*)¦([^»]*)»`).ReplaceAllString(p.Text, side)
	text = strings.ReplaceAll(text, "NS", namespace)
	return regexp.MustCompile(`NOISE\(\d+\)`).ReplaceAllStringFunc(text, noise)
}

func noise(placeholder string) string {
	kilobytes, _ := strconv.Atoi(strings.Trim(placeholder, "NOISE()")) // the pattern has only digits there
	random := make([]byte, kilobytes*1000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random) // it never fails
	return base64.StdEncoding.EncodeToString(random)
}

type catalog struct {
	files      map[string]string
	components map[string]*component
}

// component holds more fields for a component's two flow-style maps, each field after a comma.
type component struct {
	recipeFields   string
	registryFields string
}

// add takes one of the files of Pair.Text.
func (c catalog) add(name, body string) {
	if name == "existing" {
		c.files[Existing] = body + "\n"
		return
	}
	componentName := name[:1]
	if c.components[componentName] == nil {
		c.components[componentName] = &component{}
	}
	owner := c.components[componentName]
	manifest := "manifests/" + name + ".yaml"
	switch strings.TrimPrefix(name, componentName) {
	case "":
		c.files["charts/"+name+"/templates/all.yaml"] = body + "\n"
	case ".pre":
		c.files[manifest] = body + "\n"
		owner.recipeFields += ", preManifestFiles: [" + manifest + "]"
	case ".post":
		c.files[manifest] = body + "\n"
		owner.recipeFields += ", manifestFiles: [" + manifest + "]"
	case ".ref":
		owner.recipeFields += ", " + body
	case ".entry":
		owner.registryFields += ", " + body
	default:
		c.files["charts/"+name] = body + "\n"
	}
}

// addDefinitions adds the registry, the overlays and each chart's Chart.yaml.
func (c catalog) addDefinitions(namespace string) {
	const header = "apiVersion: aicr.run/v1alpha2\n"
	registry := header + "kind: ComponentRegistry\ncomponents:\n"
	recipe := header + "kind: RecipeMetadata\nmetadata: {name: lab}\n" +
		"spec:\n  criteria: {service: lab}\n  componentRefs:\n"
	for _, name := range slices.Sorted(maps.Keys(c.components)) {
		more := c.components[name]
		chartFile := "charts/" + name + "/Chart.yaml"
		c.files[chartFile] = "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" + c.files[chartFile]
		registry += fmt.Sprintf("  - {name: %s, helm: {defaultNamespace: %s}%s}\n",
			name, namespace, more.registryFields)
		recipe += fmt.Sprintf("    - {name: %s, source: %q%s}\n", name, "file://charts/"+name, more.recipeFields)
	}
	c.files["registry.yaml"] = registry
	c.files["overlays/lab.yaml"] = recipe
	c.files["overlays/base.yaml"] = header + "kind: RecipeMetadata\nmetadata: {name: base}\nspec: {componentRefs: []}\n"
}
