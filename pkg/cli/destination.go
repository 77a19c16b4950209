package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

// destination is where a bundle goes.
type destination struct{ output, imageRefs string }

func (to *destination) isRegistry() bool { return strings.HasPrefix(to.output, "oci://") }

func (to *destination) isArchive() bool { return hasExtension(to.output, ".tar.gz", ".tgz") }

func hasExtension(name string, extensions ...string) bool {
	return slices.ContainsFunc(extensions, func(ext string) bool { return strings.HasSuffix(strings.ToLower(name), ext) })
}

func (to *destination) validate(a *app) error {
	otherArchive := !to.isArchive() && hasExtension(to.output, ".zip", ".tar", ".gz", ".bz2", ".xz", ".zst")
	switch {
	case to.isRegistry():
		return a.checkFileName("image-refs", to.imageRefs)
	case to.imageRefs != "":
		return a.misuse("image-refs", to.imageRefs, "this needs --output oci://REGISTRY/NAME:TAG")
	case to.output == "" || to.output == "-" || strings.Contains(to.output, "://") || otherArchive:
		return a.misuse("output", to.output, "a bundle goes to a folder, a .tar.gz file or an oci:// reference")
	}
	return a.checkFileName("output", to.output)
}

// checkFileName refuses a name that would make a folder called "cm:" or "~".
func (a *app) checkFileName(flag, name string) error {
	if scheme, _, found := strings.Cut(name, "://"); found {
		return a.misuse(flag, name, "a file cannot be written to a "+scheme+":// address; give a path")
	}
	if strings.HasPrefix(name+"/", "~/") {
		return a.misuse(flag, name, "only a shell expands ~; give the full path")
	}
	return nil
}

// misuse ends the command with an error at a flag, or at the line of the config that gave it.
func (a *app) misuse(flag, argument, message string) error {
	a.diagnostics.Errorf(diag.At("--"+flag+" "+argument), "%s", message).WithClass(diag.Usage)
	return errReported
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
	case to.isArchive():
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
