package cluster

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

func TestPlaceholdersAreLeftOut(t *testing.T) {
	const (
		secret     = "apiVersion: v1, kind: Secret"
		role       = "apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole"
		validating = "apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration"
		mutating   = "apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration"
		definition = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition"
		apiService = "apiVersion: apiregistration.k8s.io/v1, kind: APIService"

		// An operator has filled in crt and key, and we have set pass.
		filledSecret = `{data: {crt: YQ==, key: YQ==, pass: YQ==}, metadata: {managedFields: [
			{manager: operator, fieldsV1: {"f:data": {"f:crt": {}, "f:key": {}}}},
			{manager: aicr/lab, fieldsV1: {"f:data": {"f:pass": {}}}}]}}`
		webhooks       = `webhooks: [{clientConfig: {caBundle: "", url: a}}, {clientConfig: {caBundle: YQ==}}]`
		webhooksWanted = `webhooks: [{clientConfig: {url: a}}, {clientConfig: {caBundle: YQ==}}]`
	)
	// Without want, the fields must stay as they are.
	for name, test := range map[string]struct{ kind, fields, live, want string }{
		"a new Secret":        {kind: secret, fields: `data: {crt: ""}`},
		"a key that we set":   {kind: secret, fields: `data: {pass: ""}`, live: filledSecret},
		"a key with a value":  {kind: secret, fields: `data: {crt: Yg==}`, live: filledSecret},
		"an ordinary role":    {kind: role, fields: `rules: []`},
		"a custom kind":       {kind: "apiVersion: example.com/v1, kind: APIService", fields: `spec: {caBundle: ""}`},
		"validating webhooks": {kind: validating, fields: webhooks, want: webhooksWanted},
		"mutating webhooks":   {kind: mutating, fields: webhooks, want: webhooksWanted},
		"an APIService":       {kind: apiService, fields: `spec: {caBundle: "", group: a}`, want: `spec: {group: a}`},
		"keys that others filled": {
			kind:   secret,
			fields: `data: {crt: "", a: Yg==}, stringData: {key: "", b: c}`,
			live:   filledSecret,
			want:   `data: {a: Yg==}, stringData: {b: c}`,
		},
		"an aggregated role": {
			kind:   role,
			fields: `rules: [], aggregationRule: {clusterRoleSelectors: [{}]}`,
			want:   `aggregationRule: {clusterRoleSelectors: [{}]}`,
		},
		"a conversion webhook": {
			kind:   definition,
			fields: `spec: {conversion: {webhook: {clientConfig: {caBundle: "", url: a}}}}`,
			want:   `spec: {conversion: {webhook: {clientConfig: {url: a}}}}`,
		},
	} {
		if test.want == "" {
			test.want = test.fields
		}
		o := desiredIn(t, "", fmt.Sprintf("{%s, %s}", test.kind, test.fields))
		got := withoutPlaceholders(o, liveObject(t, test.live), owner{bundle: "lab"})
		want := objectOf(t, fmt.Sprintf("{%s, %s}", test.kind, test.want)).Node
		wantEqual(t, name, string(got.AppendJSON(nil)), string(want.AppendJSON(nil)))
	}
}

func TestASharedNamespaceIsNotClaimed(t *testing.T) {
	claimed := map[string]string{kube.OwnerLabel: "lab", "tier": "a"}
	shared := map[string]string{"tier": "a"}
	for name, test := range map[string]struct {
		live  string
		adopt bool
		want  map[string]string
	}{
		"new":                 {live: absent, want: claimed},
		"ours":                {live: ours, want: claimed},
		"unlabelled":          {live: unlabelled, want: shared},
		"adopted":             {live: unlabelled, adopt: true, want: claimed},
		"another's, to adopt": {live: theirs, adopt: true, want: shared},
	} {
		us := owner{bundle: "lab", adopt: test.adopt}
		manifest, err := manifestFor(desiredIn(t, "", namespace), liveObject(t, test.live), us)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, name, manifest.GetLabels(), test.want)
	}
}

func TestOnlyAHookCarriesItsHash(t *testing.T) {
	for text, want := range map[string]bool{hookJob: true, hookPod: true, hookConfigMap: false, job: false} {
		o := desiredIn(t, "", text)
		manifest, err := manifestFor(o, nil, owner{})
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, text, manifest.GetAnnotations()[hashAnnotation] == o.hash, want)
	}
}

func TestAnInvalidSecretIsRefusedWithoutItsValue(t *testing.T) {
	o := desiredIn(t, "", `{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {pin: 987654}}`)
	_, err := manifestFor(o, nil, owner{})
	if got := errorText(err); !strings.HasPrefix(got, "it is not a valid Secret") || strings.Contains(got, "987654") {
		t.Errorf("got %q", got)
	}
}

func TestWhoseFieldsAreTakenOver(t *testing.T) {
	live := liveObject(t, `{metadata: {managedFields: [
		{manager: helm}, {manager: kubectl-edit}, {manager: kubectl-rollout}, {manager: helm-controller},
		{manager: kubectl, subresource: scale}, {manager: aicr/lab}]}}`)
	for id, want := range map[kube.ID][]string{
		{Group: "apps", Kind: "Deployment"}:    {"helm", "kubectl-edit"},
		{Group: "example.com", Kind: "Secret"}: {"helm", "kubectl-edit"},
		{Kind: "Secret"}:                       nil,
		{Kind: "Namespace"}:                    nil,
		{Kind: "PersistentVolumeClaim"}:        nil,
	} {
		var got []string
		for _, manager := range managersToReplace(id, live) {
			got = append(got, manager.Name)
		}
		wantEqual(t, id.Group+"/"+id.Kind, got, want)
	}
}
