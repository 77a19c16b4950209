package argocd

import (
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
)

func TestKeptLeavesTheUsersOptions(t *testing.T) {
	const key = "argocd.argoproj.io/sync-options"
	for given, want := range map[string]string{
		"":                            "Prune=false,Delete=false",
		"Prune=false,Delete=false":    "Prune=false,Delete=false",
		"Replace=true, Prune=confirm": "Replace=true,Prune=confirm,Delete=false",
		"PruneLast=true":              "PruneLast=true,Prune=false,Delete=false",
	} {
		claim := kube.New("v1", "PersistentVolumeClaim", "data", diag.Pos{}).WithAnnotation(key, given)
		if got := kept(claim).Annotation(key); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}
