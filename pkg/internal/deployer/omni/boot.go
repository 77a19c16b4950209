package omni

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
)

type classResource struct {
	Metadata struct {
		Namespace string `json:"namespace"`
		Type      string `json:"type"`
		ID        string `json:"id"`
	} `json:"metadata"`
	Spec struct {
		// MatchLabels are alternatives, each a list of terms that must all hold.
		MatchLabels []string `json:"matchlabels"`
	} `json:"spec"`
}

// metaData is the part of nocloud's meta-data that Omni turns into labels.
type metaData struct {
	Region       string `json:"region,omitempty"`
	Zone         string `json:"zone"`
	InstanceType string `json:"instance-type"`
}

// networkConfig configures nothing, but without the file Talos does not publish the meta-data.
const networkConfig = "version: 1\nconfig: []\n"

const siteGuide = "# Booting the machines of %s\n\n" +
	"Boot each from the image of `../../%s`, and label it in one of its pool's three ways.\n" +
	"Create the classes once:\n\n```sh\nomnictl apply -f machineclasses.yaml\n```\n"

const poolGuide = "\n## Pool %[1]s\n\n" +
	"- Serve `%[1]s/meta-data` and `%[1]s/network-config` to a nocloud image, as from a volume labelled `cidata`.\n" +
	"  Talos ignores the first without the second, which leaves the network to DHCP.\n" +
	"- Or, with PXE, add `%[1]s/kernel-args` to the kernel's command line.\n" +
	"- Or serve this command's output as user-data. It holds the join token, so keep it out of Git.\n\n" +
	"```sh\nomnictl jointoken machine-config --set-labels %[2]s\n```\n"

// bootFiles returns one schematic for each set of extensions, and for each pool its class and the
// three ways to label a machine that boots from that one image.
func bootFiles(_ string, clusters []deployer.Cluster, d *diag.List) fileset.Set {
	files := fileset.Set{}
	for _, c := range clusters {
		if len(c.Pools) == 0 {
			continue
		}
		machine, ok := c.Machine(d)
		if !ok {
			continue
		}
		schematic := layout.Schematic(machine)
		image := "schematics/" + layout.Hash(string(schematic), 12) + ".yaml"
		files.Add("omni/"+image, schematic)
		addSite(files, c, image)
	}
	return files
}

func addSite(files fileset.Set, c deployer.Cluster, image string) {
	dir := "omni/sites/" + c.Name + "/"
	guide := fmt.Sprintf(siteGuide, c.Name, image)
	var classes []any
	for _, p := range poolsOf(c) {
		nocloud := metaData{
			Region:       p.bootLabels["provider"],
			Zone:         cmp.Or(p.bootLabels["site"], c.Name),
			InstanceType: p.class,
		}
		classes = append(classes, p.classResource(nocloud))
		files.Add(dir+p.Name+"/meta-data", yml.Marshal(nocloud))
		files.Add(dir+p.Name+"/network-config", []byte(networkConfig))
		files.Add(dir+p.Name+"/kernel-args", p.kernelArgs())
		guide += fmt.Sprintf(poolGuide, p.Name, p.joinLabels("=", " --set-labels "))
	}
	files.Add(dir+"machineclasses.yaml", yml.Marshal(classes...))
	files.Add(dir+layout.ReadmeFile, []byte(guide))
}

func (p pool) classResource(nocloud metaData) classResource {
	var class classResource
	class.Metadata.Namespace = "default"
	class.Metadata.Type = "MachineClasses.omni.sidero.dev"
	class.Metadata.ID = p.class
	class.Spec.MatchLabels = []string{
		p.joinLabels(" = ", ", "),
		omniPrefix + "instance = " + nocloud.InstanceType + ", " + omniPrefix + "zone = " + nocloud.Zone,
	}
	return class
}

// kernelArgs returns the argument that writes the labels to key 0xc of Talos's META partition.
func (p pool) kernelArgs() []byte {
	meta := struct {
		MachineLabels map[string]string `json:"machineLabels"`
	}{MachineLabels: p.bootLabels}
	encoded := base64.StdEncoding.EncodeToString(append([]byte("0xc="), yml.Marshal(meta)...))
	return []byte("talos.environment=INSTALLER_META_BASE64=" + encoded + "\n")
}

func (p pool) joinLabels(equals, separator string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(p.bootLabels)) {
		pairs = append(pairs, key+equals+p.bootLabels[key])
	}
	return strings.Join(pairs, separator)
}
