package fleet_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/fleet"
)

func TestOneImageForAllSites(t *testing.T) {
	s := newSite(t, omniSites)
	s.build("out", fleet.BuildOptions{})
	equal(t, len(s.tree("out/_fleet/omni/schematics")), 1)
	files := s.tree("out/_fleet/omni/sites")
	classes := machineClassesIn(t, files)
	for cluster, provider := range map[string]string{"ams-1": "acme", "fra-1": "acme", "osl-1": "other"} {
		for _, pool := range []string{"cp", "gpu"} {
			want := labels.Set{"provider": provider, "site": cluster[:3], "pool": pool}
			class := cluster + "-" + pool
			folder := cluster + "/" + pool
			equal(t, labelsOfKernelArgs(t, files[folder+"/kernel-args"]), want)
			equal(t, classes.claiming(t, want), []string{class})
			equal(t, classes.claiming(t, labelsOfMetaData(t, files[folder+"/meta-data"])), []string{class})
			equal(t, files[folder+"/network-config"], "version: 1\nconfig: []\n")
			contains(t, files[cluster+"/README.md"], pool+"/network-config")
			contains(t, files[cluster+"/README.md"], strings.ReplaceAll(","+want.String(), ",", " --set-labels "))
			contains(t, s.read("out/"+cluster+"/cluster-template.yaml"), "name: "+class)
		}
	}
}

func unmarshal(t *testing.T, text string, out any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), out); err != nil {
		t.Fatal(err)
	}
}

// machineClasses holds the alternative selectors of each class.
type machineClasses map[string][]string

func machineClassesIn(t *testing.T, files map[string]string) machineClasses {
	classes := machineClasses{}
	for name, text := range files {
		if !strings.HasSuffix(name, "machineclasses.yaml") {
			continue
		}
		for document := range strings.SplitSeq(text, "---\n") {
			var class struct {
				Metadata struct{ ID string }
				Spec     struct{ MatchLabels []string }
			}
			unmarshal(t, document, &class)
			classes[class.Metadata.ID] = class.Spec.MatchLabels
		}
	}
	return classes
}

// claiming returns the classes that would take a machine.
func (c machineClasses) claiming(t *testing.T, machine labels.Set) []string {
	var ids []string
	for id, alternatives := range c {
		for _, text := range alternatives {
			selector, err := labels.Parse(text)
			if err != nil {
				t.Fatal(err)
			}
			if selector.Matches(machine) {
				ids = append(ids, id)
				break
			}
		}
	}
	return ids
}

func labelsOfKernelArgs(t *testing.T, text string) labels.Set {
	encoded := strings.TrimPrefix(strings.TrimSpace(text), "talos.environment=INSTALLER_META_BASE64=")
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		t.Fatal(err)
	}
	var meta struct{ MachineLabels labels.Set }
	unmarshal(t, strings.TrimPrefix(string(decoded), "0xc="), &meta)
	return meta.MachineLabels
}

// labelsOfMetaData returns the labels that Omni makes of nocloud's meta-data.
func labelsOfMetaData(t *testing.T, text string) labels.Set {
	var nocloud map[string]string
	unmarshal(t, text, &nocloud)
	return labels.Set{"omni.sidero.dev/zone": nocloud["zone"], "omni.sidero.dev/instance": nocloud["instance-type"]}
}
