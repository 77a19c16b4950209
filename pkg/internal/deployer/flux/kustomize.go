package flux

import (
	"regexp"

	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const kustomizationFile = "kustomization.yaml"

// kustomizeFile is a kustomization.yaml.
type kustomizeFile struct {
	APIVersion        string            `json:"apiVersion"`
	Kind              string            `json:"kind"`
	Resources         []string          `json:"resources"`
	SecretGenerator   []secretGenerator `json:"secretGenerator,omitempty"`
	Patches           []plan.Patch      `json:"patches,omitempty"`
	Transformers      []string          `json:"transformers,omitempty"`
	CommonAnnotations map[string]string `json:"commonAnnotations,omitempty"`
}

type secretGenerator struct {
	Name      string           `json:"name"`
	Namespace string           `json:"namespace"`
	Files     []string         `json:"files"`
	Options   generatorOptions `json:"options"`
}

type generatorOptions struct {
	DisableNameSuffixHash bool              `json:"disableNameSuffixHash"`
	Labels                map[string]string `json:"labels"`
	Annotations           map[string]string `json:"annotations"`
}

func newKustomizeFile() kustomizeFile {
	return kustomizeFile{APIVersion: "kustomize.config.k8s.io/v1beta1", Kind: "Kustomization"}
}

// exactly returns the pattern with which a patch's target selects one name. Kustomize anchors it.
func exactly(name string) string { return regexp.QuoteMeta(name) }
