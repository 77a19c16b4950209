package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aicr/aicr/pkg/bundle"
)

// destination is where a bundle goes.
type destination struct{ output, imageRefs string }

func (to *destination) isRegistry() bool { return strings.HasPrefix(to.output, "oci://") }

func (to *destination) validate() error {
	switch {
	case to.imageRefs != "" && !to.isRegistry():
		return errors.New("--image-refs needs --output oci://REGISTRY/NAME:TAG")
	case to.output == "" || to.output == "-" || strings.Contains(to.output, "://") && !to.isRegistry(),
		filepath.Ext(to.output) == ".zip" || filepath.Ext(to.output) == ".tar":
		return fmt.Errorf("--output %s: a bundle goes to a folder, a .tar.gz file or an oci:// reference", to.output)
	}
	return nil
}

func (to *destination) write(ctx context.Context, a *app, b *bundle.Bundle, access bundle.Access) error {
	switch {
	case to.isRegistry():
		reference, d := b.Push(ctx, to.output, access)
		if err := a.check(d); err != nil {
			return err
		}
		a.summarize("Pushed %s: %s.", reference, count(len(b.Releases()), "step"))
		a.summarizeSteps(b.Releases())
		a.summarize("Next: oras pull %s -o bundle, then %s", shellWord(reference), nextStep(b.Deployer(), "bundle"))
		if to.imageRefs != "" {
			return a.writeFile(to.imageRefs, []byte(reference+"\n"))
		}
		return nil
	case strings.HasSuffix(to.output, ".tar.gz") || strings.HasSuffix(to.output, ".tgz"):
		a.summarize("Wrote %s: %s.", to.output, count(len(b.Releases()), "step"))
		a.summarizeSteps(b.Releases())
		a.summarize("Next: mkdir bundle && tar -xzf %s -C bundle, then %s", shellWord(to.output), nextStep(b.Deployer(), "bundle"))
		return a.check(b.WriteArchive(to.output))
	}
	return a.writeFolder(b, to.output)
}

func (a *app) writeFolder(b *bundle.Bundle, output string) error {
	written, d := b.WriteDir(output)
	if err := a.check(d); err != nil {
		return err
	}
	a.debugf("files: %d changed, %d unchanged, %d removed", written.Changed, written.Unchanged, written.Removed)
	verb := "Wrote"
	if written.Changed+written.Removed == 0 {
		verb = "Nothing changed in"
	}
	a.summarize("%s %s: %s.", verb, output, count(len(b.Releases()), "step"))
	a.summarizeSteps(b.Releases())
	for _, kept := range written.Kept {
		a.summarize("Kept your edits in %s.", kept)
	}
	a.summarize("Next: %s", nextStep(b.Deployer(), output))
	return nil
}

func (a *app) summarizeSteps(releases []bundle.Release) {
	const most = 40
	var rows [][]string
	for _, r := range releases[:min(len(releases), most)] {
		rows = append(rows, []string{"  " + r.Folder, r.Namespace})
	}
	a.summary += string(table(rows))
	if len(releases) > most {
		a.summarize("  and %d more, listed in README.md", len(releases)-most)
	}
}
