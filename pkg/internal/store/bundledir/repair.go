package bundledir

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"syscall"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// repair undoes a write that was not committed, and removes the staging folder. It may itself be
// interrupted at any step and run again.
func (f folder) repair() error {
	slots, err := f.listStaging()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if slots.has(journalFile) {
		if err := f.undo(slots); err != nil {
			return err
		}
	}
	return f.removeStaging()
}

// listStaging returns the slots, and refuses a staging folder that holds anything else.
func (f folder) listStaging() (listing, error) {
	slots, err := f.list(stagingDir)
	if err != nil {
		return nil, err
	}
	for _, p := range slots.paths() {
		isJournal := p == journalFile || p == journalDraft
		isSlot := slices.Contains([]string{oldSlot, newSlot, backSlot}, slotKind(p))
		ours := isJournal || isSlot
		if !ours || slots.isLinkOrSpecial(p) {
			return nil, fmt.Errorf("%s is not aicr's, and is in the way; move it away", f.join(p))
		}
	}
	return slots, nil
}

func (f folder) readJournal() (*journal, error) {
	file, err := f.read(journalFile)
	if err != nil {
		return nil, err
	}
	var j journal
	err = json.Unmarshal(file.data, &j)
	if err != nil || !j.valid() {
		return nil, fmt.Errorf("the journal of an interrupted write is damaged; "+
			"choose another folder, and look for any edited %s in %s", fileset.ClusterValuesFile, f.join(stagingDir))
	}
	return &j, nil
}

// undo reverses the journal's renames, unless the last of them has happened.
func (f folder) undo(slots listing) error {
	j, err := f.readJournal()
	if err != nil {
		return err
	}
	committed := !slots.has(slot(newSlot, len(j.In)-1))
	if committed {
		return nil
	}
	if err := f.withdrawNewFiles(j, slots); err != nil {
		return err
	}
	if err := f.removeNewFolders(j, slots); err != nil {
		return err
	}
	return f.restoreOldFiles(j, slots)
}

func hasEntered(file newFile, slots listing) bool {
	return !slots.has(slot(newSlot, file.In))
}

func (f folder) withdrawNewFiles(j *journal, slots listing) error {
	for i, file := range j.Files {
		back := slot(backSlot, i)
		if !hasEntered(file, slots) || slots.has(back) {
			continue
		}
		if err := f.withdraw(file, back, slots); err != nil {
			return err
		}
	}
	return nil
}

// withdraw takes a new file out of the bundle again, and fills its back slot in every case, so that
// a later attempt cannot mistake the restored old file for it.
func (f folder) withdraw(file newFile, back string, slots listing) error {
	placeholder := content{mode: fileset.FileMode}
	info, err := f.lstatInside(file.Path)
	if err != nil {
		return err
	}
	if info == nil || !info.Mode().IsRegular() {
		return f.create(back, placeholder)
	}
	current, err := f.read(file.Path)
	if err != nil {
		return err
	}
	if fileset.Digest(current.data) == file.Digest {
		return f.moveOut(file.Path, back)
	}
	// It was edited since the interruption. It becomes the old version, or stays as someone else's
	// if there is none.
	if old := slot(oldSlot, file.Replaces); slots.isFile(old) {
		if err := f.moveOut(file.Path, old); err != nil {
			return err
		}
	}
	return f.create(back, placeholder)
}

func (f folder) removeNewFolders(j *journal, slots listing) error {
	for _, dir := range slices.Backward(enteredFolders(j, slots)) {
		info, err := f.lstatInside(dir)
		if err != nil {
			return err
		}
		if info == nil || !info.IsDir() {
			continue
		}
		// A folder that is not empty holds someone else's file by now.
		if err := f.rmdir(dir); err != nil && !isNotEmpty(err) {
			return err
		}
	}
	return nil
}

// enteredFolders returns the folders that the write has brought in, each before its content.
func enteredFolders(j *journal, slots listing) []string {
	dirs := map[string]bool{}
	for _, file := range j.Files {
		for dir := range fileset.Parents(file.Path) {
			if hasEntered(file, slots) && isWithin(dir, j.In[file.In]) {
				dirs[dir] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

func (f folder) restoreOldFiles(j *journal, slots listing) error {
	for i, p := range slices.Backward(j.Out) {
		old := slot(oldSlot, i)
		if !slots.has(old) {
			continue
		}
		if err := f.restore(old, p, slots.isDir(old)); err != nil {
			return err
		}
	}
	return nil
}

// restore puts an old file or folder back at p, but never over something that appeared since.
func (f folder) restore(old, p string, isDir bool) error {
	for dir := range fileset.Parents(p) {
		if err := f.restoreParent(dir); err != nil {
			return err
		}
	}
	info, err := f.lstat(p)
	switch {
	case err != nil:
		return err
	case info == nil:
		return f.moveIn(old, p)
	case isDir && info.IsDir():
		return nil
	case !isDir && info.Mode().IsRegular():
		return f.checkSameContent(old, p)
	}
	return f.cannotRestore(p)
}

func (f folder) restoreParent(dir string) error {
	info, err := f.lstat(dir)
	switch {
	case err != nil:
		return err
	case info != nil && info.IsDir():
		return nil
	case info != nil:
		return f.cannotRestore(dir)
	}
	return f.mkdir(dir)
}

// checkSameContent accepts a file at p that needs no restoring, because it equals the old one.
func (f folder) checkSameContent(old, p string) error {
	before, err := f.read(old)
	if err != nil {
		return err
	}
	current, err := f.read(p)
	if err != nil {
		return err
	}
	if !bytes.Equal(before.data, current.data) {
		return f.cannotRestore(p)
	}
	return nil
}

func (f folder) cannotRestore(p string) error {
	return &fs.PathError{Op: "restore", Path: f.join(p), Err: syscall.EEXIST}
}

// removeStaging removes the journal first, since it is only true while all its slots are there.
func (f folder) removeStaging() error {
	if err := f.unlink(journalFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// After a first build there is nothing else.
	if err := f.rmdir(stagingDir); !isNotEmpty(err) {
		return err
	}
	slots, err := f.listStaging()
	if err != nil {
		return err
	}
	for _, p := range slots.paths() {
		if err := f.removeSlot(p, slots.isDir(p)); err != nil {
			return err
		}
	}
	return f.rmdir(stagingDir)
}

func (f folder) removeSlot(p string, isDir bool) error {
	// An old folder left the bundle empty, so anything in it is someone else's.
	if isDir && slotKind(p) == oldSlot {
		return f.rmdir(p)
	}
	return f.removeAll(p, isDir)
}
