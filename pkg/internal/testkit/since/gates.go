package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

// gates holds, for each feature gate, the first minor version that has it and the first that has it on.
type gates map[string]gate

type gate struct{ since, on int }

// readGates merges the lists of all versions, since each drops the gates that have long been on.
func readGates(dir string) (gates, error) {
	dirs, err := moduleDirs(dir, "kubernetes")
	if err != nil {
		return nil, err
	}
	all := gates{}
	for _, minor := range slices.Sorted(maps.Keys(dirs)) {
		lists, _ := filepath.Glob(filepath.Join(dirs[minor], "test/*/*/versioned_feature_list.yaml"))
		for _, list := range lists {
			if err := all.read(list, minor); err != nil {
				return nil, fmt.Errorf("%s: %w", list, err)
			}
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("no module in %s has a versioned_feature_list.yaml", dir)
	}
	return all, nil
}

func (g gates) read(file string, listMinor int) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var list []struct {
		Name           string
		VersionedSpecs []struct {
			Default bool
			Version string
		}
	}
	if err := yaml.Unmarshal(data, &list); err != nil {
		return err
	}
	for _, listed := range list {
		found := gate{on: listMinor + 1} // nothing is known of later versions
		for _, spec := range slices.Backward(listed.VersionedSpecs) {
			found.since, _ = strconv.Atoi(strings.TrimPrefix(spec.Version, "1."))
			if spec.Default {
				found.on = found.since
			}
		}
		g[listed.Name] = found
	}
	return nil
}

// of returns the gate of a member and when that was first on, or nothing if it was on when the member came.
func (g gates) of(typeName, key string, t *goType) (name string, on int) {
	m := t.members[key]
	for _, candidate := range append(unnamedGate(typeName+"."+key), namedGates(m, t)...) {
		// A gate that is younger than the member only changes its meaning.
		if found, isGate := g[candidate]; isGate && found.since <= m.since {
			if found.on > m.since {
				return candidate, found.on
			}
			break
		}
	}
	return "", 0
}

// namedGates returns the words in a member's comments that may be its gate, the likeliest first.
func namedGates(m *member, t *goType) []string {
	comments := strings.Join(m.comments, " ")
	var words []string
	for _, marker := range regexp.MustCompile(`\+featureGate=(\w+)`).FindAllStringSubmatch(comments, -1) {
		words = append(words, marker[1])
	}
	// The text of an older member names gates that allow it more values.
	if m.since > t.since {
		words = append(words, regexp.MustCompile(`\b[A-Z]\w+`).FindAllString(comments, -1)...)
	}
	return words
}

// unnamedGate returns the gate of a member for which the comments are of no use.
func unnamedGate(member string) []string {
	switch member {
	case "v1.SecurityContext.procMount":
		return []string{"ProcMountType"}
	case "v1.Lifecycle.stopSignal":
		return []string{"ContainerStopSignals"}
	case "v1.TolerationOperator.Gt", "v1.TolerationOperator.Lt":
		return []string{"TaintTolerationComparisonOperators"}
	}
	return nil
}
