package layout

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// AddEncrypted adds a release's SOPS files to its folder: its values, or its Secrets.
func AddEncrypted(files fileset.Set, r plan.Release) {
	for _, source := range r.ValuesFrom() {
		if source.Kind == plan.FromSOPS {
			files.Add(r.Folder+"/"+source.File.Name, []byte(source.File.Text))
		}
	}
	for _, file := range r.EncryptedManifests() {
		files.Add(r.Folder+"/"+file.Name, []byte(file.Text))
	}
}

// ReadEncrypted is the inverse of AddEncrypted. It fills in the files that the recorded release names.
func ReadEncrypted(s Stored, r, recorded plan.Release, d *diag.List) plan.Release {
	switch content := r.Content.(type) {
	case plan.Chart:
		content.ValuesFrom = slices.Clone(recorded.ValuesFrom())
		for i, source := range content.ValuesFrom {
			if source.Kind == plan.FromSOPS {
				content.ValuesFrom[i].File = s.encrypted(r, source.File.Name, d)
			}
		}
		r.Content = content
	case plan.Manifests:
		content.Encrypted = nil
		for _, file := range recorded.EncryptedManifests() {
			content.Encrypted = append(content.Encrypted, s.encrypted(r, file.Name, d))
		}
		r.Content = content
	}
	return r
}

func (s Stored) encrypted(r plan.Release, name string, d *diag.List) plan.EncryptedFile {
	src := s.Source(r.Folder+"/"+name, d)
	if src == nil {
		d.Errorf(diag.At(s.Name), "the bundle has no %s/%s", r.Folder, name).WithHint("build it with `aicr bundle`")
		return plan.EncryptedFile{Name: name}
	}
	return plan.EncryptedFile{Name: name, Text: src.Text, Documents: yml.Parse(src, d)}
}
