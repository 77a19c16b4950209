package bundle

import (
	"context"
	"os"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/store/archive"
	"github.com/aicr/aicr/pkg/internal/store/bundledir"
	"github.com/aicr/aicr/pkg/internal/store/oci"
)

// WriteArchive writes the bundle as a .tar.gz file, whose bytes depend on the bundle alone.
func (b *Bundle) WriteArchive(path string) diag.List {
	return archive.Write(path, b.files)
}

// Push stores the bundle at an oci:// reference, and returns its reference by digest.
func (b *Bundle) Push(ctx context.Context, reference string, access Access) (string, diag.List) {
	return oci.New(access).Push(ctx, reference, b.files)
}

// read returns the verified files of a bundle in any of its forms.
func read(ctx context.Context, path string, access Access, d *diag.List) (fileset.Set, fileset.Report) {
	var files fileset.Set
	var more diag.List
	info, err := os.Stat(path)
	if strings.HasPrefix(path, "oci://") {
		files, more = oci.New(access).Pull(ctx, path)
	} else if scheme, _, isURL := strings.Cut(path, "://"); isURL && err != nil {
		// The rest may hold a password.
		more.Errorf(diag.Pos{}, "a bundle is read from a folder, a .tar.gz file or an oci:// reference, not from %s://", scheme)
	} else if err == nil && !info.IsDir() {
		files, more = archive.Read(path)
	} else {
		files, more = bundledir.ReadDir(path)
	}
	d.Add(more)
	if more.HasErrors() {
		return nil, fileset.Report{}
	}
	report := fileset.Verify(files, path)
	d.Add(report.Diagnostics)
	return files, report
}

// Open reads a bundle back from a folder, an archive or an oci:// reference, and verifies it.
func Open(ctx context.Context, path string, access Access) (*Bundle, diag.List) {
	var d diag.List
	files, _ := read(ctx, path, access, &d)
	if d.HasErrors() {
		return nil, d
	}
	b := fromFiles(path, files, &d)
	return b, d
}

// asStored returns the bundle as Open would, with what its deployer has added to the objects.
func (b *Bundle) asStored(d *diag.List) *Bundle {
	if b.path != "" {
		return b
	}
	return fromFiles(b.plan.Name, b.files, d)
}

func fromFiles(path string, files fileset.Set, d *diag.List) *Bundle {
	stored := layout.Stored{Name: path, Files: files}
	record := stored.Record(d)
	if record == nil {
		return nil
	}
	format, _ := formatOf(&Options{}, record.Deployer, nil)
	if format == nil {
		d.Errorf(diag.At(path), "the bundle is for the deployer %q, which this aicr does not know", record.Deployer).WithHint("use a newer aicr")
	}
	for _, r := range record.Releases {
		if reader, ok := format.(layout.Reader); ok {
			reader.Read(stored, r, d)
		} else {
			stored.ReadFolder(r, d)
		}
	}
	if d.HasErrors() {
		return nil
	}
	return &Bundle{plan: &record.Plan, files: files, deployer: record.Deployer, path: path}
}

// withCharts returns a copy of the plan in which each chart that could be had has its archive.
func (b *Bundle) withCharts(ctx context.Context, sources Sources, onlyAtHand bool, d *diag.List) *plan.Plan {
	p := b.plan.Clone()
	s := open(sources, d)
	s.pin(p, d)
	if !d.HasErrors() {
		s.fetch(ctx, p, onlyAtHand, d)
	}
	return p
}
