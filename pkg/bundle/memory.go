package bundle

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/inspect/check"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// memory is the cache file for the findings of one check, named after all that they depend on.
// An empty memory remembers nothing.
type memory string

func (b *Bundle) checkMemory(p *plan.Plan, target check.Target, options CheckOptions) memory {
	// A fresh plan's findings point into the catalog, whose lines the bundle's files do not pin.
	program, err := os.Executable()
	if err != nil || options.CacheDir == "" || b.path == "" {
		return ""
	}
	info, err := os.Stat(program)
	if err != nil {
		return ""
	}
	hash := sha256.New()
	add := func(parts ...any) { _, _ = fmt.Fprintf(hash, "%#v\n", parts) } // a hash does not fail
	add(program, info.Size(), info.ModTime().UnixNano(), b.path, target.Cluster, target.PodSecurity, target.Helm, options.SkipValues)
	for _, name := range b.files.Paths() {
		add(name, sha256.Sum256(b.files[name].Data))
	}
	for _, r := range p.Releases {
		if r.Chart != nil {
			add(r.Chart.Version, sha256.Sum256(r.Chart.Archive))
		}
	}
	seen := map[string]bool{}
	for _, o := range target.Existing {
		if src := o.Node.Pos.Source; !seen[src.Name] {
			seen[src.Name] = true
			add(src.Name, sha256.Sum256([]byte(src.Text)))
		}
	}
	return memory(filepath.Join(options.CacheDir, "checks", fmt.Sprintf("%x.json", hash.Sum(nil))))
}

func (m memory) recall() (findings diag.List, ok bool) {
	data, err := os.ReadFile(string(m))
	if err != nil || json.Unmarshal(data, &findings) != nil {
		return nil, false
	}
	return findings, true
}

func (m memory) keep(findings diag.List) {
	if m == "" {
		return
	}
	slim := make([]diag.Diagnostic, len(findings))
	for i, f := range findings {
		slim[i] = *f
		slim[i].Pos = onlyItsLine(f.Pos)
		slim[i].Notes = nil
		for _, note := range f.Notes {
			slim[i].Notes = append(slim[i].Notes, diag.Note{Pos: onlyItsLine(note.Pos), Message: note.Message})
		}
	}
	// The quoted lines may hold users' values, and a cache that cannot be written only costs time.
	if data, err := json.Marshal(slim); err == nil && os.MkdirAll(filepath.Dir(string(m)), 0o700) == nil {
		_ = textfile.Write(string(m), data)
	}
}

func onlyItsLine(pos diag.Pos) diag.Pos {
	if pos.Source != nil {
		pos.Source = &diag.Source{Name: pos.File(), Text: strings.Repeat("\n", max(int(pos.Line)-1, 0)) + pos.SourceLine()}
	}
	return pos
}
