package fileset

import (
	"encoding/json"
	"errors"
	"io/fs"
	"syscall"

	"github.com/aicr/aicr/pkg/diag"
)

// commit carries out a plan, or undoes the part of it that was done.
func (d disk) commit(p *plan) diag.List {
	j := p.journal()
	err := d.stage(p, j)
	if err == nil {
		err = d.swap(j, len(p.found) == 0)
	}
	if err != nil {
		diags := d.failure(err)
		if err := d.repair(); err != nil {
			diags[0].WithNote(diag.Pos{}, "cleaning up failed too (%v); leave %s in place, and run aicr bundle again", err, stagingDir)
		}
		return diags
	}
	var diags diag.List
	if err := d.discardStaging(); err != nil {
		diags.Warnf(at(d.dir, stagingDir), "the bundle is complete, but this folder is left over: %v", err).
			WithHint("run aicr bundle again to remove it")
	}
	return diags
}

// stage writes all that needs space on the disk, before the old bundle is touched.
func (d disk) stage(p *plan, j *journal) error {
	if err := d.mkdir(stagingDir); err != nil {
		return err
	}
	// The mode that this folder got shows whether the umask calls for a chmod of each file.
	masked, err := d.fixDirMode(stagingDir)
	if err != nil {
		return err
	}
	made := map[string]bool{stagingDir: true}
	precious := false
	for _, f := range j.Files {
		name := j.staged(f)
		c := p.in[f.Path]
		precious = precious || c.precious
		for dir := range parents(name) {
			if err == nil && !made[dir] {
				made[dir] = true
				err = d.mkdir(dir)
				if err == nil && masked {
					err = d.chmod(dir, dirMode)
				}
			}
		}
		if err == nil {
			err = d.create(name, c)
		}
		if err == nil && (masked || c.precious) {
			err = d.chmod(name, c.mode)
		}
		if err != nil {
			return renamed(err, d.abs(f.Path))
		}
	}
	text, err := json.Marshal(j)
	if err != nil {
		return err
	}
	if err := d.create(journalDraft, content{data: text, mode: fileMode, precious: precious}); err != nil {
		return err
	}
	return d.moveIn(journalDraft, journalFile)
}

// renamed makes an error about a staged file name the file that the user knows.
func renamed(err error, name string) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: e.Op, Path: name, Err: e.Err}
	}
	return err
}

// fixDirMode gives a new folder the permissions that the umask took, and reports whether it had to.
func (d disk) fixDirMode(dir string) (bool, error) {
	info, err := d.lstat(dir)
	if info == nil || info.Mode().Perm() == dirMode {
		return false, err
	}
	return true, d.chmod(dir, dirMode)
}

func (d disk) swap(j *journal, wasEmpty bool) error {
	for i, name := range j.Out {
		if err := d.moveOut(name, slot(oldSlot, i)); err != nil {
			return err
		}
	}
	for i, name := range j.In {
		// A rename replaces silently, and a listing misses a name that differs only in letter case
		// on a file system that ignores case.
		if !wasEmpty {
			info, err := d.lstat(name)
			if err != nil {
				return err
			}
			if info != nil {
				return &fs.PathError{Op: "put in place", Path: d.abs(name), Err: syscall.EEXIST}
			}
		}
		if err := d.moveIn(slot(newSlot, i), name); err != nil {
			return err
		}
	}
	return nil
}
