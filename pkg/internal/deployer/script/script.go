// Package script writes the shell scripts of a Helm or helmfile bundle. The logic is in the plain files
// of sh/, which are copied as they are. Go adds only data, always quoted, so nothing from a recipe is
// ever read as code.
package script

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Step is one numbered folder, which installs one Helm release.
type Step struct {
	// Folder is a number, a hyphen and Release.
	Folder, Release, Component, Namespace string
	// Needs names the releases that must be installed first.
	Needs []string
	// Chart is a path relative to the folder. Empty means the chart that the
	// folder's upstream.env names.
	Chart string
	// Values says that the folder has values.yaml and cluster-values.yaml.
	Values bool
	// Namespaces are declared in the folder's namespaces.yaml. Empty means
	// that there is no such file.
	Namespaces            []string
	CreateNamespace, Wait bool
	Timeout               time.Duration
	Retries               int
	// OwnsCRDs says that the chart's crds/ are applied before Helm runs.
	OwnsCRDs bool
}

// Bundle is what the scripts know of a bundle.
type Bundle struct {
	// Name is the value of the label that marks a release as this bundle's.
	Name string
	// Named says that the user chose Name.
	Named bool
	// KubeVersion is the recipe's constraint on the server's version, if any.
	KubeVersion string
	Steps       []Step
}

// defaultRetries is what step in lib/releases.sh assumes.
const defaultRetries = 5

const deployHeader = `#!/usr/bin/env bash
# Installs or upgrades this bundle's releases, in order. Written by aicr.
` + loadCommon + "load cluster options releases objects data verify preflight steps takeover\n\n"

const undeployHeader = `#!/usr/bin/env bash
# Removes this bundle's releases, last first. Namespaces, CRDs and volumes stay. Written by aicr.
` + loadCommon + "load cluster options releases objects data remove leftovers\n\n"

const loadCommon = `# shellcheck disable=SC1091,SC2034,SC2154 # This script and lib/ share their variables.
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh" || exit 4
set -euo pipefail
`

// Deploy returns the bundle's deploy.sh: its steps, then sh/deploy.sh.
func Deploy(b Bundle) []byte {
	data := append(bundleData(b), "kube_version="+literal(b.KubeVersion))
	text := bytes.NewBufferString(deployHeader + command(data...))
	for _, s := range b.Steps {
		parts := stepData(s)
		if s.Component != s.Release {
			parts = append(parts, "component="+literal(s.Component))
		}
		if len(s.Namespaces) > 0 {
			parts = append(parts, "declares="+literal(strings.Join(s.Namespaces, " ")))
		}
		if s.Retries != defaultRetries {
			parts = append(parts, "retries="+strconv.Itoa(s.Retries))
		}
		text.WriteString(command(parts...))
	}
	return append(text.Bytes(), source("deploy.sh")...)
}

// Undeploy returns the bundle's undeploy.sh: its steps, last first, then sh/undeploy.sh.
func Undeploy(b Bundle) []byte {
	text := bytes.NewBufferString(undeployHeader + command(bundleData(b)...))
	for _, s := range slices.Backward(b.Steps) {
		text.WriteString(command(stepData(s)...))
	}
	return append(text.Bytes(), source("undeploy.sh")...)
}

// OneCluster returns the helmfile hook that stops a run whose other hooks would reach the wrong
// cluster, or change one during a dry run.
func OneCluster() []byte {
	return source("one-cluster.sh")
}

func bundleData(b Bundle) []string {
	return []string{"bundle=" + literal(b.Name), "named=" + strconv.FormatBool(b.Named)}
}

// stepData returns what both deploy.sh and undeploy.sh know of a step.
func stepData(s Step) []string {
	parts := []string{"step", literal(s.Folder), literal(s.Namespace)}
	if len(s.Needs) > 0 {
		parts = append(parts, "needs="+literal(strings.Join(s.Needs, " ")))
	}
	return parts
}
