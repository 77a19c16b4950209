package releases

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// rendering is what an install would send.
type rendering struct {
	objects, hooks []kube.Object
	// crds are those of crds/ folders, which are not part of the release.
	crds []kube.Object
}

func isHook(o kube.Object) bool { return len(o.Hooks()) > 0 }

func split(all []kube.Object) rendering {
	return rendering{
		objects: slices.DeleteFunc(slices.Clone(all), isHook),
		hooks:   slices.DeleteFunc(all, func(o kube.Object) bool { return !isHook(o) }),
	}
}

func (c *comparison) render(ctx context.Context) (rendering, error) {
	if manifests, ok := c.Release.Manifests(); ok { // its chart only prints them
		all := place(manifests.Objects(), c.Namespace, c.server.RESTMapper())
		for _, file := range c.values.referenced.Get(decryptedChart, "files").Entries() {
			decrypted, err := c.parse(file.Value.Text)
			if err != nil {
				return rendering{}, err
			}
			all = append(all, decrypted...)
		}
		return split(all), nil
	}
	all, err := c.renderChart(ctx)
	if err != nil {
		return rendering{}, err
	}
	result := split(all)
	// An install's own dry run leaves out crds/, and the script may leave out the hooks. Neither is patched.
	whole, err := c.template(ctx, "--include-crds")
	if err != nil {
		c.addReason("its hooks and crds/ are not shown, since helm template failed")
		return result, ctx.Err()
	}
	unpatched := split(whole)
	result.hooks = unpatched.hooks
	sent := idsOf(result.objects)
	result.crds = slices.DeleteFunc(unpatched.objects, func(o kube.Object) bool {
		return !o.IsCRD() || slices.Contains(sent, o.ID())
	})
	return result, nil
}

func (c *comparison) renderChart(ctx context.Context) ([]kube.Object, error) {
	if !c.hasLibrary {
		return c.template(ctx) // such a bundle has neither patches nor values by reference
	}
	presence := "AICR_SYNC=absent"
	if c.Phase != Missing {
		presence = "AICR_SYNC=present"
	}
	script := filepath.Join(c.Release.Folder, "install.sh")
	objects, err := c.output(c.bundle.Command(ctx, c.conn, script, "AICR_RENDER=1", presence, "AICR_SECRET_WAIT=0"))
	// An older bundle's script renders no release that is yet to be given an object. Only it can apply patches.
	if IsOwnershipError(err) && len(c.Release.Patches()) == 0 {
		return c.template(ctx)
	}
	return objects, err
}

// template runs the user's Helm on the release's chart. The values go through a pipe.
func (c *comparison) template(ctx context.Context, flags ...string) ([]kube.Object, error) {
	served, err := c.capabilities()
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"template", c.Name}, c.chartArguments(), flags)
	args = append(args, "--namespace", c.Namespace, "--values", "-", "--kube-version", served.Version)
	for apis := range slices.Chunk(kube.Discovery(served.APIs), 500) { // one argument has a limit
		args = append(args, "--api-versions", strings.Join(apis, ","))
	}
	if c.Phase != Missing {
		args = append(args, "--is-upgrade")
	}
	run := func(more ...string) ([]kube.Object, error) {
		cmd := c.bundle.Program(ctx, c.conn, "helm", slices.Concat(args, more)...)
		cmd.Env = append(cmd.Env, "HELM_DEBUG=false")
		cmd.Stdin = bytes.NewReader(yml.Encode(yml.Merge(yml.From(map[string]any{}), c.values.all)))
		return c.output(cmd)
	}
	// With the server, lookup works, but Helm may refuse a kind that an earlier step brings.
	if objects, err := run("--dry-run=server"); err == nil {
		return objects, nil
	}
	return run()
}

func (c *comparison) chartArguments() []string {
	chart, _ := c.Release.Chart()
	if chart.InBundle() {
		path, _ := filepath.Abs(filepath.Join(c.bundle.Dir, c.Release.Folder, chart.Path)) // else Helm finds no chart
		return []string{path}
	}
	args := []string{chart.Name, "--repo", chart.Repository}
	if chart.IsOCI() {
		args = []string{chart.Reference()}
	}
	if chart.PlainHTTP {
		args = append(args, "--plain-http")
	}
	if chart.InsecureTLS {
		args = append(args, "--insecure-skip-tls-verify")
	}
	return append(args, "--version", chart.Version)
}

// output returns the objects that a command prints.
func (c *comparison) output(cmd *exec.Cmd) ([]kube.Object, error) {
	text, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && len(exit.Stderr) > 0 {
		return nil, errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	if err != nil {
		return nil, err
	}
	// Helm may first say what it has pulled from a registry.
	if bytes.HasPrefix(text, []byte("Pulled: ")) {
		_, text, _ = bytes.Cut(text, []byte("\n---"))
	}
	return c.parse(string(text))
}
