package catalog

import (
	"runtime"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// filesPerJob lets the files of a job share one goroutine, whose stack the parser has to grow first.
const filesPerJob = 64

// parsedFile is the documents of one file, and what was wrong with its text.
type parsedFile struct {
	name        string
	documents   []*yml.Node
	diagnostics diag.List
}

// parseFiles parses files side by side, and returns them in the order of their names.
func (l layer) parseFiles(names []string) []parsedFile {
	files := make([]parsedFile, len(names))
	for i, name := range names {
		files[i].name = name
	}
	jobs := slices.Collect(slices.Chunk(files, filesPerJob))
	parallel.Each(len(jobs), runtime.GOMAXPROCS(0), func(job int) {
		for i := range jobs[job] {
			l.parse(&jobs[job][i])
		}
	})
	return files
}

func (l layer) parse(file *parsedFile) {
	src := readText(l.fsys, file.name, l.prefix+file.name, l.at(file.name), &file.diagnostics)
	if src != nil {
		file.documents = yml.ParseWithValues(src, spec.HoldsValues, &file.diagnostics)
	}
}
