package fleet

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/recipe"
)

// omniPrefix starts the labels that Omni sets itself.
const omniPrefix = "omni.sidero.dev/"

type machineClass struct {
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

// addBootFiles adds one schematic for each set of extensions, and for each pool its class and the
// three ways to label a machine that boots from that one image.
func addBootFiles(files fileset.Set, catalog *recipe.Catalog, clusters []*cluster, d *diag.List) {
	for _, c := range clusters {
		if len(c.MachinePools) == 0 {
			continue
		}
		r, found := catalog.Resolve(c.query(""))
		if r == nil {
			for _, e := range found {
				*d = append(*d, c.locate(*e))
			}
			continue
		}
		schematic := layout.Schematic(*cmp.Or(resolve.Handle(*r).Open().Machine, &spec.Machine{}))
		image := "schematics/" + layout.Hash(string(schematic), 12) + ".yaml"
		files.Add("omni/"+image, schematic)

		dir := "omni/sites/" + c.Name + "/"
		guide := fmt.Sprintf(guideStart, c.Name, image)
		var classes []any
		for _, pool := range c.MachinePools {
			labels := c.bootLabels(pool)
			nocloud := metaData{labels["provider"], cmp.Or(labels["site"], c.Name), c.className(pool)}
			var class machineClass
			class.Metadata.Namespace = "default"
			class.Metadata.Type = "MachineClasses.omni.sidero.dev"
			class.Metadata.ID = c.className(pool)
			class.Spec.MatchLabels = []string{
				strings.Join(pairs(labels, " = "), ", "),
				omniPrefix + "instance = " + nocloud.InstanceType + ", " + omniPrefix + "zone = " + nocloud.Zone,
			}
			classes = append(classes, class)
			meta := "0xc=" + string(yml.Marshal(map[string]map[string]string{"machineLabels": labels}))
			files.Add(dir+pool.Name+"/meta-data", yml.Marshal(nocloud))
			files.Add(dir+pool.Name+"/kernel-args", []byte("talos.environment=INSTALLER_META_BASE64="+base64.StdEncoding.EncodeToString([]byte(meta))+"\n"))
			guide += fmt.Sprintf(guidePool, pool.Name, strings.Join(pairs(labels, "="), " --set-labels "))
		}
		files.Add(dir+"machineclasses.yaml", yml.Marshal(classes...))
		files.Add(dir+"README.md", []byte(guide))
	}
}

const guideStart = "# Booting the machines of %s\n\nBoot each from the image of `../../%s`, and label it in one of its pool's three ways.\n" +
	"Create the classes once:\n\n```sh\nomnictl apply -f machineclasses.yaml\n```\n"

const guidePool = "\n## Pool %[1]s\n\n- Serve `%[1]s/meta-data` as nocloud's meta-data.\n- Or, with PXE, add `%[1]s/kernel-args` to the kernel's command line.\n" +
	"- Or serve this command's output as user-data. It holds the join token, so keep it out of Git.\n\n" +
	"```sh\nomnictl jointoken machine-config --set-labels %[2]s\n```\n"
