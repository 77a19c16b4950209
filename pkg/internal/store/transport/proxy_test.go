package transport_test

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	kit "github.com/aicr/aicr/pkg/internal/testkit/teststore"
)

// proxied respells a loopback address, since Go keeps 127.0.0.1 and "localhost" from every proxy.
func proxied(address string) string { return strings.Replace(address, "127.0.0.1", "LOCALHOST", 1) }

func TestProxyVariables(t *testing.T) {
	good := kit.AppArchive(t, "1.0.0", "")
	p := kit.NewProxy(t)
	repository := kit.ExpectingNoLogin(t, kit.AppRepo("", kit.Sending(good)))
	store := kit.ExpectingNoLogin(t, kit.NewRegistry())
	plain := proxied(kit.Listen(t, repository))
	secure, _ := kit.ListenTLS(t, repository)
	registry, _ := kit.ListenTLS(t, store)
	kit.PublishApp(t, settings.Access{InsecureTLS: true}, kit.HostOf(registry)+"/app", "1.0.0", good)
	secure = proxied(secure)
	registry = "oci://" + proxied(kit.HostOf(registry))
	tlsProxy, _ := kit.ListenTLS(t, p)
	for _, test := range []struct {
		source string
		env    []string
		used   bool
	}{
		{source: plain, env: []string{"HTTP_PROXY", p.Address}, used: true},
		{source: plain, env: []string{"http_proxy", kit.HostOf(p.Address)}, used: true},
		{source: plain, env: []string{"HTTPS_PROXY", p.Address}, used: false},
		{source: plain, env: []string{"HTTP_PROXY", p.Address, "NO_PROXY", "127.0.0.2, localhost"}, used: false},
		{source: secure, env: []string{"HTTPS_PROXY", p.Address}, used: true},
		{source: secure, env: []string{"HTTPS_PROXY", "https://me:secret@" + kit.HostOf(tlsProxy)}, used: true},
		{source: secure, env: []string{"HTTP_PROXY", p.Address}, used: false},
		{source: secure, env: []string{"https_proxy", p.Address, "no_proxy", "*"}, used: false},
		{source: registry, env: []string{"HTTPS_PROXY", p.Address, "NO_PROXY", "localhost:1"}, used: true},
		{source: registry, env: []string{"HTTPS_PROXY", p.Address, "NO_PROXY", kit.HostOf(registry)}, used: false},
	} {
		kit.ExpectChart(t, kit.Insecure(kit.WithEnv(test.env...)), kit.AppFrom(test.source), good)
		if used := p.Uses.Swap(0) > 0; used != test.used {
			t.Errorf("%s with %q: the proxy was used: %t", test.source, test.env, used)
		}
	}
	expectPushAndPull(t, kit.Insecure(kit.WithEnv("HTTPS_PROXY", p.Address)), registry+"/bundle")
	if p.Uses.Load() == 0 {
		t.Error("the bundle went around the proxy")
	}
}

func TestProxyMistakesAreNamedWithoutThePassword(t *testing.T) {
	p := kit.NewProxy(t)
	repository := kit.AppRepo("", kit.Sending(kit.AppArchive(t, "1.0.0", "")))
	secure, _ := kit.ListenTLS(t, repository)
	for _, source := range []string{kit.Listen(t, repository), secure} {
		for address, words := range map[string]string{
			strings.Replace(p.Address, "secret", "old-secret", 1): "Proxy Authentication Required",
			kit.HostOf(strings.Replace(p.Address, "@", "%@", 1)):  "_PROXY is not a proxy's address",
		} {
			access := kit.WithEnv("HTTP_PROXY", address, "HTTPS_PROXY", address)
			kit.ExpectNoSecret(t, kit.ExpectNoChart(t, access, kit.AppFrom(proxied(source)), diag.Unavailable, words))
		}
	}
}
