package bundle_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
	"github.com/aicr/aicr/pkg/recipe"
)

const plainMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}}\n"

// recipeOfApp returns a recipe of one component with these fields, from a catalog that also holds files.
func recipeOfApp(t *testing.T, fields string, files testcluster.Files) *recipe.Recipe {
	t.Helper()
	dir := t.TempDir()
	files.Write(t, dir)
	testcluster.Files{
		"registry.yaml": "{apiVersion: aicr.run/v1alpha2, kind: ComponentRegistry, components: [{name: app}]}\n",
		"overlays/base.yaml": "apiVersion: aicr.run/v1alpha2\nkind: RecipeMetadata\nmetadata: {name: base}\n" +
			"spec: {componentRefs: [{name: app, type: Helm, namespace: app, " + fields + "}]}\n",
	}.Write(t, dir)
	return resolveIn(t, dir, "")
}

// recipeOfChart returns a recipe of one chart with these files, which lies in a folder or an archive.
func recipeOfChart(t *testing.T, files testcluster.Files, packed bool) *recipe.Recipe {
	t.Helper()
	if packed {
		archive := testcluster.Chart{Name: "app", Version: "1.0.0", Files: files}.Archive(t)
		return recipeOfApp(t, "source: file://app.tgz", testcluster.Files{"app.tgz": string(archive)})
	}
	inFolder := testcluster.Files{"app/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}\n"}
	for name, text := range files {
		inFolder["app/"+name] = text
	}
	return recipeOfApp(t, "source: file://app", inFolder)
}

// hostileGit runs Git for a user who ignores every file, converts line ends and has a filter that spoils files.
func hostileGit(t *testing.T) func(dir string, args ...string) string {
	t.Helper()
	home := t.TempDir()
	testcluster.Files{
		".gitconfig": "[user]\nname = t\nemail = t@example.com\n[core]\nautocrlf = true\n" +
			"[filter \"lfs\"]\nclean = cksum\n",
		"git/ignore":     "*\n",
		"git/attributes": "* text eol=crlf ident export-ignore\n*.txt working-tree-encoding=UTF-16\n",
	}.Write(t, home)
	return func(dir string, args ...string) string {
		t.Helper()
		git := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, args...)...)
		git.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "XDG_CONFIG_HOME=" + home}
		out, err := git.CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
		return string(out)
	}
}

func TestBundlesSurviveGit(t *testing.T) {
	files := testcluster.Files{
		"templates/map.yaml":     plainMap,
		".gitignore":             "charts/\n",
		".gitattributes":         "* text eol=crlf filter=lfs\n",
		".gitmodules":            "[submodule \"sub\"]\npath = charts/sub\n",
		"charts/sub/Chart.yaml":  "{apiVersion: v2, name: sub, version: 1.0.0}\r\n",
		"charts/sub/.git":        "gitdir: ../../.git/modules/sub\n",
		"charts/sub/.gitignore":  "*\n",
		"files/logo.png":         "\x89PNG\r\n\x00",
		"files/[a]* #?!.txt":     "$Id$\r\nmixed\n",
		"files/ends in a space ": "text\n",
	}
	bundles := map[string]*bundle.Bundle{}
	for form, packed := range map[string]bool{"folder": false, "archive": true} {
		r := recipeOfChart(t, files, packed)
		names := []string{"helm", "helmfile", "argocd", "argocd-helm", "flux", "manifests", "talos", "omni"}
		for _, name := range names {
			bundles[name+"-"+form] = compile(t, r, name, bundle.Options{})
		}
	}
	bundles["sveltos"] = compile(t, resolveIn(t, catalogs+"shapes", "pre-chart-post"), "sveltos", bundle.Options{})

	repo := t.TempDir()
	testcluster.Files{
		".gitignore":                    "*.tgz\ncharts/\nlib/\n.*\n!/*/\n",
		".gitattributes":                "*.tgz filter=lfs\n*.png filter=lfs\n",
		"helm-folder/key.txt":           "not the bundle's\n",
		"flux-folder/sources/notes.txt": "not the bundle's\n",
	}.Write(t, repo)
	for name, b := range bundles {
		_, d := b.WriteDir(filepath.Join(repo, name))
		quiet(t, d)
	}
	git := hostileGit(t)
	clone := t.TempDir()
	git(repo, "init")
	git(repo, "add", ".")
	git(repo, "commit", "--message", "Add the bundles")
	git(repo, "clone", ".", clone)
	for name := range bundles {
		_, d := bundle.VerifyExact(t.Context(), filepath.Join(clone, name), bundle.Access{}) // which finds key.txt too
		quiet(t, d)
		archive := filepath.Join(t.TempDir(), "export.tar.gz")
		git(clone, "-c", "core.attributesFile=/dev/null", "archive", "--output", archive, "HEAD:"+name)
		_, d = bundle.VerifyExact(t.Context(), archive, bundle.Access{})
		quiet(t, d)
	}

	testcluster.Files{".gitattributes": "* filter=crypt\n"}.Write(t, repo)
	filter := git(repo, "check-attr", "filter", "helm-folder/001-app/cluster-values.yaml")
	if !strings.HasSuffix(filter, ": crypt\n") {
		t.Errorf("a filter that may encrypt values is switched off: %s", filter)
	}
}

func TestUsersGitFilesStay(t *testing.T) {
	plain := recipeOfChart(t, testcluster.Files{"templates/map.yaml": plainMap}, false)
	b := compile(t, plain, "helm", bundle.Options{})
	const mine = "*.key\n"
	for name, dir := range map[string]string{"there before": t.TempDir(), "edited": write(t, b)} {
		testcluster.Files{".gitignore": mine}.Write(t, dir)
		for range 2 {
			_, d := b.WriteDir(dir)
			if len(d) != 1 || d[0].Severity != diag.Info || !strings.Contains(d.String(), ".gitignore") {
				t.Errorf("%s: got %q, want one remark", name, d)
			}
		}
		text, err := os.ReadFile(filepath.Join(dir, ".gitignore"))
		must(t, err)
		assertLines(t, []string{string(text)}, mine)
		stored, d := bundle.Open(t.Context(), dir, bundle.Access{})
		quiet(t, d)
		if slices.Contains(stored.Paths(), ".gitignore") || !slices.Contains(stored.Paths(), ".gitattributes") {
			t.Errorf("%s: the bundle has %q", name, stored.Paths())
		}
		changes, d := bundle.Diff(t.Context(), stored, b, bundle.DiffOptions{})
		quiet(t, d)
		if !changes.Empty() {
			t.Errorf("%s: %s", name, changes.Text())
		}
	}
}

func TestBundleWithoutItsGitFilesVerifies(t *testing.T) {
	dir := write(t, build(t, catalogs+"shapes", recipe.Criteria{Platform: "upstream"}))
	must(t, os.Remove(filepath.Join(dir, ".gitattributes")))
	_, d := bundle.Verify(t.Context(), dir, bundle.Access{})
	quiet(t, d)
	const script = `source "${0%/*}/lib/common.sh"; load verify; verify_bundle`
	verify := exec.CommandContext(t.Context(), "bash", "-c", script, dir+"/deploy.sh")
	if out, err := verify.CombinedOutput(); err != nil {
		t.Errorf("the scripts refuse it: %v: %s", err, out)
	}
	_, d = bundle.VerifyExact(t.Context(), dir, bundle.Access{})
	if !d.HasErrors() {
		t.Error("it passes as exact")
	}
}

func TestChartsControlFiles(t *testing.T) {
	for _, c := range []struct {
		file, template, said string
		stays                bool
	}{
		{file: ".gitignore", template: `.Files.Glob "files/*"`},
		{file: ".sourceignore", template: `.Release.Name`},
		{file: ".argocd-source-app.yaml", template: `.Release.Name`},
		{file: ".git/HEAD", template: `.Release.Name`},
		{file: ".gitignore", template: `.Files.Get .Release.Name`, said: ".gitignore is left out"},
		{file: ".gitignore", template: `.Files.Get ".gitignore"`, said: "Git obeys it", stays: true},
		{file: "files/.gitattributes", template: `.Files.Glob "files/*"`, said: "Git obeys it", stays: true},
		{file: "files/.sourceignore", template: `.Files.Get .Release.Name`, said: "Flux obeys it", stays: true},
		{file: "Templates/notes", template: `.Release.Name`, said: "differ only by case", stays: true},
	} {
		files := testcluster.Files{c.file: "x\n", "templates/map.yaml": "{{ $_ := " + c.template + " }}" + plainMap}
		// An archive, since a folder on this disk may not tell case apart.
		b, d := bundle.Build(t.Context(), recipeOfChart(t, files, true), optionsFor("argocd", bundle.Options{}))
		if b == nil || (c.said == "") != (len(d) == 0) || !strings.Contains(d.String(), c.said) {
			t.Fatalf("%+v: got %q", c, d)
		}
		if stays := b.File("001-app/chart/"+c.file) != nil; stays != c.stays {
			t.Errorf("%+v: stays is %t", c, stays)
		}
	}
}

func TestFluxSourceKeepsEveryFile(t *testing.T) {
	chart := testcluster.Files{"templates/map.yaml": plainMap, "logo.png": "PNG"}
	manifest := func(name string) *recipe.Recipe {
		return recipeOfApp(t, "manifestFiles: ["+name+"]", testcluster.Files{name: plainMap})
	}
	for _, c := range []struct {
		recipe           *recipe.Recipe
		repoPath, ignore string
		said             string
	}{
		{recipe: recipeOfChart(t, chart, false), repoPath: "sites/[a]", ignore: "!/sites/\\[a]/\n"},
		{recipe: recipeOfChart(t, chart, false), ignore: "!/*/\n/.git/\n"},
		{recipe: recipeOfChart(t, chart, true)},
		{recipe: manifest("cloudbuild.yaml"), repoPath: "a", ignore: "!/a/\n"},
		{recipe: manifest("map.yaml"), repoPath: ".github/a", said: "drops whatever is named .github"},
	} {
		options := optionsFor("flux", bundle.Options{})
		options.RepoPath = c.repoPath
		b, d := bundle.Build(t.Context(), c.recipe, options)
		if b == nil || (c.said == "") != (len(d) == 0) || !strings.Contains(d.String(), c.said) {
			t.Fatalf("%+v: got %q", c, d)
		}
		isSource := func(name string) bool { return strings.HasPrefix(name, "sources/gitrepo-") }
		source := parseYAML(t, b.File(b.Paths()[slices.IndexFunc(b.Paths(), isSource)]))[0]
		var ignore string
		if node := source.Get("spec", "ignore"); node != nil {
			ignore = node.Text
		}
		assertLines(t, []string{ignore}, c.ignore)
	}
}
