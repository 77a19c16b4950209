// Package testcases holds small bundles that fail to install, each with a sound twin. One test shows
// them to the check, and another to a real API server.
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

// Pair is a faulty bundle and its twin.
type Pair struct {
	// Code is that of the check's error, and Says matches what Helm, kubectl or the events say.
	Name, Code, Says string
	// Only is the one major of Helm that fails, or 0 for both.
	Only int
	// Stalls is true if the fault leaves a workload without Pods, so that a wait can only time out.
	Stalls bool
	// Text holds the files, each after a line `-- NAME --`. The first needs none, and is named a.
	//
	//	a              a template of the chart of component a
	//	a/PATH         any other file of that chart
	//	a.pre, a.post  the component's manifests
	//	a.ref, a.entry more fields for the recipe and for the registry
	//	existing       what the cluster has beforehand
	//
	// Components are installed in the order of their names. «X¦Y» is X in the faulty bundle and Y in
	// its twin. NS is the components' namespace, and NOISE(N) is text that compresses to N kB.
	Text string
}

// Existing is the file, among those of a catalog, with the objects that the cluster has beforehand.
const Existing = "existing.txt"

// Pairs returns all cases.
func Pairs() []Pair {
	return slices.Concat(namespaces(), duplicates(), customResources(), builtinKinds(), pods(), charts())
}

// FailsUnder reports whether the faulty bundle fails under a major of Helm, or under either for 0.
func (p Pair) FailsUnder(helm int) bool { return p.Only == 0 || helm == 0 || p.Only == helm }

// Catalog returns the files of a catalog for the service "lab". Every cluster-wide name in it
// holds the namespace.
func (p Pair) Catalog(faulty bool, namespace string) map[string]string {
	const header = "apiVersion: aicr.run/v1alpha2\n"
	files := map[string]string{}
	refs := map[string]string{}
	entries := map[string]string{}
	for _, section := range strings.Split("\n-- a --\n"+p.expand(faulty, namespace), "\n-- ")[1:] {
		name, text, _ := strings.Cut(section, " --")
		text = strings.TrimSpace(text) + "\n"
		if name == "existing" {
			files[Existing] = text
			continue
		}
		component := name[:1]
		part := name[1:]
		entries[component] += ""
		switch part {
		case "":
			files["charts/"+name+"/templates/all.yaml"] = text
		case ".pre", ".post":
			files["manifests/"+name+".yaml"] = text
			refs[component] += fmt.Sprintf(", %s: [manifests/%s.yaml]", map[string]string{".pre": "preManifestFiles", ".post": "manifestFiles"}[part], name)
		case ".ref":
			refs[component] += ", " + strings.TrimSpace(text)
		case ".entry":
			entries[component] += ", " + strings.TrimSpace(text)
		default:
			files["charts/"+name] = text
		}
	}
	registry := header + "kind: ComponentRegistry\ncomponents:\n"
	recipe := header + "kind: RecipeMetadata\nmetadata: {name: lab}\nspec:\n  criteria: {service: lab}\n  componentRefs:\n"
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		metadata := "charts/" + name + "/Chart.yaml"
		files[metadata] = "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" + files[metadata]
		registry += fmt.Sprintf("  - {name: %s, helm: {defaultNamespace: %s}%s}\n", name, namespace, entries[name])
		recipe += fmt.Sprintf("    - {name: %[1]s, source: \"file://charts/%[1]s\"%[2]s}\n", name, refs[name])
	}
	files["registry.yaml"] = registry
	files["overlays/lab.yaml"] = recipe
	files["overlays/base.yaml"] = header + "kind: RecipeMetadata\nmetadata: {name: base}\nspec: {componentRefs: []}\n"
	return files
}

func (p Pair) expand(faulty bool, namespace string) string {
	side := "${2}"
	if faulty {
		side = "${1}"
	}
	text := regexp.MustCompile(`«([^¦]*)¦([^»]*)»`).ReplaceAllString(p.Text, side)
	text = strings.ReplaceAll(text, "NS", namespace)
	return regexp.MustCompile(`NOISE\(\d+\)`).ReplaceAllStringFunc(text, func(call string) string {
		size, _ := strconv.Atoi(strings.Trim(call, "NOISE()")) // the pattern has only digits there
		noise := make([]byte, size*1000)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
		return base64.StdEncoding.EncodeToString(noise)
	})
}
