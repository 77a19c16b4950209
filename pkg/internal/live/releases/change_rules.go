package releases

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// mostNames is how many paths or files a reason lists.
const mostNames = 6

func listed(names []string) string {
	if len(names) <= mostNames {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNames], ", "), len(names)-mostNames)
}

// statusChange says why a revision cannot be in sync whatever it holds, or returns "".
func statusChange(stored *Revision) string {
	switch stored.Status {
	case StatusDeployed:
		return ""
	case StatusFailed:
		return fmt.Sprintf("revision %d failed", stored.Number)
	}
	return fmt.Sprintf("revision %d is %s", stored.Number, stored.Status)
}

// needsChange names the releases that a revision is not marked as needing. One that it no longer needs is no
// change, since Helm hands every label on to the next revision.
func needsChange(r plan.Release, stored *Revision) string {
	added := slices.DeleteFunc(slices.Clone(r.Needs), stored.Needs)
	if len(added) == 0 {
		return ""
	}
	return "it now needs " + listed(added)
}

// versionChange compares a repository's chart with the installed one.
func versionChange(wanted plan.ChartRef, stored chartMetadata) string {
	name, _, _ := strings.Cut(path.Base(wanted.Name), "@")
	if name == stored.Name && satisfies(stored.Version, wanted.Version) {
		return ""
	}
	return chartMove(stored, chartMetadata{Name: name, Version: wanted.Version})
}

func chartMove(from, to chartMetadata) string {
	if from.Name != to.Name {
		return fmt.Sprintf("chart %s %s to %s %s", from.Name, from.Version, to.Name, to.Version)
	}
	return fmt.Sprintf("chart %s to %s", from.Version, to.Version)
}

// satisfies reports whether Helm could have installed a version when asked for a version or a range.
func satisfies(installed, wanted string) bool {
	wanted = strings.ReplaceAll(wanted, "_", "+") // as a registry's tag has it
	if wanted == "" || strings.TrimPrefix(installed, "v") == strings.TrimPrefix(wanted, "v") {
		return true
	}
	if strings.Contains(wanted, "+") {
		return false // a constraint would take another build for the one named
	}
	version, err := semver.NewVersion(installed)
	if err != nil {
		return false
	}
	constraint, err := semver.NewConstraint(wanted)
	return err == nil && constraint.Check(version)
}

// filesChange compares a chart that is at hand with the installed one.
func filesChange(wanted, stored storedChart) string {
	if wanted.Metadata.Name != stored.Metadata.Name || wanted.Metadata.Version != stored.Metadata.Version {
		return chartMove(stored.Metadata, wanted.Metadata)
	}
	names := changedFiles(slices.Concat(wanted.Templates, wanted.Files), slices.Concat(stored.Templates, stored.Files))
	sameAnnotations := maps.Equal(wanted.Metadata.Annotations, stored.Metadata.Annotations)
	if wanted.Metadata.AppVersion != stored.Metadata.AppVersion || !sameAnnotations {
		names = append(names, "Chart.yaml")
	}
	if wanted.Schema != stored.Schema {
		names = append(names, "values.schema.json")
	}
	if !hasDefaults(stored, wanted) {
		names = append(names, "values.yaml")
	}
	if len(names) == 0 {
		return ""
	}
	return "chart files: " + listed(names)
}

func changedFiles(wanted, stored []storedFile) []string {
	left := map[string]digest{}
	for _, file := range stored {
		left[file.Name] = file.Data
	}
	var names []string
	for _, file := range wanted {
		data, found := left[file.Name]
		if !found || data != file.Data {
			names = append(names, file.Name)
		}
		delete(left, file.Name)
	}
	return slices.Sorted(slices.Values(slices.AppendSeq(names, maps.Keys(left))))
}

// hasDefaults compares the charts' own values. To those of a chart with dependencies, Helm adds theirs.
func hasDefaults(stored, wanted storedChart) bool {
	var have, want map[string]any
	// Both were read as JSON before. A chart without values has none to decode.
	_ = json.Unmarshal(stored.Values, &have)
	_ = json.Unmarshal(wanted.Values, &want)
	if len(wanted.Metadata.Dependencies) > 0 {
		return contains(have, want)
	}
	return len(changedPaths(nil, have, want)) == 0
}

// valuesChange names the values that differ, and never says how.
func valuesChange(wanted *yml.Node, stored map[string]any) string {
	given, _ := wanted.ForHelm().(map[string]any) // absent values are none
	paths := changedPaths(nil, stored, given)
	if len(paths) == 0 {
		return ""
	}
	return "values: " + listed(paths)
}

func changedPaths(at []string, before, after map[string]any) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	var paths []string
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		here := append(slices.Clip(at), key)
		old, hadKey := before[key]
		current, hasKey := after[key]
		oldMap, wasMap := old.(map[string]any)
		currentMap, isMap := current.(map[string]any)
		var below []string
		if (wasMap || !hadKey) && (isMap || !hasKey) {
			below = changedPaths(here, oldMap, currentMap)
		}
		paths = append(paths, below...)
		if len(below) == 0 && (hadKey != hasKey || !reflect.DeepEqual(old, current)) {
			paths = append(paths, yml.Keys(here...).String())
		}
	}
	return paths
}

// labelChange compares the hashes of what a record does not hold: subcharts and patches. An empty
// one says nothing of the chart, since plain Helm and older bundles give none.
func labelChange(r plan.Release, wanted, stored string) string {
	isPatched := len(r.Patches()) > 0
	if wanted == stored || (stored == "" && !isPatched) {
		return ""
	}
	chart, isChart := r.Chart()
	switch {
	case !isChart:
		return "manifests"
	case chart.InBundle():
		return "the chart's content or its patches"
	case isPatched:
		return "patches"
	}
	return "it was installed with patches, or from a chart in a bundle"
}
