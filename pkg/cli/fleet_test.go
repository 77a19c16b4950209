package cli_test

import (
	"fmt"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestAFleetIsLockedThroughItsMirrors(t *testing.T) {
	origin := testcluster.ServeCharts(t)
	mirror := testcluster.ServeCharts(t, testcluster.Chart{Name: "app", Version: "1.0.0"})
	testcatalog.Write(t, fmt.Sprintf(`-- c/overlays/o.yaml --
metadata: {name: lab}
spec: {criteria: {service: lab}, componentRefs: [{name: app, source: '%[1]s', version: 1.0.0}]}
-- fleet.yaml --
kind: Fleet
spec: {defaults: {criteria: {service: lab}, chartMirrors: ['%[1]s=%[2]s']}, clusters: [{name: a}]}`, origin, mirror))
	const lock = "lock --update --fleet fleet.yaml CATALOG"
	exits(t, lock, 0, "1 pin")
	exits(t, lock+" --chart-mirror "+origin+"="+origin, 3, "app")
}
