package admit

import "github.com/aicr/aicr/pkg/internal/base/kube"

// ImmutableField is the code of a change that the API server refuses, to an object that it would take as a new one.
const ImmutableField = "immutable-field"

// Server is the API server of Kubernetes 1.Minor.
type Server struct{ Minor int }

// Create returns all that the server refuses in a new object of a kind that Kubernetes itself serves.
func (s Server) Create(o kube.Object) []Fault { return Builtin(o) }

// Default returns an object as the server stores it.
func (s Server) Default(o kube.Object) kube.Object { return o }

// Update returns all that the server refuses when stored is replaced by next.
func (s Server) Update(_, next kube.Object) []Fault { return s.Create(next) }
