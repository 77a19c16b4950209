package diff

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

func TestStorageDangers(t *testing.T) {
	const (
		crd   = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  versions: "
		set   = "apiVersion: apps/v1\nkind: StatefulSet\nspec:\n  replicas: "
		lossy = "\n  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}"
		claim = "apiVersion: v1\nkind: PersistentVolumeClaim\n"
	)
	object := func(text string) render.Object {
		return render.Object{Object: kube.Object{Node: yml.ParseValues(&diag.Source{Text: text}, &diag.List{})}}
	}
	for _, c := range []struct{ before, after, want string }{
		{crd + "[{name: v1, storage: true}]", crd + "[{name: v2, storage: true}]", "drops version v1"},
		{crd + "[{name: v1, storage: true}]", crd + "[{name: v1}, {name: v2, storage: true}]", ""},
		{set + "2" + lossy, set + "1" + lossy, "deletes volume claims"},
		{set + "1" + lossy, set + "2" + lossy, ""},
		{set + "2", set + "1", ""},
		{claim, claim + "metadata: {annotations: {helm.sh/hook: pre-upgrade}}", "becomes a hook"},
	} {
		got := strings.Join(storageDangers(object(c.before), object(c.after)), "")
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s\ngot %q, want %q", c.after, got, c.want)
		}
	}
}
