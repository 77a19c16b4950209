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

// AddHookLibrary adds just the part of lib/ that ApplyCRDs and ApplyNamespaces need.
func AddHookLibrary(files fileset.Set) {
	for _, name := range []string{"lib/common.sh", "lib/cluster.sh", "lib/folder.sh"} {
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
