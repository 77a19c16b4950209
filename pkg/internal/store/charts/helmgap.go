package charts

import (
	"net/url"
	"strings"
)

// Gap is something on this machine that aicr uses to reach a repository, and Helm does not.
type Gap struct{ Reason, Remedy string }

// HelmGap returns what Helm would lack for a source, or nil. insecure says that it checks no certificate.
func (c *Client) HelmGap(source string, insecure bool) *Gap {
	address, err := url.Parse(source)
	if err != nil {
		return nil
	}
	if !isHTTP(address) {
		return c.registryGap(address, insecure)
	}
	stored, err := c.network.Env.HelmRepo(address)
	if err != nil {
		return nil // A download reports it.
	}
	isNeeded := stored.Login() != nil || stored.CAFile != "" || stored.CertFile != ""
	switch {
	case isNeeded && withoutLogin(stored.URL) != withoutLogin(source):
		return &Gap{
			Reason: "its login or certificates are stored for " + withoutLogin(stored.URL),
			Remedy: "run `helm repo add` for this very address",
		}
	case stored.Insecure && !insecure && address.Scheme == "https":
		return &Gap{
			Reason: "it checks the certificate for a chart, whatever `helm repo add` has stored",
			Remedy: "build with --insecure-tls",
		}
	}
	return nil
}

func (c *Client) registryGap(address *url.URL, insecure bool) *Gap {
	if insecure || c.network.Env.RegistryTLS(address).RootCAs == nil || c.network.Env.Get("SSL_CERT_FILE") != "" {
		return nil
	}
	return &Gap{
		Reason: "it does not read the CA in Docker's certs.d",
		Remedy: "name that CA in SSL_CERT_FILE",
	}
}

func withoutLogin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	parsed.User = nil
	return strings.TrimRight(parsed.String(), "/")
}
