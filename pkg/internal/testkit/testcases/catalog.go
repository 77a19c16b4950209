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
	c := newCatalog()
	c.addAll("", namespace, file("a")+expand(p.Text, faulty, namespace))
	c.addDefinitions()
	return c.files
}

// expand replaces the placeholders of Pair.Text.
func expand(text string, faulty bool, namespace string) string {
	text = choose(text, `«([^¦]*)¦([^»]*)»`, faulty)
	text = strings.ReplaceAll(text, "NS", namespace)
	return regexp.MustCompile(`NOISE\(\d+\)`).ReplaceAllStringFunc(text, noise)
}

// choose replaces each match of a pattern by its first group or by its second.
func choose(text, pattern string, first bool) string {
	group := "${2}"
	if first {
		group = "${1}"
	}
	return regexp.MustCompile(pattern).ReplaceAllString(text, group)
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
	namespace      string
	recipeFields   string
	registryFields string
}

func newCatalog() catalog {
	return catalog{files: map[string]string{}, components: map[string]*component{}}
}

// addAll takes the files of a text. Its components are named with a prefix before their letter.
func (c catalog) addAll(prefix, namespace, text string) {
	for _, section := range strings.Split(text, "\n-- ")[1:] {
		name, body, _ := strings.Cut(section, " --")
		c.add(prefix, namespace, name, strings.TrimSpace(body))
	}
}

// add takes one of the files of Pair.Text.
func (c catalog) add(prefix, namespace, name, body string) {
	if name == "existing" {
		c.files[Existing] = body + "\n"
		return
	}
	componentName := prefix + name[:1]
	name = prefix + name
	if c.components[componentName] == nil {
		c.components[componentName] = &component{namespace: namespace}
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
func (c catalog) addDefinitions() {
	const header = "apiVersion: aicr.run/v1alpha2\n"
	registry := header + "kind: ComponentRegistry\ncomponents:\n"
	recipe := header + "kind: RecipeMetadata\nmetadata: {name: lab}\n" +
		"spec:\n  criteria: {service: lab}\n  componentRefs:\n"
	for _, name := range slices.Sorted(maps.Keys(c.components)) {
		more := c.components[name]
		chartFile := "charts/" + name + "/Chart.yaml"
		c.files[chartFile] = "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" + c.files[chartFile]
		registry += fmt.Sprintf("  - {name: %s, helm: {defaultNamespace: %s}%s}\n",
			name, more.namespace, more.registryFields)
		recipe += fmt.Sprintf("    - {name: %s, source: %q%s}\n", name, "file://charts/"+name, more.recipeFields)
	}
	c.files["registry.yaml"] = registry
	c.files["overlays/lab.yaml"] = recipe
	c.files["overlays/base.yaml"] = header + "kind: RecipeMetadata\nmetadata: {name: base}\nspec: {componentRefs: []}\n"
}
