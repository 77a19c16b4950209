package transport_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/oci"
	kit "github.com/aicr/aicr/pkg/internal/testkit/teststore"
)

func TestHelmLoginGoesOnlyToItsOwnHost(t *testing.T) {
	const repositories = "repositories:\n" +
		"- {url: %q, username: me, password: secret, caFile: %q, pass_credentials_all: %t}"
	good := kit.AppArchive(t, "1.0.0", "")
	second := kit.Listen(t, kit.ExpectingNoLogin(t, kit.Sending(good)))
	for _, c := range []struct {
		handler         http.Handler
		passCredentials bool
	}{
		{kit.AppRepo("", http.RedirectHandler(second, http.StatusFound).ServeHTTP), true},
		{kit.Sending([]byte("entries:\n  app:\n  - version: 1.0.0\n    urls:\n    - " + second)), false},
	} {
		source, ca := kit.ListenTLS(t, kit.BehindLogin(c.handler))
		home := t.TempDir()
		config := fmt.Appendf(nil, repositories, source, ca, c.passCredentials)
		kit.PutFile(t, filepath.Join(home, "helm", "repositories.yaml"), config)
		kit.ExpectChart(t, kit.WithEnv("XDG_CONFIG_HOME", home), kit.AppFrom(source), good)
	}
}

func TestMessagesHoldNoSecrets(t *testing.T) {
	source := kit.Listen(t, kit.BehindLogin(kit.AppRepo("", http.NotFound)))
	kit.ExpectNoChart(t, settings.Access{}, kit.AppFrom(source), diag.Unavailable, "401", "helm repo add")
	source = strings.Replace(source, "://", "://me:secret@", 1) + "?token=secret"
	kit.ExpectNoSecret(t, kit.ExpectNoChart(t, settings.Access{}, kit.AppFrom(source), diag.NotFound, "files/app.tgz"))
	for _, login := range []string{"me:secret", "me:secret/secret"} {
		_, d := oci.New(settings.Access{Offline: true}).Pull(t.Context(), "oci://"+login+"@127.0.0.1/bundle")
		kit.ExpectFailure(t, d, diag.Invalid, "cannot hold credentials")
	}
}

func TestHelmLoginInTheRepositorysURL(t *testing.T) {
	good := kit.AppArchive(t, "1.0.0", "")
	source := kit.Listen(t, kit.BehindLogin(kit.AppRepo("", kit.Sending(good))))
	config := kit.TempFile(t, "repositories.yaml", "repositories:\n- url: http://me:secret@"+kit.HostOf(source))
	kit.ExpectChart(t, kit.WithEnv("HELM_REPOSITORY_CONFIG", config), kit.AppFrom(source), good)
}

func TestUnknownCertificates(t *testing.T) {
	good := kit.AppArchive(t, "1.0.0", "")
	files, _ := kit.ListenTLS(t, kit.Sending(good))
	repository, _ := kit.ListenTLS(t, kit.AppRepo("", http.RedirectHandler(files, http.StatusFound).ServeHTTP))
	registry, ca := kit.ListenTLS(t, kit.NewRegistry())
	unchecked := settings.Access{InsecureTLS: true}
	host := kit.HostOf(registry)
	kit.PublishApp(t, unchecked, host+"/app", "1.0.0", good)
	for _, source := range []string{repository, "oci://" + host} {
		kit.ExpectNoChart(t, settings.Access{}, kit.AppFrom(source), diag.Unavailable, "certificate", "--insecure-tls")
		kit.ExpectChart(t, unchecked, kit.AppFrom(source), good)
	}

	home := t.TempDir()
	for _, name := range []string{"127.0.0.1", host} {
		kit.ExpectNoChart(t, kit.WithEnv("HOME", home), kit.AppFrom("oci://"+host), diag.Unavailable, "certificate")
		certificate, err := os.ReadFile(ca)
		if err != nil {
			t.Fatal(err)
		}
		kit.PutFile(t, filepath.Join(home, ".docker", "certs.d", name, "ca.crt"), certificate)
	}
	kit.ExpectChart(t, kit.WithEnv("HOME", home), kit.AppFrom("oci://"+host), good)
}

func TestCredentialHelpers(t *testing.T) {
	good := kit.AppArchive(t, "1.0.0", "")
	bin := t.TempDir()
	host := kit.HostOf(kit.Listen(t, kit.BehindLogin(kit.NewRegistry())))
	kit.PublishApp(t, withDockerConfig(t, host, passwordLogin), host+"/app", "1.0.0", good)
	for name, script := range map[string]string{
		"good":   `read -r host; [ "$1 $host" = "get ` + host + `" ] && echo '{"Username":"me","Secret":"secret"}'`,
		"empty":  `echo credentials not found in native keychain; exit 1`,
		"broken": `echo cannot decode secret; exit 1`,
	} {
		helper := filepath.Join(bin, "docker-credential-"+name)
		if err := os.WriteFile(helper, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	request := kit.AppFrom("oci://" + host)
	for _, config := range []string{
		`{"credsStore":"good"}`,
		`{"credsStore":"good","auths":{"HOST":{}}}`,
		`{"credsStore":"broken","credHelpers":{"HOST":"good"}}`,
	} {
		kit.ExpectChart(t, withDockerConfig(t, host, config), request, good)
	}
	for config, words := range map[string]string{
		`{"credsStore":"empty"}`:               "docker login",
		`{"credHelpers":{"127.0.0.1":"good"}}`: "docker login",
		`{"credsStore":"broken"}`:              "cannot read the login",
		`{"credsStore":"absent"}`:              "docker-credential-absent, which is not on PATH",
		`{"auths":{"HOST":{"auth":"secret"}}}`: "cannot read the login",
	} {
		kit.ExpectNoSecret(t, kit.ExpectNoChart(t, withDockerConfig(t, host, config), request, diag.Unavailable, words))
	}

	helm := kit.TempFile(t, "config.json", `{"credsStore":"empty"}`)
	docker := kit.TempFile(t, "config.json", `{"credsStore":"good"}`)
	both := kit.WithEnv("HELM_REGISTRY_CONFIG", helm, "DOCKER_CONFIG", filepath.Dir(docker))
	kit.ExpectChart(t, both, request, good)
}
