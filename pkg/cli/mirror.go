package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

func (a *app) mirrorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mirror",
		Short: "Find what a site without internet access must copy",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.mirrorListCommand())
	return cmd
}

func (a *app) mirrorListCommand() *cobra.Command {
	var from sourceFlags
	var options bundle.ImagesOptions
	format := "text"
	cmd := &cobra.Command{
		Use:   "list BUNDLE",
		Short: "List the container images of a bundle (folder, .tar.gz or oci://)",
		Example: `  aicr mirror list ./bundle
  aicr mirror list ./bundle -t zarf > zarf.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Sources = from.sources(a)
			b, d := bundle.Open(cmd.Context(), args[0], options.Access)
			if err := a.check(d); err != nil {
				return err
			}
			images, d := b.Images(cmd.Context(), options)
			if err := cmp.Or(a.check(d), a.gate()); err != nil {
				return err
			}
			return a.print(formatImages(format, b.Name(), images))
		},
	}
	choiceFlag(cmd, &format, "format", "t", "output format", "text", "json", "zarf", "hauler")
	from.addFlags(cmd)
	addRenderFlags(cmd, &options.KubeVersion, &options.APIVersions)
	return cmd
}

type imageList struct {
	Images []bundle.Image `json:"images"`
}

type named struct {
	Name string `json:"name"`
}

type zarfPackage struct {
	APIVersion string          `json:"apiVersion"`
	Kind       string          `json:"kind"`
	Metadata   named           `json:"metadata"`
	Components []zarfComponent `json:"components"`
}

type zarfComponent struct {
	Name     string   `json:"name"`
	Required bool     `json:"required"`
	Images   []string `json:"images,omitempty"`
}

type haulerImages struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   named  `json:"metadata"`
	Spec       struct {
		Images []named `json:"images"`
	} `json:"spec"`
}

func formatImages(format, name string, images []bundle.Image) []byte {
	switch format {
	case "json":
		return yml.MarshalJSON(imageList{images})
	case "zarf":
		component := zarfComponent{Name: "images", Required: true}
		for _, image := range images {
			component.Images = append(component.Images, image.Reference)
		}
		return yml.Marshal(zarfPackage{"zarf.dev/v1alpha1", "ZarfPackageConfig", named{name}, []zarfComponent{component}})
	case "hauler":
		doc := haulerImages{APIVersion: "content.hauler.cattle.io/v1", Kind: "Images", Metadata: named{name}}
		for _, image := range images {
			doc.Spec.Images = append(doc.Spec.Images, named{image.Reference})
		}
		return yml.Marshal(doc)
	}
	var text []byte
	for _, image := range images {
		text = append(text, image.Reference+"\n"...)
	}
	return text
}
