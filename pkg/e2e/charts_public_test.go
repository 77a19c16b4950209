package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// TestPublicCharts holds check against any chart archives, in AICR_CHARTS. Two versions of a chart are really
// upgraded from one to the other. A single one is installed, and upgraded to itself, if check has an error to confirm.
func TestPublicCharts(t *testing.T) {
	dir := os.Getenv("AICR_CHARTS")
	if dir == "" || os.Getenv("AICR_E2E") != "1" {
		t.Skip("needs chart archives; see make test-public-charts")
	}
	charts := publicCharts(t, dir)
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		// Each major has a server of its own, since charts have cluster-scoped objects with fixed names.
		cluster := testcluster.Start(t, testcluster.Options{PodSecurity: "privileged", IgnoreWebhooks: true})
		for _, name := range slices.Sorted(maps.Keys(charts)) {
			t.Run(name, func(t *testing.T) {
				s := site{Shell: cluster.Shell(t, helm), t: t, cluster: cluster, namespace: testcluster.Name("site")}
				comparePublicChart(s, helm, charts[name])
			})
		}
	})
}

// publicChart is an archive NAME-VERSION.tgz. Its values are in NAME-VERSION.values.yaml or NAME.values.yaml.
type publicChart struct {
	dir, name string
	version   *semver.Version
}

// publicCharts returns the versions of each chart in a folder, oldest first.
func publicCharts(t *testing.T, dir string) map[string][]publicChart {
	files, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	archive := regexp.MustCompile(`^(.+?)-(v?\d+\.\d+\.\d+.*)\.tgz$`)
	charts := map[string][]publicChart{}
	for _, file := range files {
		if parts := archive.FindStringSubmatch(file.Name()); parts != nil {
			chart := publicChart{dir: dir, name: parts[1], version: semver.MustParse(parts[2])}
			charts[chart.name] = append(charts[chart.name], chart)
		}
	}
	if len(charts) == 0 {
		t.Fatalf("%s has no chart archive", dir)
	}
	for _, versions := range charts {
		slices.SortFunc(versions, func(a, b publicChart) int { return a.version.Compare(b.version) })
	}
	return charts
}

func (c publicChart) values() string {
	for _, stem := range []string{c.name + "-" + c.version.Original(), c.name} {
		if text, err := os.ReadFile(filepath.Join(c.dir, stem+".values.yaml")); err == nil {
			return string(text)
		}
	}
	return "{}\n"
}

// bundleChart vendors the chart, so that its repository is never asked.
func (s site) bundleChart(out string, c publicChart) {
	const header = "apiVersion: aicr.run/v1alpha2\nkind: "
	const registry = `ComponentRegistry
components:
  - name: %[1]s
    helm: {defaultRepository: "https://charts.invalid", defaultChart: %[1]s, defaultVersion: %q, defaultNamespace: %s}
`
	const overlay = `RecipeMetadata
metadata: {name: lab}
spec: {criteria: {service: lab}, componentRefs: [{name: %s, valuesFile: values.yaml}]}
`
	s.bundle(out, testcluster.Files{
		"registry.yaml":      header + fmt.Sprintf(registry, c.name, c.version.Original(), s.namespace),
		"overlays/base.yaml": header + "RecipeMetadata\nmetadata: {name: base}\nspec: {componentRefs: []}\n",
		"overlays/lab.yaml":  header + fmt.Sprintf(overlay, c.name),
		"values.yaml":        c.values(),
	}, "--name", s.namespace, "--offline", "--chart-dir", c.dir, "--vendor-charts")
}

func comparePublicChart(s site, helm testcluster.Helm, versions []publicChart) {
	s.bundleChart("old", versions[0])
	s.bundleChart("new", versions[len(versions)-1])
	check := []string{"check", "--helm", strconv.Itoa(int(helm)), "--kube-version", "1.34", "--skip-values"}
	install := s.Try(binary, append(check, "old")...)
	upgrade := s.Try(binary, append(check, "new", "--from", "old")...)
	if len(versions) == 1 && install.Status == 0 && upgrade.Status == 0 {
		s.t.Logf("no error predicted\n%s", upgrade.Stderr)
		return
	}
	if s.deployAsPredicted("old", install) {
		s.deployAsPredicted("new", upgrade)
	}
}

// deployAsPredicted reports whether the bundle was deployed.
func (s site) deployAsPredicted(bundle string, predicted testcluster.Result) bool {
	actual := s.Try(bundle+"/deploy.sh", "--retries", "0", "--no-wait")
	want := 0
	if actual.Status != 0 {
		want = 2
	}
	if predicted.Status != want {
		s.t.Errorf("%s: check exited %d, and deploy.sh %d\n%s\n%s",
			bundle, predicted.Status, actual.Status, predicted.Stderr, actual.Stderr)
	} else {
		s.t.Logf("%s: check exited %d, as it should\n%s\n%s", bundle, want, predicted.Stderr, actual.Stderr)
	}
	return actual.Status == 0
}
