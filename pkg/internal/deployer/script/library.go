package script

import "github.com/aicr/aicr/pkg/internal/base/fileset"

// AddLibrary adds the files that the scripts of a Helm bundle share.
func AddLibrary(fileset.Set) {}

// AddHookLibrary adds just the shared files that ApplyCRDs and ApplyNamespaces need.
func AddHookLibrary(fileset.Set) {}
