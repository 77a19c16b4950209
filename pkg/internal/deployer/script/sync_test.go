package script

import (
	"strings"
	"testing"
)

func TestUnderSyncAFirstInstallIsOneCall(t *testing.T) {
	for exists, creates := range map[string]bool{"true": false, "false": true} {
		d := newDesk(t, "AICR_SYNC=absent", "AICR_HELM_MAJOR=4", "AICR_NAMESPACE_EXISTS="+exists)
		b := sample()
		b.Steps[1].OwnsCRDs = false
		b.Steps[1].Wait = false
		b.Steps[1].ContentHash = "abc"
		d.writeBundle(b)
		d.want(0, "", "002-b/install.sh")
		calls := d.calls("helm|kubectl")
		if len(calls) != 1 || strings.Contains(calls[0], "--create-namespace") != creates ||
			!strings.Contains(calls[0], "bundle.aicr/content=abc --server-side=true --force-conflicts") {
			t.Errorf("where the namespace exists is %s, it ran %q", exists, calls)
		}
	}
}

func TestUnderSyncAStoredRepositoryIsUsed(t *testing.T) {
	d := newDesk(t, "AICR_SYNC=present", "STORED=mine\thttp://charts.invalid")
	d.write(d.dir+"/helm/repositories.yaml", "repositories: [{url: 'http://me:pw@charts.invalid/'}]")
	d.env = append(d.env, "XDG_CONFIG_HOME="+d.dir)
	d.want(0, "", "002-b/install.sh")
	if calls := d.calls("helm upgrade --install b mine/b", "helm history"); len(calls) != 2 {
		t.Errorf("want the release's data looked for, and the stored repository: %q", d.calls("helm"))
	}
}

func TestRenderingChangesNothing(t *testing.T) {
	d := newDesk(t, "AICR_RENDER=1", installed)
	d.want(0, "", "001-a/install.sh")
	d.want(0, "", "002-b/install.sh")
	if calls := d.calls("kubectl .*apply", "helm upgrade"); len(calls) != 2 || len(d.calls("helm .*=server")) != 2 {
		t.Errorf("want two dry runs, got %q", calls)
	}
}
