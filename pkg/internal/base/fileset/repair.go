package fileset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"
)

// repair undoes a write that was not committed, and removes the staging folder. It may itself be
// interrupted at any step and run again.
func (d disk) repair() error {
	slots, err := d.listStaging()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if slots.has(journalFile) {
		text, err := d.read(journalFile)
		if err != nil {
			return err
		}
		var j journal
		if json.Unmarshal(text.data, &j) != nil || !j.valid() {
			return fmt.Errorf("the journal of an interrupted write is damaged; choose another folder, and look for any edited %s in %s",
				clusterValuesFile, d.abs(stagingDir))
		}
		if slots.has(slot(newSlot, len(j.In)-1)) {
			if err := d.undo(&j, slots); err != nil {
				return err
			}
		}
	}
	return d.discardStaging()
}

// listStaging returns the slots, and refuses a staging folder that holds anything else.
func (d disk) listStaging() (tree, error) {
	slots := tree{}
	if err := slots.list(d, stagingDir); err != nil {
		return nil, err
	}
	for _, name := range slots.paths() {
		kind := strings.TrimRight(strings.TrimPrefix(name, stagingDir+"/"), "0123456789")
		known := name == journalFile || name == journalDraft || kind == oldSlot || kind == newSlot || kind == backSlot
		if !known || !slots.isFile(name) && !slots.isDir(name) {
			return nil, fmt.Errorf("%s is not aicr's, and is in the way; move it away", d.abs(name))
		}
	}
	return slots, nil
}

func (d disk) undo(j *journal, slots tree) error {
	dirs := map[string]bool{}
	for i, f := range j.Files {
		if slots.has(slot(newSlot, f.In)) {
			continue
		}
		for dir := range parents(f.Path) {
			if len(dir) >= len(j.In[f.In]) {
				dirs[dir] = true
			}
		}
		if back := slot(backSlot, i); !slots.has(back) {
			if err := d.withdraw(f, back, slots); err != nil {
				return err
			}
		}
	}
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(dirs))) {
		info, err := d.lstatInside(dir)
		if info != nil && info.IsDir() {
			err = d.rmdir(dir)
		}
		// A folder that is not empty holds someone else's file by now.
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	for i, name := range slices.Backward(j.Out) {
		if from := slot(oldSlot, i); slots.has(from) {
			if err := d.restore(from, name, slots.isDir(from)); err != nil {
				return err
			}
		}
	}
	return nil
}

// withdraw takes a new file out of the bundle again, and fills its back slot in every case, so that
// a later attempt cannot mistake the restored old file for it. If the file was edited since the
// interruption, it becomes the old version; if there is none, it stays as someone else's.
func (d disk) withdraw(f newFile, back string, slots tree) error {
	info, err := d.lstatInside(f.Path)
	if err != nil {
		return err
	}
	if info != nil && info.Mode().IsRegular() {
		c, err := d.read(f.Path)
		if err != nil {
			return err
		}
		if digest(c.data) == f.Digest {
			return d.moveOut(f.Path, back)
		}
		if old := slot(oldSlot, f.Replaces); slots.isFile(old) {
			if err := d.moveOut(f.Path, old); err != nil {
				return err
			}
		}
	}
	return d.create(back, content{mode: fileMode})
}

// restore puts an old file or folder back, but never over something that appeared since.
func (d disk) restore(from, name string, isDir bool) error {
	for dir := range parents(name) {
		info, err := d.lstat(dir)
		switch {
		case err != nil:
		case info == nil:
			err = d.mkdir(dir)
			if err == nil {
				_, err = d.fixDirMode(dir)
			}
		case !info.IsDir():
			err = &fs.PathError{Op: "restore", Path: d.abs(dir), Err: syscall.EEXIST}
		}
		if err != nil {
			return err
		}
	}
	info, err := d.lstat(name)
	switch {
	case err != nil:
		return err
	case info == nil:
		return d.moveIn(from, name)
	case isDir && info.IsDir():
		return nil
	case !isDir && info.Mode().IsRegular():
		old, oldErr := d.read(from)
		now, err := d.read(name)
		if err := errors.Join(oldErr, err); err != nil || bytes.Equal(old.data, now.data) {
			return err
		}
	}
	return &fs.PathError{Op: "restore", Path: d.abs(name), Err: syscall.EEXIST}
}

// lstatInside is lstat, but finds nothing behind a link.
func (d disk) lstatInside(name string) (fs.FileInfo, error) {
	for dir := range parents(name) {
		if info, err := d.lstat(dir); info == nil || !info.IsDir() {
			return nil, err
		}
	}
	return d.lstat(name)
}

// discardStaging removes the journal first, since it is only true while all its slots are there.
func (d disk) discardStaging() error {
	if err := d.unlink(journalFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// After a first build there is nothing else.
	if err := d.rmdir(stagingDir); !errors.Is(err, fs.ErrExist) {
		return err
	}
	slots, err := d.listStaging()
	if err != nil {
		return err
	}
	for _, name := range slots.paths() {
		if slots.isDir(name) && strings.HasPrefix(name, stagingDir+"/"+oldSlot) {
			// It left empty, so anything in it is someone else's.
			err = d.rmdir(name)
		} else {
			err = d.removeAll(name, slots.isDir(name))
		}
		if err != nil {
			return err
		}
	}
	return d.rmdir(stagingDir)
}

func (d disk) removeAll(name string, isDir bool) error {
	if !isDir {
		return d.unlink(name)
	}
	entries, err := d.list(name)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := d.removeAll(name+"/"+entry.Name(), entry.IsDir()); err != nil {
			return err
		}
	}
	return d.rmdir(name)
}
