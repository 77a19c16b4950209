package testcases

func ownerChanges() []UpgradePair {
	const foreign = "invalid ownership"
	crds := file("a/crds/w.yaml")
	role := func(name string) string { return object("rbac.authorization.k8s.io/v1", "«ClusterRole¦Role»", name) }
	return []UpgradePair{
		{Name: "object moves to an earlier release", Want: handedOver(), Says: foreign, Text: moved(configMap("c"))},
		{Name: "claim moves to an earlier release", Want: handedOver(), Says: foreign, Text: moved(claim("", oneGi))},
		{Name: "CRD moves to an earlier release", Want: handedOver(), Says: foreign, Text: moved(crd(""))},
		{
			Name: "manifest moves into the chart", Want: handedOver(), Says: foreign,
			Text: configMap("a") + added(configMap("c")) +
				file("a.«post¦pre»") + configMap("b") + removed(configMap("c")),
		},
		{
			Name: "component is renamed", Want: handedOver(), Says: foreign,
			Text: configMap("a") + file("‹b→c›") + configMap("«c¦'{{ .Release.Name }}'»"),
		},
		{
			Name: "release moves to another namespace", Want: helmFails(), Says: "has moved from namespace",
			Alone: true,
			Text:  role("NS") + added(file("a.ref")+"namespace: NS-x"),
		},
		{
			Name: "CRD moves from crds to templates", Want: Outcomes{Fails, Fails, Passes, Fails}, Says: foreign,
			Text: configMap("c") + "«" + removed(crds) + "¦" + added(crds) + "»" + crd(""),
		},
		{
			Name: "hook becomes an ordinary object", Want: Outcomes{Fails, Fails, Passes, Fails}, Says: foreign,
			Text: configMap("a") + account("w"+removed(hook("pre-install", deletePolicy("hook-«failed¦succeeded»")))),
		},
	}
}

const eachRun = "pre-install,pre-upgrade"

func upgradeHooks() []UpgradePair {
	keptIfHarmful := hook(eachRun, deletePolicy("«hook-failed¦before-hook-creation»"))
	return []UpgradePair{
		{
			Name: "hook is left from the install", Want: Outcomes{Fails, Passes, Passes}, Says: "already exists",
			Text: configMap("a") + configMap("h"+keptIfHarmful),
		},
		{
			Name: "changed hook Job is left from the install", Want: helmFails(), Says: "already exists|immutable",
			Text: configMap("a") + imageJob("w"+keptIfHarmful, "‹i→j›", ""),
		},
		{
			// Helm deletes no CRD, whatever the policy of the hook.
			Name: "CRD is an upgrade hook", Want: Outcomes{Fails, Passes, Passes}, Says: "already exists",
			Text: configMap("a") + widgets(hook("pre-install«,pre-upgrade¦»"), onlyV1(sized(""))),
		},
		{
			Name: "upgrade hook needs a new account", Want: allFail(), Says: `serviceaccount "w" not found`,
			Text: configMap("a") + "«¦" + account("w") + "»" + added("«"+account("w")+"¦»"+object("v1", "Pod",
				"w"+hook("pre-upgrade"), "spec: {restartPolicy: Never, serviceAccountName: w, "+plainContainer+"}")),
		},
		{
			Name: "invalid hook", Want: Outcomes{Fails, Fails}, Says: "is invalid",
			Text: configMap("a") + added(configMap("h"+hook("post-«upgrade¦install»"), "data: {'a b': c}")),
		},
	}
}

// upgradeTemplates render in another way once the release is installed.
func upgradeTemplates() []UpgradePair {
	const old = `(lookup "v1" "Secret" .Release.Namespace "s")`
	return []UpgradePair{
		{
			Name: "value that only an upgrade requires", Want: helmFails(), Says: "give the current owner",
			Text: `{{ if .Release.IsUpgrade }}{{ $_ := required "give the current owner" .Values.owner }}{{ end }}` +
				configMap("c") + file("a/values.yaml") + `owner: "«¦ops»"`,
		},
		{
			Name: "revision in an immutable object", Want: helmFails(), Says: immutable,
			Text: configMap(`"c«¦-{{ .Release.Revision }}»"`, "immutable: true",
				`data: {k: "{{ .Release.Revision }}"}`),
		},
		{
			Name: "random immutable Secret", Want: Outcomes{Fails, Fails}, Says: immutable,
			Text: object("v1", "Secret", "s", "immutable: true",
				`data: {k: {{ randAlphaNum 12 | b64enc«¦ | or (dig "data" "k" "" `+old+`)» }} }`),
		},
		{
			Name: "chart refuses what it looks up", Want: helmFails(), Says: "migrate first",
			Text: added(`{{ if `+old+` }}{{ fail "migrate first" }}{{ end }}`) + object("v1", "Secret", "«s¦t»"),
		},
		{
			Name: "resource that only an install renders", Want: helmLoses(), Says: "widgets/w is gone",
			Text: configMap("c") + "{{ if .Release.IsInstall }}" + object("NS.test/v1", "Widget",
				"w«¦, annotations: {helm.sh/resource-policy: keep}»") + "{{ end }}" + file("a/crds/w.yaml") + crd(""),
		},
	}
}

// hookLosses come from Helm deleting a hook before it creates it again.
func hookLosses() []UpgradePair {
	const recreated = "is gone|is recreated"
	// A sync waits for a claim that is a hook, unless its class binds only when a Pod needs it.
	const late = oneGi + ", storageClassName: NS"
	lateClass := func(metadata string) string {
		return object("storage.k8s.io/v1", "StorageClass", "NS"+metadata,
			"provisioner: disk.test/csi", "volumeBindingMode: WaitForFirstConsumer")
	}
	again := hook("pre-install«,pre-upgrade¦»")
	return []UpgradePair{
		{
			Name: "claim is an upgrade hook", Want: helmLoses(), Says: recreated, Quick: true,
			Text: configMap("a") + lateClass(hook("pre-install", `helm.sh/hook-weight: "-1"`)) + claim(again, late),
		},
		{
			Name: "claim becomes a hook", Want: helmLoses(), Says: recreated,
			Text: configMap("a") + lateClass("") + claim(added(hook("post-«upgrade¦install»")), late),
		},
		{
			Name: "namespace is an upgrade hook", Want: helmLoses(), Says: recreated,
			Text: configMap("a") + namespace("NS-x"+again),
		},
		{
			Name: "custom resource is an upgrade hook", Want: helmLoses(), Says: recreated,
			Text: configMap("a") + object("NS.test/v1", "Widget", "w"+again) + file("a/crds/w.yaml") + crd(""),
		},
	}
}

func scalingLosses() []UpgradePair {
	const (
		claimGone = `persistentvolumeclaims/v-w-\d is gone`
		policy    = volumes + ", persistentVolumeClaimRetentionPolicy: "
	)
	return []UpgradePair{
		{
			Name: "scaling down deletes claims", Want: allLose(), Says: claimGone,
			Text: apps("StatefulSet", "replicas: ‹2→1›, "+policy+"{«whenScaled¦whenDeleted»: Delete}"),
		},
		{
			Name: "first ordinal rises", Want: allLose(), Says: claimGone,
			Text: apps("StatefulSet", "‹→ordinals: {start: «1¦0»}, ›"+policy+"{whenScaled: Delete}"),
		},
		{
			// The scripts and sync keep the claims of a StatefulSet that leaves the bundle.
			Name: "StatefulSet is switched off", Want: allLose(), Says: claimGone,
			Text: configMap("a") + "«¦‹»" +
				apps("StatefulSet", "«‹→replicas: 0, ›¦»"+policy+"{whenScaled: Delete, whenDeleted: Delete}") + "«¦→›»",
		},
		{
			Name: "autoscaler takes over a Deployment", Want: allLose(), Says: "from 3 to 1 replicas",
			Text: apps("Deployment", removed("replicas: «3¦1»")) + added(autoscaler("Deployment")),
		},
		{
			Name: "autoscaler takes over a StatefulSet", Want: allLose(), Says: "from 2 to 1 replicas",
			Text: apps("StatefulSet", "‹replicas: 2→«¦replicas: 2»›") + added(autoscaler("StatefulSet")),
		},
	}
}
