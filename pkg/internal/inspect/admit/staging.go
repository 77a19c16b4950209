//go:build staging

package admit

// Kubernetes' go.mod names its staging modules at v0.0.0, which does not exist, and a replace directive would stop
// `go install`. Our go.mod requires each at its real version instead. This file is never built: it keeps
// `go mod tidy` from dropping those that nothing imports, without which `go list -m all` fails, here and in every
// module that imports ours.
import (
	_ "k8s.io/cloud-provider/api"
	_ "k8s.io/cluster-bootstrap"
	_ "k8s.io/code-generator/cmd/deepcopy-gen/output_tests/builtins"
	_ "k8s.io/cri-api"
	_ "k8s.io/cri-client/pkg/util"
	_ "k8s.io/cri-streaming"
	_ "k8s.io/csi-translation-lib/plugins"
	_ "k8s.io/endpointslice/trafficdist"
	_ "k8s.io/externaljwt"
	_ "k8s.io/kms"
	_ "k8s.io/kube-controller-manager"
	_ "k8s.io/kube-proxy"
	_ "k8s.io/kube-scheduler"
	_ "k8s.io/metrics"
	_ "k8s.io/mount-utils"
	_ "k8s.io/sample-apiserver/pkg/apis/wardle"
	_ "k8s.io/streaming"
)
