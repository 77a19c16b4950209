// Package talos writes a plan as Talos machine-config patches, and as rendered YAML for what is too
// large or too late for a machine config.
package talos

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// DefaultMaxInlineBytes leaves most of the 4 MiB that a node in maintenance mode accepts to the
// rest of its config.
const DefaultMaxInlineBytes = 1 << 20

// riskyInlineBytes may pass 4 MiB once talosctl has indented it and added the rest.
const riskyInlineBytes = 3 << 20

const (
	inlineFile    = "patches/controlplane.yaml"
	machineFile   = "patches/gpu-nodes.yaml"
	schematicFile = "schematic.yaml"
)

// Target is the talos deployer.
type Target struct{ MaxInlineBytes int }

type inlinePatch struct {
	Cluster struct {
		InlineManifests []inlineManifest `json:"inlineManifests"`
	} `json:"cluster"`
}

type inlineManifest struct {
	Name     string `json:"name"`
	Contents string `json:"contents"`
}

// Flatten implements layout.Flattener.
func (Target) Flatten(p *plan.Plan, cluster render.Cluster, d *diag.List) {
	render.Flatten(p, cluster, func(r *plan.Release) bool { return *cmp.Or(r.Ref.Bootstrap, r.Entry.Bootstrap, new(false)) }, d)
	layout.CheckRepeats(p.Releases, d)
	layout.UniteNamespaces(slices.DeleteFunc(slices.Clone(p.Releases), func(r *plan.Release) bool { return !r.Rendered.Inlined }))
}

// inlineName sorts as the steps do, since Talos applies manifests by name.
func inlineName(r *plan.Release, step plan.Step) string {
	return "aicr-" + r.Folder + "-" + strings.TrimSuffix(step.File, ".yaml")
}

// Emit implements layout.Target.
func (t Target) Emit(p *plan.Plan, d *diag.List) fileset.Set {
	files := fileset.Set{}
	instructions := "## Use\n\n"
	var inlined []*plan.Release
	for _, r := range p.Releases {
		if r.Rendered.Inlined {
			checkNeeds(r, inlined, d)
			inlined = append(inlined, r)
		} else {
			layout.AddSteps(files, r)
		}
	}
	if m := p.Recipe.Machine; m != nil && len(m.Extensions) > 0 {
		files.Add(schematicFile, layout.Schematic(m))
		instructions += "1. Build the GPU nodes' image from `" + schematicFile + "` with the Talos Image Factory.\n"
	}
	if patch := layout.MachinePatch(p.Recipe.Machine); patch != nil {
		files.Add(machineFile, patch)
		instructions += "1. Add `" + machineFile + "` to the GPU nodes' config: `talosctl gen config ... --config-patch-worker @" + machineFile + "`.\n"
	}
	if inlined != nil {
		layout.CheckUnordered("Talos", inlined, d)
		files.Add(inlineFile, t.inline(inlined, d))
		instructions += "1. Add `--config-patch-control-plane @" + inlineFile + "`. Talos creates those objects once, and changes them only in `talosctl upgrade-k8s`.\n"
	}
	if len(inlined) < len(p.Releases) {
		instructions += "1. When the cluster is up, apply the numbered folders with `aicr sync .`\n"
	}
	files.Add("README.md", layout.Readme(p, instructions+layout.DroppedHooks(p)))
	return files
}

func checkNeeds(r *plan.Release, inlined []*plan.Release, d *diag.List) {
	for _, name := range r.Needs {
		if !slices.ContainsFunc(inlined, func(other *plan.Release) bool { return other.Name == name }) {
			d.Errorf(r.At("bootstrap"), "%s is applied at bootstrap, but needs %s, which is not", r.Name, name).WithHint("mark both `bootstrap: true`, or neither")
		}
	}
}

func (t Target) inline(releases []*plan.Release, d *diag.List) []byte {
	type sized struct {
		release *plan.Release
		object  kube.Object
		bytes   int
	}
	var patch inlinePatch
	var objects []sized
	for _, r := range releases {
		for _, step := range r.Rendered.Steps {
			patch.Cluster.InlineManifests = append(patch.Cluster.InlineManifests, inlineManifest{inlineName(r, step), string(kube.Encode(step.Objects))})
			for _, o := range step.Objects {
				objects = append(objects, sized{r, o, len(kube.Encode([]kube.Object{o}))})
			}
		}
	}
	text := yml.Marshal(patch)
	if len(text) > t.MaxInlineBytes && len(objects) > 0 {
		slices.SortStableFunc(objects, func(a, b sized) int { return cmp.Compare(b.bytes, a.bytes) })
		e := d.Errorf(objects[0].release.At("bootstrap"), "the inline manifests take %d bytes (%.1f MiB), over the budget of %d; a config over 4 MiB strands its node",
			len(text), float64(len(text))/(1<<20), t.MaxInlineBytes)
		for _, o := range objects[:min(len(objects), 5)] {
			e.WithNote(diag.Pos{}, "%d KiB: %s %s of %s", (o.bytes+1023)>>10, o.object.Kind(), o.object.Name(), o.release.Name)
		}
		e.WithHint("drop `bootstrap` there and apply it with `aicr sync`, or use --deployer omni; --max-inline-bytes sets the budget")
	} else if len(text) > riskyInlineBytes {
		d.Warnf(diag.At("--max-inline-bytes"), "the inline manifests take %.1f MiB; before Talos 1.13, a config over 4 MiB strands its node", float64(len(text))/(1<<20)).
			WithHint("check the size of the patched config: talosctl does not")
	}
	return text
}

// Read implements layout.Reader.
func (Target) Read(s layout.Stored, r *plan.Release, d *diag.List) {
	if r.Rendered == nil || !r.Rendered.Inlined {
		s.ReadSteps(r, d)
		return
	}
	manifests := s.Values(inlineFile, d).Get("cluster", "inlineManifests").List()
	layout.FillSteps(r, d, func(step plan.Step) []kube.Object {
		for _, m := range manifests {
			if m.Get("name").Str() == inlineName(r, step) {
				return kube.Objects(layout.ParseBlock(m.Get("contents"), d), d)
			}
		}
		return nil
	})
}
