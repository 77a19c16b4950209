package bundledir

import (
	"encoding/json"
	"io/fs"
	"syscall"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/store/diskerr"
)

// commit carries out a plan, or undoes the part of it that was done.
func (f folder) commit(p *plan) diag.List {
	if err := f.apply(p); err != nil {
		d := f.report(err)
		if err := f.repair(); err != nil {
			d[0].WithNote(diag.Pos{},
				"cleaning up failed too (%v); leave %s in place, and run aicr bundle again", err, stagingDir)
		}
		return d
	}
	var d diag.List
	if err := f.removeStaging(); err != nil {
		d.Warnf(p.at(stagingDir), "the bundle is complete, but this folder is left over: %v", err).
			WithHint("run aicr bundle again to remove it")
	}
	return d
}

// apply writes all that needs space on the disk before it touches the old bundle.
func (f folder) apply(p *plan) error {
	j := newJournal(p)
	if err := f.stageFiles(p, j); err != nil {
		return err
	}
	if err := f.writeJournal(p, j); err != nil {
		return err
	}
	wasEmpty := len(p.found) == 0
	return f.swap(j, wasEmpty)
}

func (f folder) stageFiles(p *plan, j *journal) error {
	if err := f.mkdir(stagingDir); err != nil {
		return err
	}
	s := stager{folder: f, created: map[string]bool{stagingDir: true}}
	for _, file := range j.Files {
		if err := s.addFile(j.stagedPath(file), p.in[file.Path]); err != nil {
			return diskerr.WithPath(err, f.join(file.Path))
		}
	}
	return nil
}

// stager fills the staging folder.
type stager struct {
	folder
	created map[string]bool
}

func (s stager) addFile(p string, c content) error {
	for dir := range fileset.Parents(p) {
		if err := s.addFolder(dir); err != nil {
			return err
		}
	}
	if err := s.create(p, c); err != nil {
		return err
	}
	// A kept edit keeps the mode that its owner gave it, whatever the umask.
	if c.durable {
		return s.chmod(p, c.mode)
	}
	return nil
}

func (s stager) addFolder(p string) error {
	if s.created[p] {
		return nil
	}
	s.created[p] = true
	return s.mkdir(p)
}

func (f folder) writeJournal(p *plan, j *journal) error {
	text, err := json.Marshal(j)
	if err != nil {
		return err
	}
	// Only the journal leads back to an edited file while it moves.
	draft := content{data: text, mode: fileset.FileMode}
	for name := range p.keptEdits {
		if p.in[name].durable {
			draft.durable = true
		}
	}
	if err := f.create(journalDraft, draft); err != nil {
		return err
	}
	return f.moveIn(journalDraft, journalFile)
}

// swap does the journal's renames.
func (f folder) swap(j *journal, wasEmpty bool) error {
	for i, name := range j.Out {
		if err := f.moveOut(name, slot(oldSlot, i)); err != nil {
			return err
		}
	}
	for i, name := range j.In {
		if !wasEmpty {
			if err := f.checkVacant(name); err != nil {
				return err
			}
		}
		if err := f.moveIn(slot(newSlot, i), name); err != nil {
			return err
		}
	}
	return nil
}

// checkVacant guards a rename, which replaces silently. Where the file system ignores letter case,
// the listing does not show that a name is taken.
func (f folder) checkVacant(p string) error {
	info, err := f.lstat(p)
	if info != nil {
		return &fs.PathError{Op: "put in place", Path: f.join(p), Err: syscall.EEXIST}
	}
	return err
}
