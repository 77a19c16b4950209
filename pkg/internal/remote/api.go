// Package remote gets charts and Kustomize bases from a folder, the cache or the network, and
// moves bundles to and from registries.
package remote

import (
	"context"
	"io/fs"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/fileset"
)

// Config says where a Client looks, and how.
type Config struct {
	ChartDirs   []string
	CacheDir    string
	Offline     bool
	PlainHTTP   bool
	InsecureTLS bool
	Getenv      func(string) string
	Progress    func(done, total int, name string)
}

// Client is safe for concurrent use.
type Client struct{ config Config }

// New returns a Client.
func New(config Config) *Client { return &Client{config} }

// Request asks for one chart.
type Request struct {
	Source, Name, Version string
	Digest                string
	Refresh               bool
	Pos, DigestPos        diag.Pos
}

// Chart is a chart's archive.
type Chart struct {
	Version, Digest string
	Archive         []byte
}

// Charts returns one result for each request.
func (c *Client) Charts(_ context.Context, requests []Request) ([]*Chart, diag.List) {
	panic("unwritten")
}

// AtHand is Charts without the network, and without an error for what is missing.
func (c *Client) AtHand(requests []Request) ([]*Chart, diag.List) { panic("unwritten") }

// BaseRequest asks for one revision of a Git repository.
type BaseRequest struct {
	Source, Tag, Commit string
	Pos                 diag.Pos
}

// Base returns the files of a revision, and its commit.
func (c *Client) Base(_ context.Context, r BaseRequest) (fs.FS, string, diag.List) {
	panic("unwritten")
}

// Push stores a bundle in a registry and returns its reference by digest.
func (c *Client) Push(_ context.Context, reference string, files fileset.Set) (string, diag.List) {
	panic("unwritten")
}

// Pull returns the bundle in a registry.
func (c *Client) Pull(_ context.Context, reference string) (fileset.Set, diag.List) {
	panic("unwritten")
}
