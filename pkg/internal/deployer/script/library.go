package script

import (
	"embed"
	"io/fs"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

//go:embed sh
var sources embed.FS

// AddLibrary adds lib/, which the scripts of a Helm bundle share. It is the same in every bundle.
func AddLibrary(files fileset.Set) {
	paths, _ := fs.Glob(sources, "sh/lib/*.sh") // Only a malformed pattern is an error.
	for _, path := range paths {
		name := strings.TrimPrefix(path, "sh/")
		files.Add(name, source(name))
	}
}

// AddHelmfileLibrary adds just the part of lib/ that HelmWrapper, ApplyCRDs and ApplyNamespaces need.
func AddHelmfileLibrary(files fileset.Set) {
	for _, subject := range []string{"common", "cluster", "chart", "objects", "data", "folder"} {
		name := "lib/" + subject + ".sh"
		files.Add(name, source(name))
	}
}

// source returns a file of sh/.
func source(name string) []byte {
	data, err := sources.ReadFile("sh/" + name)
	if err != nil {
		panic(err) // The names are constants and the files are embedded.
	}
	return data
}
