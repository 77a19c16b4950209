package transport

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr/aicr/pkg/diag"
)

// HelmRepo is an entry of Helm's repositories.yaml. Helm's own type for it, in package repo, would
// add over a millisecond to the start of every command.
type HelmRepo struct {
	URL      string `yaml:"url"`
	Username string `yaml:"username"`
	Password string `yaml:"password"`
	CAFile   string `yaml:"caFile"`
	CertFile string `yaml:"certFile"`
	KeyFile  string `yaml:"keyFile"`
	Insecure bool   `yaml:"insecure_skip_tls_verify"`
	// PassCredentials lets the login go to the other hosts that the repository's index names.
	PassCredentials bool `yaml:"pass_credentials_all"`
}

// HelmRepo returns what `helm repo add` has stored for a repository, or the zero value. That is the
// entry of the same origin whose path is the longest start of the repository's.
func (e Env) HelmRepo(repository *url.URL) (HelmRepo, error) {
	repos, err := readHelmRepos(e.helmFile("HELM_REPOSITORY_CONFIG", "repositories.yaml"))
	if err != nil {
		return HelmRepo{}, err
	}
	var best HelmRepo
	longest := 0
	for _, repo := range repos {
		u, err := url.Parse(repo.URL)
		if err != nil || Origin(u) != Origin(repository) {
			continue
		}
		prefix := strings.TrimRight(u.Path, "/") + "/"
		if len(prefix) > longest && strings.HasPrefix(repository.Path+"/", prefix) {
			best = repo
			longest = len(prefix)
		}
	}
	return best, nil
}

func readHelmRepos(name string) ([]HelmRepo, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var file struct {
		Repositories []HelmRepo `yaml:"repositories"`
	}
	if err := yaml.Unmarshal(data, &file); err != nil {
		// The parser's message may quote a password.
		return nil, Errorf(diag.Invalid, "%s is not a valid list of Helm repositories", name)
	}
	return file.Repositories, nil
}

// Login returns the repository's user and password, or nil.
func (r HelmRepo) Login() *url.Userinfo {
	if r.Username != "" || r.Password != "" {
		return url.UserPassword(r.Username, r.Password)
	}
	if u, err := url.Parse(r.URL); err == nil {
		return u.User
	}
	return nil
}

// TLSConfig returns the repository's CA, client certificate and exemption from checks.
func (r HelmRepo) TLSConfig() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: r.Insecure, MinVersion: tls.VersionTLS12}
	if r.CAFile != "" {
		pem, err := os.ReadFile(r.CAFile)
		if err != nil {
			return nil, fmt.Errorf("the repository's caFile: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, Errorf(diag.Invalid, "the repository's caFile %s holds no certificate", r.CAFile)
		}
	}
	if r.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(r.CertFile, cmp.Or(r.KeyFile, r.CertFile))
		if err != nil {
			return nil, fmt.Errorf("the repository's certFile and keyFile: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
