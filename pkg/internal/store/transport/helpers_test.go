package transport_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/oci"
	kit "github.com/aicr/aicr/pkg/internal/testkit/teststore"
)

// These tests go through charts and oci, to show that both follow the rules of this package.

// Docker configurations for withDockerConfig.
const (
	passwordLogin = `{"auths":{"HOST":{"username":"me","password":"secret"}}}`
	identityLogin = `{"auths":{"HOST":{"identitytoken":"secret"}}}`
)

// withDockerConfig returns an Access with a Docker configuration in which HOST stands for host.
func withDockerConfig(t *testing.T, host, config string) settings.Access {
	t.Helper()
	file := kit.TempFile(t, "config.json", strings.ReplaceAll(config, "HOST", host))
	return kit.WithEnv("DOCKER_CONFIG", filepath.Dir(file))
}

// smallBundle returns the least that counts as a bundle.
func smallBundle() fileset.Set {
	files := fileset.Set{}
	files.Add(fileset.RecordFile, []byte("text"))
	files.Seal()
	return files
}

// expectPushAndPull checks that a bundle comes back as it was pushed.
func expectPushAndPull(t *testing.T, access settings.Access, reference string) {
	t.Helper()
	c := oci.New(access)
	byDigest, d := c.Push(t.Context(), reference, smallBundle())
	if d != nil {
		t.Fatal(d)
	}
	got, d := c.Pull(t.Context(), "oci://"+byDigest)
	if diff := cmp.Diff(smallBundle(), got); d != nil || diff != "" {
		t.Fatal(d, diff)
	}
}
