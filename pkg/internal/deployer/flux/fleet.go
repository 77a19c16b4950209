package flux

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
)

type kustomization struct {
	layout.Header
	Spec kustomizationSpec `json:"spec"`
}

type kustomizationSpec struct {
	Interval       string      `json:"interval"`
	Path           string      `json:"path"`
	Prune          bool        `json:"prune"`
	DeletionPolicy string      `json:"deletionPolicy"`
	SourceRef      reference   `json:"sourceRef"`
	Decryption     *decryption `json:"decryption,omitempty"`
}

// entryPoints returns what each cluster that `flux bootstrap` has set up needs to find its bundle.
func entryPoints(_ string, clusters []deployer.Cluster, _ *diag.List) fileset.Set {
	files := fileset.Set{}
	for _, c := range clusters {
		header := layout.Header{
			APIVersion: "kustomize.toolkit.fluxcd.io/v1",
			Kind:       "Kustomization",
			Metadata:   layout.Metadata{Name: layout.Shorten("aicr-" + c.Name), Namespace: systemNamespace},
		}
		spec := kustomizationSpec{
			Interval: interval,
			Path:     "./" + c.RepoFolder(),
			Prune:    true,
			// A cluster that leaves the file loses this entry, but not its releases.
			DeletionPolicy: "Orphan",
			SourceRef:      reference{Kind: "GitRepository", Name: "flux-system"},
		}
		if c.HasCiphertext { // without the key's Secret, Flux would apply nothing
			spec.Decryption = decryptionOf(c.Options)
		}
		files.Add("flux/"+c.Name+"/aicr.yaml", yml.Marshal(kustomization{Header: header, Spec: spec}))
	}
	return files
}
