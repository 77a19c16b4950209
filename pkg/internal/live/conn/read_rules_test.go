package conn

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func TestOnlyAnAPIThatAnswersCanLackAnObject(t *testing.T) {
	widgets := schema.GroupResource{Group: "example.com", Resource: "widgets"}
	noPage := apierrors.NewGenericServerResponse(http.StatusNotFound, "GET", widgets, "a", "no page", 0, true)
	for name, test := range map[string]struct {
		err  error
		want bool
	}{
		"no error":         {},
		"no such object":   {err: apierrors.NewNotFound(widgets, "a")},
		"an outage":        {err: apierrors.NewServiceUnavailable("down")},
		"no such kind":     {err: &meta.NoKindMatchError{}, want: true},
		"no such page":     {err: noPage, want: true},
		"no such resource": {err: apierrors.NewNotFound(schema.GroupResource{}, ""), want: true},
	} {
		wantEqual(t, name, IsUnknownAPI(test.err), test.want)
	}
}

func TestAKindIsAbsentOnlyIfItsGroupAnswers(t *testing.T) {
	down := func(group string) error {
		stale := map[schema.GroupVersion]error{{Group: group, Version: "v1"}: errors.New("stale")}
		return &discovery.ErrGroupDiscoveryFailed{Groups: stale}
	}
	for name, test := range map[string]struct {
		servedIn         string
		err              error
		version, failure string
	}{
		"served":                {servedIn: "example.com/v2", version: "v2"},
		"one version is down":   {servedIn: "example.com/v2", err: down("example.com"), version: "v2"},
		"another group's kind":  {servedIn: "example.org/v2"},
		"another group is down": {err: down("example.org")},
		"its group is down":     {err: down("example.com"), failure: "the API example.com is unavailable"},
		"no discovery":          {err: errors.New("refused"), failure: "refused"},
	} {
		served := []*metav1.APIResourceList{
			{GroupVersion: test.servedIn, APIResources: []metav1.APIResource{{Kind: "Widget"}}},
		}
		version, err := servedVersion(schema.GroupKind{Group: "example.com", Kind: "Widget"}, served, test.err)
		wantEqual(t, name, version, test.version)
		wantEqual(t, name+": error", fmt.Sprint(err), cmp.Or(test.failure, "<nil>"))
	}
}

func TestAKubeconfigMayUseTheOIDCProvider(t *testing.T) {
	provider := &clientcmdapi.AuthProviderConfig{
		Name:   "oidc",
		Config: map[string]string{"idp-issuer-url": "https://127.0.0.1", "client-id": "aicr"},
	}
	if _, err := rest.GetAuthProvider("https://127.0.0.1", provider, nil); err != nil {
		t.Error(err)
	}
}
