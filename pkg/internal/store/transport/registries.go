package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/aicr/aicr/pkg/diag"
)

// RegistryLogin returns Helm's login for a registry, or else Docker's.
func (e Env) RegistryLogin(ctx context.Context, host string) (auth.Credential, error) {
	helmConfig := e.helmFile("HELM_REGISTRY_CONFIG", filepath.Join("registry", "config.json"))
	login, err := loginFrom(ctx, helmConfig, host)
	if err != nil || login != auth.EmptyCredential {
		return login, err
	}
	return loginFrom(ctx, e.dockerFile("config.json"), host)
}

// loginFrom asks a file in the format of Docker's config.json, or the credential helper that it names.
func loginFrom(ctx context.Context, file, host string) (auth.Credential, error) {
	info, err := os.Stat(file)
	if err != nil || info.Size() == 0 {
		return auth.EmptyCredential, nil //nolint:nilerr // without the file there is no login
	}
	store, err := credentials.NewStore(file, credentials.StoreOptions{})
	if err != nil {
		return auth.EmptyCredential, loginError(err, file, host)
	}
	login, err := credentials.Credential(store)(ctx, host)
	if err != nil {
		return auth.EmptyCredential, loginError(err, file, host)
	}
	return login, nil
}

// loginError stands in for the store's error, which may quote the login.
func loginError(err error, file, host string) error {
	if helper, ok := errors.AsType[*exec.Error](err); ok {
		return Errorf(diag.Unavailable, "%s names %s, which is not on PATH", file, helper.Name).
			WithHint("install it, or remove it from credsStore or credHelpers in that file")
	}
	return fmt.Errorf("cannot read the login for %s from %s or the credential helper that it names", host, file)
}

// RegistryTLS returns a configuration that trusts the system's CAs, and those that Docker keeps for a server.
func (e Env) RegistryTLS(server *url.URL) *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	certificates := slices.Concat(
		readCertificates("/etc/docker/certs.d", server.Host),
		readCertificates(e.dockerFile("certs.d"), server.Host),
	)
	if len(certificates) == 0 {
		return config
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	for _, pem := range certificates {
		pool.AppendCertsFromPEM(pem)
	}
	config.RootCAs = pool
	return config
}

// readCertificates leaves out what it cannot read. That is then not trusted, and the handshake says so.
func readCertificates(certsDir, host string) [][]byte {
	if certsDir == "" {
		return nil
	}
	files := os.DirFS(filepath.Join(certsDir, host))
	names, _ := fs.Glob(files, "*.crt")
	var certificates [][]byte
	for _, name := range names {
		if pem, err := fs.ReadFile(files, name); err == nil {
			certificates = append(certificates, pem)
		}
	}
	return certificates
}
