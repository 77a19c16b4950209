package testcluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

var errNotFound = errors.New("not found")

// Object holds the fields of a Kubernetes object that tests look at.
type Object struct {
	Metadata struct {
		Name, Namespace, UID string
		DeletionTimestamp    string
		ResourceVersion      string
		Generation           int
		Labels, Annotations  map[string]string
	}
	Data map[string]string
}

// Object reads the object at an API path, such as /api/v1/namespaces/default,
// at a fraction of kubectl's cost.
func (c *Cluster) Object(t testing.TB, path string) (object Object, found bool) {
	t.Helper()
	err := c.get(t.Context(), path, &object)
	if errors.Is(err, errNotFound) {
		return object, false
	}
	if err != nil {
		t.Fatal(err)
	}
	return object, true
}

// List reads the collection at an API path, such as /api/v1/pods.
func List[T any](t testing.TB, c *Cluster, path string) []T {
	t.Helper()
	var list struct{ Items []T }
	if err := c.get(t.Context(), path, &list); err != nil {
		t.Fatal(err)
	}
	return list.Items
}

// Create adds an object, given as JSON, to the collection at an API path.
func (c *Cluster) Create(t testing.TB, path, object string) {
	t.Helper()
	if err := c.send(t.Context(), http.MethodPost, path, object); err != nil {
		t.Fatal(err)
	}
}

// Patch changes the object at an API path by a JSON merge patch.
func (c *Cluster) Patch(t testing.TB, path, patch string) {
	t.Helper()
	if err := c.send(t.Context(), http.MethodPatch, path, patch); err != nil {
		t.Fatal(err)
	}
}

// trustServer makes the client from the certificate that the API server writes as it starts.
func (c *Cluster) trustServer() error {
	certificate, err := os.ReadFile(c.path("apiserver.crt"))
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(certificate) {
		return errors.New("apiserver.crt holds no certificate")
	}
	c.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	return nil
}

func (c *Cluster) get(ctx context.Context, path string, into any) error {
	body, err := c.request(ctx, http.MethodGet, path, "")
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.NewDecoder(body).Decode(into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (c *Cluster) send(ctx context.Context, method, path, body string) error {
	response, err := c.request(ctx, method, path, body)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, response)
	return errors.Join(err, response.Close())
}

func (c *Cluster) request(ctx context.Context, method, path, body string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil, fmt.Errorf("%s %s: %w", method, path, errNotFound)
	}
	detail, _ := io.ReadAll(response.Body)
	return nil, fmt.Errorf("%s %s: %s: %s", method, path, response.Status, detail)
}
