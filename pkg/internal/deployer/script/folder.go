package script

import (
	"slices"
	"strconv"
	"time"
)

// defaultTimeout bounds a step that names no timeout.
const defaultTimeout = 10 * time.Minute

const shebang = "#!/usr/bin/env bash\n"

// Install returns a folder's install.sh.
func Install(b Bundle, s Step) []byte {
	text := folderHeader("Installs or upgrades one Helm release.")
	text += command("check_owner", literal(b.Name), literal(s.Namespace), literal(s.Release))
	if len(s.Namespaces) > 0 {
		text += applyNamespaces(b.Name, s.Release)
	}
	if s.OwnsCRDs {
		text += "run_script ./apply-crds.sh\n"
	}

	upgrade := slices.Concat([]string{"with_options helm upgrade --install"}, releaseArguments(s))
	if s.CreateNamespace {
		upgrade = append(upgrade, "--create-namespace")
	}
	upgrade = append(upgrade, "--reset-values")
	if s.Wait {
		upgrade = append(upgrade, "--wait")
	}
	upgrade = append(upgrade, "--timeout "+duration(s.Timeout))
	upgrade = append(upgrade, labelFlags(b, s)...)
	return []byte(text + command(upgrade...))
}

// Uninstall returns a folder's undeploy.sh.
func Uninstall(s Step) []byte {
	const undeploy = `exec "$BASH" "$(dirname -- "$0")/../undeploy.sh"`
	return []byte(shebang + command(undeploy, "--release "+literal(s.Namespace+"/"+s.Release), `"$@"`))
}

// ApplyCRDs returns the apply-crds.sh of a folder that OwnsCRDs.
func ApplyCRDs(s Step) []byte {
	template := slices.Concat([]string{"apply_crds_of helm template"}, releaseArguments(s))
	return []byte(folderHeader("Upgrades the chart's crds/, which Helm does not.") + command(template...))
}

// ApplyNamespaces returns the helmfile hook that applies a folder's namespaces.yaml as install.sh does.
func ApplyNamespaces(bundle, release string) []byte {
	return []byte(folderHeader("A hook of helmfile.") + applyNamespaces(bundle, release))
}

// UpstreamEnv returns a folder's upstream.env. For an OCI chart, chart is the
// full reference and repo is empty.
func UpstreamEnv(chart, repo, version string) []byte {
	return []byte("CHART=" + quote(chart) + "\nREPO=" + quote(repo) + "\nVERSION=" + quote(version) + "\n")
}

func folderHeader(purpose string) string {
	return shebang + "# shellcheck disable=SC1091 # " + purpose + " Written by aicr.\n" +
		`source "$(dirname -- "${BASH_SOURCE[0]}")/../lib/folder.sh" || exit` + "\n"
}

func applyNamespaces(bundle, release string) string {
	fieldManager := "aicr/" + bundle + "/" + release
	return command("apply_namespaces namespaces.yaml", literal(fieldManager))
}

// releaseArguments returns what helm upgrade and helm template both take.
func releaseArguments(s Step) []string {
	parts := []string{literal(s.Release)}
	switch s.Chart {
	case "":
		parts = append(parts, `"$CHART"`, `${REPO:+--repo "$REPO"}`, `--version "$VERSION"`)
	case ".":
		parts = append(parts, ".")
	default:
		// Helm would take a bare path for repository/chart.
		parts = append(parts, literal("./"+s.Chart))
	}
	if s.Values {
		parts = append(parts, "-f values.yaml", "-f cluster-values.yaml")
	}
	return append(parts, "--namespace "+literal(s.Namespace))
}

// labelFlags marks a release as the bundle's, and records what it needs, so that it can be removed in
// order after it has left the bundle. Helm merges the flags.
func labelFlags(b Bundle, s Step) []string {
	var flags []string
	labels := "bundle.aicr/name=" + b.Name
	for _, name := range s.Needs {
		label := "needs.bundle.aicr/" + name + "=true"
		if len(labels)+len(",")+len(label) <= longestLiteral {
			labels += "," + label
			continue
		}
		flags = append(flags, "--labels "+literal(labels))
		labels = label
	}
	return append(flags, "--labels "+literal(labels))
}

func duration(d time.Duration) string {
	if d <= 0 {
		d = defaultTimeout
	}
	if d%time.Minute == 0 {
		return strconv.Itoa(int(d/time.Minute)) + "m"
	}
	return d.String()
}
