package e2e

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/testkit/need"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

const parityTemplates = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: front}}
spec:
  replicas: 0
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: main, image: "web:1", env: [{name: GREETING, value: {{ .Values.greeting }} }]}
        - {name: proxy, image: "proxy:1"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: rules, labels: {tier: front}}
data: {alert: '{{ "{{" }} $labels.node }}', old: gone}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: unwanted}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: setup, annotations: {helm.sh/hook: pre-install}}
`

// parityPatches has each form of patch, and text that a template, a shell or YAML might take for its own.
const parityPatches = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - name: main
          env: [{name: TEXT, value: "{{{ .Cluster }} ${HOME} $(id) a,b \"c\"\n'd'"}, {name: PIN, value: "007"}]
        - {name: proxy, $patch: delete}
---
target: {kind: ConfigMap, name: "rul.*"}
patch: |
  - {op: remove, path: /data/old}
  - {op: add, path: /data/new, value: "on"}
---
target: {labelSelector: tier=front}
patch: |
  - {op: add, path: /metadata/labels/team, value: shop}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: unwanted}, $patch: delete}
`

const parityWanted = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: front, team: shop}}
spec:
  replicas: 0
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: main
          image: "web:1"
          env:
            - {name: TEXT, value: "{{{ .Cluster }} ${HOME} $(id) a,b \"c\"\n'd'"}
            - {name: PIN, value: "007"}
            - {name: GREETING, value: hello}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: rules, labels: {tier: front, team: shop}}
data: {alert: "{{ $labels.node }}", new: "on"}
`

// parityDeployer says how a deployer's bundle is built, and what then reaches a cluster.
type parityDeployer struct {
	flags   []string
	objects func(s site) string
	// runsHelm is true if the user's own Helm installs it, in either version.
	runsHelm bool
}

func parityDeployers() map[string]parityDeployer {
	inGit := []string{"--repo=https://git.example.test/fleet.git", "--repo-path=out"}
	rendered := func(s site) string { return s.gitopsRead("out/001-app/*.yaml") }
	return map[string]parityDeployer{
		"helm": {runsHelm: true, objects: func(s site) string {
			s.Run("bash", "out/deploy.sh")
			return s.parityInstalled()
		}},
		"helmfile": {runsHelm: true, objects: func(s site) string {
			s.helmfileSync()
			return s.parityInstalled()
		}},
		"argocd": {flags: inGit, objects: func(s site) string {
			return s.asArgoCD(s.gitopsRead("out/001-app/application.yaml"))
		}},
		"argocd-helm": {flags: inGit, objects: func(s site) string {
			return s.asArgoCD(s.Run("helm", "template", "aicr", "out", "--show-only=templates/app.yaml").Stdout)
		}},
		"flux":      {flags: inGit, objects: site.asFlux},
		"sveltos":   {flags: []string{"--cluster-selector=site=lab"}, objects: site.asSveltos},
		"manifests": {objects: rendered},
		"talos":     {objects: rendered},
		"omni":      {flags: []string{"--talos-version=1.13.9", "--kube-version=1.34.3"}, objects: rendered},
	}
}

func TestAPatchedChartGivesTheSameObjectsUnderEveryDeployer(t *testing.T) {
	deploySite(t).gitopsEngines("application")
	chart := testcluster.Chart{Name: "app", Version: "1.0.0", Files: testcluster.Files{
		"templates/all.yaml": parityTemplates,
	}}
	repository := testcluster.ServeCharts(t, chart)
	for _, name := range bundle.Deployers() {
		deployer, known := parityDeployers()[name]
		if !known {
			t.Fatalf("say in parityDeployers what %s installs", name)
		}
		compare := func(t *testing.T, helm testcluster.Helm) {
			s := newSite(t, helm)
			ref := "{name: app, overrides: {greeting: hello}, patches: [patches.yaml]}"
			if name == "omni" {
				ref = strings.Replace(ref, "patches:", "hooks: keep, patches:", 1)
			}
			files := catalog(repository, s.namespace, "\n  componentRefs: ["+ref+"]")
			files["patches.yaml"] = parityPatches
			s.bundle("out", files, append(deployer.flags, "--deployer="+name, "--name="+s.namespace)...)
			if diff := cmp.Diff(s.ordinaryObjects(parityWanted), s.ordinaryObjects(deployer.objects(s))); diff != "" {
				t.Errorf("objects (-want +got):\n%s", diff)
			}
		}
		t.Run(name, func(t *testing.T) {
			if deployer.runsHelm {
				testcluster.EachHelm(t, compare)
			} else {
				compare(t, testcluster.Helm4)
			}
		})
	}
}

// tree is an object or values, of any shape.
type tree = map[string]any

// decodeAll returns the documents of a YAML stream that hold anything.
func decodeAll[T any](t *testing.T, stream string) []T {
	t.Helper()
	var all []T
	for text := range strings.SplitSeq("\n"+stream, "\n---\n") {
		var document *T
		if err := yaml.Unmarshal([]byte(text+"\n"), &document); err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}
		if document != nil {
			all = append(all, *document)
		}
	}
	return all
}

func toYAML(t *testing.T, value any) string {
	t.Helper()
	text, err := yaml.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// ordinaryObjects leaves out the Namespace and the hook, and what rendered bundles add to every object.
func (s site) ordinaryObjects(stream string) map[string]tree {
	objects := map[string]tree{}
	for _, o := range decodeAll[tree](s.t, stream) {
		metadata := o["metadata"].(tree)
		if o["kind"] == "Namespace" || metadata["name"] == "setup" {
			continue
		}
		labels, _ := metadata["labels"].(tree)
		delete(labels, "bundle.aicr/name")
		if metadata["namespace"] == s.namespace {
			delete(metadata, "namespace")
		}
		objects[o["kind"].(string)+"/"+metadata["name"].(string)] = o
	}
	return objects
}

// parityInstalled returns what Helm has sent to the server.
func (s site) parityInstalled() string {
	s.object(s.namespace, "configmaps/setup")
	s.wantAbsent(s.namespace, "serviceaccounts/unwanted")
	return s.Run("helm", "get", "manifest", "app", "--namespace", s.namespace).Stdout
}

type argoSource struct {
	Path string
	Helm struct {
		ReleaseName string
		ValueFiles  []string
	}
}

// asArgoCD runs the command of Argo CD's repository server on an Application's chart in Git.
func (s site) asArgoCD(application string) string {
	s.gitopsWantAccepted(application, map[string]int{"application": 1})
	spec := decodeAll[struct {
		Spec struct {
			Source  argoSource
			Sources []argoSource
		}
	}](s.t, application)[0].Spec
	source := append(spec.Sources, spec.Source)[0] // an Application has one of the two
	args := []string{"template", source.Path, "--name-template", source.Helm.ReleaseName, "--include-crds"}
	for _, file := range source.Helm.ValueFiles {
		args = append(args, "--values", strings.TrimPrefix(file, "$values/"))
	}
	output := s.Run("helm", append(args, "--namespace", s.namespace)...).Stdout
	if !strings.Contains(output, "helm.sh/hook: pre-install") {
		s.t.Errorf("the hook is no longer one:\n%s", output)
	}
	return output
}

type enginePatch struct {
	Target tree   `json:"target,omitempty"`
	Patch  string `json:"patch"`
}

// postRender does what helm-controller and Sveltos do: Kustomize builds the chart's output with the patches.
func (s site) postRender(repository, values, strategy string, patches []enginePatch) string {
	if strategy != "nohooks" {
		s.t.Fatalf("the post-render strategy is %q", strategy)
	}
	dir := filepath.Join(s.Dir, "post")
	testcluster.Files{"values.yaml": values}.Write(s.t, dir)
	output := s.Run("helm", "template", "app", "app", "--repo", repository, "--namespace", s.namespace,
		"--values=post/values.yaml", "--no-hooks")
	testcluster.Files{
		"helm-output.yaml":   output.Stdout,
		"kustomization.yaml": toYAML(s.t, tree{"resources": []string{"helm-output.yaml"}, "patches": patches}),
	}.Write(s.t, dir)
	return s.Run(need.Tool(s.t, "kustomize"), "build", dir).Stdout
}

func (s site) asFlux() string {
	built := s.Run(need.Tool(s.t, "kustomize"), "build", "out").Stdout
	s.gitopsWantAccepted(built, map[string]int{"helmrelease": 1, "helmrepository": 1})
	objects := decodeAll[struct {
		Spec struct {
			URL, PostRenderStrategy string
			Values                  tree
			PostRenderers           []struct {
				Kustomize struct{ Patches []enginePatch }
			}
		}
	}](s.t, built)
	release := objects[0].Spec
	patches := release.PostRenderers[0].Kustomize.Patches
	return s.postRender(objects[1].Spec.URL, toYAML(s.t, release.Values), release.PostRenderStrategy, patches)
}

func (s site) asSveltos() string {
	s.gitopsWantAccepted(s.gitopsRead("out/*/*.yaml"), map[string]int{"clusterprofile": 1, "configmap": 1})
	profile := decodeAll[struct {
		Spec struct {
			Patches    []enginePatch
			HelmCharts []struct {
				RepositoryURL string
				Options       struct{ PostRenderStrategy string }
			}
		}
	}](s.t, s.gitopsRead("out/001-app/clusterprofile.yaml"))[0].Spec
	for i, patch := range profile.Patches {
		var text strings.Builder
		if err := template.Must(template.New("patch").Parse(patch.Patch)).Execute(&text, nil); err != nil {
			s.t.Fatal(err)
		}
		profile.Patches[i].Patch = text.String()
	}
	values := decodeAll[struct{ Data map[string]string }](s.t, s.gitopsRead("out/001-app/configmaps.yaml"))[0].Data
	chart := profile.HelmCharts[0]
	text := slices.Collect(maps.Values(values))[0]
	return s.postRender(chart.RepositoryURL, text, chart.Options.PostRenderStrategy, profile.Patches)
}
