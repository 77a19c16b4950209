package render

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/secret"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// SecretValues returns the credentials among the release's values, which its chart may repeat anywhere.
// A value that names an object, as tlsSecret does, is none.
func (r *Release) SecretValues() []string {
	values := r.ChartValues().Secrets(secret.Ordinary)
	if len(values) == 0 {
		return nil
	}
	names := r.objectNames()
	return slices.DeleteFunc(values, func(value string) bool { return names[value] && kube.IsSubdomain(value) })
}

// objectNames returns the names that the release and its objects have, or refer to.
func (r *Release) objectNames() map[string]bool {
	names := map[string]bool{r.Name: true}
	for _, o := range r.Objects {
		if o.IsCRD() {
			continue
		}
		o.Node.Walk(func(_ yml.Path, n *yml.Node) bool {
			names[n.Get("name").Str()] = true
			names[n.Get("secretName").Str()] = true
			return true
		})
	}
	return names
}

// masked returns a chart's error without the release's credentials, which `fail` can put into any sentence.
func (r *Release) masked(err error) error {
	if err == nil {
		return nil
	}
	return maskedError{cause: err, text: secret.AsQuoted(r.SecretValues()).Mask(err.Error())}
}

type maskedError struct {
	cause error
	text  string
}

func (e maskedError) Error() string { return e.text }

func (e maskedError) Unwrap() error { return e.cause }
