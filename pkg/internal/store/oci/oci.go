// Package oci moves bundles to and from OCI registries.
package oci

import (
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/remote"
)

// New returns a client that can Push and Pull.
func New(access settings.Access) *remote.Client { return remote.New(remote.Config(access)) }
