package cache

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// maxFindings is the most that are kept, since each is stored with a line break for every line above it.
const maxFindings = 1000

// Findings is the file that keeps the findings of one check. The empty one keeps nothing.
type Findings string

// FindingsFile returns the file for a check. inputs must stand for all that its findings depend on,
// but for the program itself.
func FindingsFile(cacheDir string, inputs []byte) Findings {
	program, err := os.Executable()
	if err != nil || cacheDir == "" {
		return ""
	}
	info, err := os.Stat(program)
	if err != nil {
		return ""
	}
	key := fmt.Sprintf("%q %d %d %x", program, info.Size(), info.ModTime().UnixNano(), inputs)
	return Findings(filepath.Join(cacheDir, "checks", fmt.Sprintf("%x.json", sha256.Sum256([]byte(key)))))
}

// Get returns the findings that were kept, if any were.
func (f Findings) Get() (diag.List, bool) {
	data, err := os.ReadFile(string(f))
	if err != nil {
		return nil, false
	}
	var findings diag.List
	if err := json.Unmarshal(data, &findings); err != nil {
		return nil, false
	}
	return findings, true
}

// Put keeps findings, masked. A cache that cannot be written only costs time, so it reports no error.
func (f Findings) Put(findings diag.List) {
	if f == "" || len(findings) > maxFindings {
		return
	}
	kept := make([]diag.Diagnostic, len(findings))
	for i, finding := range findings.Masked() {
		kept[i] = *finding
		kept[i].Pos = onlyItsLine(finding.Pos)
		kept[i].Notes = nil
		for _, note := range finding.Notes {
			kept[i].Notes = append(kept[i].Notes, diag.Note{Pos: onlyItsLine(note.Pos), Message: note.Message})
		}
	}
	data, err := json.Marshal(kept)
	if err != nil {
		return
	}
	// The quoted lines may hold users' values.
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err == nil {
		_ = textfile.Write(string(f), data)
	}
}

// onlyItsLine drops the rest of a position's file.
func onlyItsLine(pos diag.Pos) diag.Pos {
	if pos.Source != nil {
		linesBefore := strings.Repeat("\n", max(int(pos.Line)-1, 0))
		pos.Source = &diag.Source{Name: pos.File(), Text: linesBefore + pos.SourceLine()}
	}
	return pos
}
