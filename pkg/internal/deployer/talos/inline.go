package talos

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

const (
	budgetFlag = "max-inline-bytes"
	// defaultBudget leaves most of the 4 MiB that a node in maintenance mode accepts to the rest of its config.
	defaultBudget = 1 << 20
	// riskySize may pass 4 MiB once talosctl has indented it and added the rest.
	riskySize = 3 << 20
)

type inlinePatch struct {
	Cluster struct {
		InlineManifests []inlineManifest `json:"inlineManifests"`
	} `json:"cluster"`
}

type inlineManifest struct {
	Name     string `json:"name"`
	Contents string `json:"contents"`
}

// inlineName sorts as the steps do, since Talos applies manifests by name.
func inlineName(r plan.Release, step steps.Step) string {
	return "aicr-" + r.Folder + "-" + strings.TrimSuffix(step.File, ".yaml")
}

func inlinePatchOf(releases []plan.Release) []byte {
	var patch inlinePatch
	for _, r := range releases {
		for _, step := range layout.Steps(r) {
			manifest := inlineManifest{Name: inlineName(r, step), Contents: string(kube.Encode(step.Objects))}
			patch.Cluster.InlineManifests = append(patch.Cluster.InlineManifests, manifest)
		}
	}
	return yml.Marshal(patch)
}

func checkSize(size int, releases []plan.Release, options settings.Options, d *diag.List) {
	mebibytes := float64(size) / (1 << 20)
	budget := cmp.Or(options.MaxInlineBytes, defaultBudget)
	if size <= budget {
		if size > riskySize {
			const message = "the inline manifests take %.1f MiB; " +
				"before Talos 1.13, a config over 4 MiB strands its node"
			d.Warnf(options.Origins.At(budgetFlag, ""), message, mebibytes).
				WithHint("check the size of the patched config: talosctl does not")
		}
		return
	}
	largest := largestObjects(releases, 5)
	if len(largest) == 0 {
		return
	}
	const (
		message = "the inline manifests take %d bytes (%.1f MiB), over the budget of %d; " +
			"a config over 4 MiB strands its node"
		hint = "drop `bootstrap` there and apply it with `aicr sync`, or use --deployer omni; " +
			"--max-inline-bytes sets the budget"
	)
	e := d.Errorf(largest[0].release.At("bootstrap"), message, size, mebibytes, budget).WithHint(hint)
	for _, o := range largest {
		e.WithNote(diag.Pos{}, "%d KiB: %s %s of %s", (o.size+1023)>>10, o.Kind(), o.Name(), o.release.Name)
	}
}

type sizedObject struct {
	kube.Object
	release *plan.Release
	size    int
}

func largestObjects(releases []plan.Release, count int) []sizedObject {
	var objects []sizedObject
	for _, r := range releases {
		for _, o := range layout.Objects(r) {
			objects = append(objects, sizedObject{Object: o, release: &r, size: len(kube.Encode([]kube.Object{o}))})
		}
	}
	slices.SortStableFunc(objects, func(a, b sizedObject) int { return cmp.Compare(b.size, a.size) })
	return objects[:min(len(objects), count)]
}
