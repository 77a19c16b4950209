package record

import (
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// ValueSource is one entry of a release's valuesFrom.
type ValueSource struct {
	yml.Origin
	Kind string   `json:"kind" required:"true"`
	Name string   `json:"name" required:"true"`
	Key  string   `json:"key,omitempty"`
	Path yml.Path `json:"path,omitempty"`
	// File is the ciphertext's path within the release's folder.
	File   string `json:"file,omitempty"`
	MadeBy string `json:"madeBy,omitempty"`
}

// Patch is one patch on a chart's output.
type Patch struct {
	yml.Origin
	Target *PatchTarget `json:"target,omitempty"`
	Patch  string       `json:"patch" required:"true"`
}

// PatchTarget selects the objects of a Patch.
type PatchTarget struct {
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Name               string `json:"name,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

func fromValueSources(sources []plan.ValueSource) []ValueSource {
	var stored []ValueSource
	for _, s := range sources {
		stored = append(stored, ValueSource{
			Kind: string(s.Kind), Name: s.Name, Key: s.Key, Path: s.Path, File: s.File.Name, MadeBy: s.MadeBy,
		})
	}
	return stored
}

func (r Release) valueSources() []plan.ValueSource {
	var sources []plan.ValueSource
	for _, s := range r.ValuesFrom {
		sources = append(sources, plan.ValueSource{
			Kind:   plan.SourceKind(s.Kind),
			Name:   s.Name,
			Key:    s.Key,
			Path:   s.Path,
			File:   plan.EncryptedFile{Name: s.File},
			MadeBy: s.MadeBy,
			Pos:    s.At("name"),
		})
	}
	return sources
}

func fromPatches(patches []plan.Patch) []Patch {
	var stored []Patch
	for _, patch := range patches {
		stored = append(stored, Patch{Target: (*PatchTarget)(patch.Target), Patch: patch.Text})
	}
	return stored
}

func (r Release) patches() []plan.Patch {
	var patches []plan.Patch
	for _, p := range r.Patches {
		patches = append(patches, plan.Patch{Target: (*plan.PatchTarget)(p.Target), Text: p.Patch, Pos: p.At("patch")})
	}
	return patches
}

func fromEncrypted(files []plan.EncryptedFile) []string {
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	return names
}

func (r Release) encrypted() []plan.EncryptedFile {
	var files []plan.EncryptedFile
	for _, name := range r.Encrypted {
		files = append(files, plan.EncryptedFile{Name: name})
	}
	return files
}
