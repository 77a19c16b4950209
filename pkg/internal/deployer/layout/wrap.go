package layout

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/script"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// decryptedChart is the subchart of a generated chart that holds its encrypted Secrets. It lies apart from
// templates/, which has just the plain manifests.
const decryptedChart = "decrypted"

// decryptedTemplate prints each file as it is. Helm trims a document, so a comment guards a text at its end.
const decryptedTemplate = `{{- range required "only wrap.sh can decrypt this release's Secrets" .Values.files }}
---
{{ replace "\n---\n" "\n# end\n---\n" . }}# end
{{- end }}
`

type dependency struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// AddWrapper adds the script that gives Helm a release's secret values and patches, with the files that it reads.
func AddWrapper(files fileset.Set, r plan.Release, d *diag.List) {
	step := ScriptStep(r)
	if !step.IsWrapped() {
		return
	}
	dir := r.Folder + "/"
	files.AddScript(dir+script.WrapFile, script.Wrap(step))
	if len(r.EncryptedManifests()) > 0 {
		addDecryptedChart(files, r)
	}
	if step.Patched {
		files.Add(dir+"patches.yaml", yml.Marshal(r.Patches()))
		files.Add(dir+"patch-probes.yaml", probes(r.Patches()))
	}
	for _, source := range r.ValuesFrom() {
		if source.Kind == plan.FromEnv && script.UsesVariable(source.Name) {
			d.Errorf(source.Pos, "the bundle's scripts use the variable %s themselves", source.Name).
				WithHint("choose a longer name, such as APP_%s", strings.ToUpper(source.Name))
		}
	}
}

func addDecryptedChart(files fileset.Set, r plan.Release) {
	dir := r.Folder + "/charts/" + decryptedChart + "/"
	files.Add(dir+"Chart.yaml", ChartFile(decryptedChart))
	files.Add(dir+"templates/secrets.yaml", []byte(decryptedTemplate))
	// helm lint wants each subchart listed.
	dependencies := map[string][]dependency{"dependencies": {{Name: decryptedChart, Version: "*"}}}
	files.Add(r.Folder+"/Chart.yaml", append(ChartFile(r.Name), yml.Marshal(dependencies)...))
}

func scriptSources(r plan.Release) []script.Source {
	var sources []script.Source
	for _, from := range r.ValuesFrom() {
		source := script.Source{Kind: string(from.Kind), Name: from.Name, Key: from.Key}
		if from.Kind == plan.FromSOPS {
			source.Name = from.File.Name
		}
		for _, step := range from.Path {
			source.Path = append(source.Path, step.Key)
		}
		sources = append(sources, source)
	}
	for i, file := range r.EncryptedManifests() {
		path := []string{decryptedChart, "files", strconv.Itoa(i + 1)}
		sources = append(sources, script.Source{Kind: string(plan.FromSOPS), Name: file.Name, Path: path})
	}
	return sources
}

// probes returns a line for each patch: one with the same target, which only marks what it selects.
func probes(patches []plan.Patch) []byte {
	var text []byte
	for i, patch := range patches {
		mark := fmt.Sprintf(`[{"op": "add", "path": "/aicr-patch-%d", "value": true}]`, i+1)
		line, _ := json.Marshal(plan.Patch{Target: targetOf(patch), Text: mark}) // It holds only strings.
		text = fmt.Appendf(text, "- %s\n", line)
	}
	return text
}

// targetOf returns a patch's target, or else one that selects the object which the patch names.
func targetOf(patch plan.Patch) *plan.PatchTarget {
	if patch.Target != nil {
		return patch.Target
	}
	var checked diag.List // by the planner
	object := yml.ParseOneForHelm(yml.NewSource("patch", []byte(patch.Text), &checked), &checked)
	pattern := func(keys ...string) string { return regexp.QuoteMeta(object.Get(keys...).Str()) }
	target := &plan.PatchTarget{
		Kind:      pattern("kind"),
		Name:      pattern("metadata", "name"),
		Namespace: pattern("metadata", "namespace"),
	}
	if group, _, hasGroup := strings.Cut(pattern("apiVersion"), "/"); hasGroup {
		target.Group = group
	}
	return target
}
