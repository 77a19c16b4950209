package remote

import (
	"cmp"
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
	"runtime"

	"go.yaml.in/yaml/v3"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/aicr/aicr/pkg/diag"
)

// helmRepo is an entry of Helm's repositories.yaml.
type helmRepo struct {
	URL      string `yaml:"url"`
	Username string `yaml:"username"`
	Password string `yaml:"password"`
	CAFile   string `yaml:"caFile"`
	CertFile string `yaml:"certFile"`
	KeyFile  string `yaml:"keyFile"`
	Insecure bool   `yaml:"insecure_skip_tls_verify"`
}

// under returns a path below the folder that a variable names, or "" if it is unset.
func (c *Client) under(variable string, path ...string) string {
	if dir := c.config.Getenv(variable); dir != "" {
		return filepath.Join(dir, filepath.Join(path...))
	}
	return ""
}

func (c *Client) helmFile(variable, name string) string {
	usual := c.under("HOME", ".config", "helm", name)
	switch runtime.GOOS {
	case "darwin":
		usual = c.under("HOME", "Library", "Preferences", "helm", name)
	case "windows":
		usual = c.under("APPDATA", "helm", name)
	}
	return cmp.Or(c.config.Getenv(variable), c.under("HELM_CONFIG_HOME", name), c.under("XDG_CONFIG_HOME", "helm", name), usual)
}

func (c *Client) readHelmRepos() ([]helmRepo, error) {
	path := c.helmFile("HELM_REPOSITORY_CONFIG", "repositories.yaml")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file struct {
		Repositories []helmRepo `yaml:"repositories"`
	}
	if yaml.Unmarshal(data, &file) != nil {
		// The parser's message may quote a password.
		return nil, failf(diag.Invalid, "%s is not a valid list of Helm repositories", path)
	}
	return file.Repositories, nil
}

func (repo helmRepo) login() *url.Userinfo {
	if repo.Username+repo.Password != "" {
		return url.UserPassword(repo.Username, repo.Password)
	} else if u, err := url.Parse(repo.URL); err == nil {
		return u.User
	}
	return nil
}

func (repo helmRepo) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: repo.Insecure, MinVersion: tls.VersionTLS12} //nolint:gosec // The user's own setting.
	if repo.CAFile != "" {
		pem, err := os.ReadFile(repo.CAFile)
		if err != nil {
			return nil, fmt.Errorf("the repository's caFile: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, failf(diag.Invalid, "the repository's caFile %s holds no certificate", repo.CAFile)
		}
	}
	if repo.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(repo.CertFile, cmp.Or(repo.KeyFile, repo.CertFile))
		if err != nil {
			return nil, fmt.Errorf("the repository's certFile and keyFile: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (c *Client) dockerFile(name string) string {
	return cmp.Or(c.under("DOCKER_CONFIG", name), c.under("HOME", ".docker", name))
}

// registryCAs returns the system's CAs and those that Docker keeps for a host, or nil if it keeps none.
func (c *Client) registryCAs(host string) (pool *x509.CertPool) {
	for _, dir := range []string{"/etc/docker/certs.d", c.dockerFile("certs.d")} {
		if dir == "" {
			continue
		}
		// What cannot be read is not trusted, and the handshake then says so.
		files := os.DirFS(filepath.Join(dir, host))
		names, _ := fs.Glob(files, "*.crt")
		for _, name := range names {
			if pool == nil {
				system, _ := x509.SystemCertPool()
				pool = cmp.Or(system, x509.NewCertPool())
			}
			pem, _ := fs.ReadFile(files, name)
			pool.AppendCertsFromPEM(pem)
		}
	}
	return pool
}

// registryLogin returns Helm's login for a registry, or else Docker's.
func (c *Client) registryLogin(ctx context.Context, host string) (auth.Credential, error) {
	for _, path := range []string{
		c.helmFile("HELM_REGISTRY_CONFIG", filepath.Join("registry", "config.json")),
		c.dockerFile("config.json"),
	} {
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			continue
		}
		login := auth.EmptyCredential
		store, err := credentials.NewStore(path, credentials.StoreOptions{})
		if err == nil {
			login, err = credentials.Credential(store)(ctx, host)
		}
		if helper, ok := errors.AsType[*exec.Error](err); ok {
			return auth.EmptyCredential, &failure{diag.Unavailable, fmt.Sprintf("%s names %s, which is not on PATH", path, helper.Name),
				"install it, or remove it from credsStore or credHelpers in that file"}
		} else if err != nil {
			// The store's message may quote the login.
			return auth.EmptyCredential, fmt.Errorf("cannot read the login for %s from %s or the credential helper that it names", host, path)
		} else if login != auth.EmptyCredential {
			return login, nil
		}
	}
	return auth.EmptyCredential, nil
}
