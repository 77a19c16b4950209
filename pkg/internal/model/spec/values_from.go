package spec

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// ValueSource is a place from which values are read at install time. It has one of sops, secret and env.
type ValueSource struct {
	yml.Origin
	// A values file in the catalog that SOPS has encrypted.
	SOPS string `json:"sops,omitempty"`
	// A Secret in the release's namespace.
	Secret *SecretKey `json:"secret,omitempty"`
	// An environment variable of the installer. It needs a path.
	Env string `json:"env,omitempty"`
	// The one value to set, as text. Without it, the Secret's key holds a whole values file.
	Path yml.Path `json:"path,omitempty"`
}

// SecretKey is one key of a Secret.
type SecretKey struct {
	// The Secret's name.
	Name string `json:"name" required:"true"`
	// The key. Without a path, the default is values.yaml.
	Key string `json:"key,omitempty"`
}

// checkValueSource refuses fields that do not go together. Names may hold references, so the planner judges those.
func checkValueSource(source *yml.Node, d *diag.List) {
	if !source.Is(yml.Map) {
		return // decoding reports it
	}
	has := func(keys ...string) bool { return !source.Get(keys...).IsEmpty() }
	kinds := slices.DeleteFunc([]string{"sops", "secret", "env"}, func(kind string) bool { return !has(kind) })
	switch {
	case len(kinds) == 0:
		d.Errorf(source.Pos, "this entry of valuesFrom does not say where the values are").
			WithHint("give it sops: FILE, secret: {name: NAME, key: KEY} or env: VARIABLE")
	case len(kinds) > 1:
		d.Errorf(source.KeyAt(kinds[1]), "an entry of valuesFrom has one source, not %s and %s", kinds[0], kinds[1]).
			WithHint("put `- ` before each")
	case has("sops") && has("path"):
		d.Errorf(source.At("path"), "a SOPS file is a whole values file, and takes no path").
			WithHint("write the keys of the path in the file")
	case has("env") && !has("path"):
		d.Errorf(source.At("env"), "a variable holds one value, and needs a path").
			WithHint("add the value that it sets, as in path: admin.password")
	case source.Get("secret").Is(yml.Map) && has("path") && !has("secret", "key"):
		d.Errorf(source.At("secret"), "a Secret that sets one value needs a key").
			WithHint("write secret: {name: NAME, key: KEY}")
	}
}
