package testcases

func definitionUpdates() []UpgradePair {
	v1 := onlyV1(sized(""))
	v2 := version("v2", "true", "true", sized(""))
	return []UpgradePair{
		{
			Name: "CRD scope", Want: allFail(), Says: immutable,
			Text: definition("", "scope: ‹Namespaced→«Cluster¦Namespaced»›, "+
				"names: {kind: Widget, plural: widgets‹→, shortNames: [NS]›}, versions: ["+v1+"]"),
		},
		{
			Name: "CRD kind", Want: allFail(), Says: immutable,
			Text: definition("", "scope: Namespaced, "+
				"names: {kind: ‹Widget→«Gadget¦Widget», singular: widget›, plural: widgets}, versions: ["+v1+"]"),
		},
		{
			Name: "CRD drops its stored version", Want: allFail(), Says: "storedVersions",
			Text: widgets("", removed(version("v1", "true", "«true¦false»", sized("")))+
				version("v2", "true", "‹«false¦true»→true›", sized(""))),
		},
		{
			Name: "resource in a version that is no longer served", Want: allFail(), Says: "no matches for kind",
			Text: widgets("", version("v1", "‹true→«false¦true»›", "‹true→false›", sized(""))+added(v2)) +
				file("b") + widget("size: ‹1→2›"),
		},
		{
			// Helm must still read the release's old manifest.
			Name: "resource leaves a version as it stops being served", Want: helmFails(), Says: "no matches for kind",
			Text: widgets("", version("v1", "‹true→«false¦true»›", "false", sized(""))+v2) +
				file("b") + object("NS.test/‹v1→v2›", "Widget", "w", "spec: {size: 1}"),
		},
	}
}

func resourceUpdates() []UpgradePair {
	rule := func(rule string) string { return `, x-kubernetes-validations: [{rule: "` + rule + `"}]` }
	inCRDs := func(schema string) string { return file("a/crds/w.yaml") + widgets("", onlyV1(schema)) }
	return []UpgradePair{
		{
			Name: "rule that a field only grows", Want: allFail(), Says: "failed rule",
			Text: widget("size: ‹5→«4¦6»›") + inCRDs(sized(rule("self >= oldSelf"))),
		},
		{
			Name: "rule that a defaulted field stays", Want: allFail(), Says: "failed rule",
			Text: widget("count: 1‹→, size: «4¦3»›") + inCRDs(sized(", default: 3"+rule("self == oldSelf"))),
		},
		{
			Name: "rule that a field is not removed", Want: allFail(), Says: "failed rule",
			Text: widget("‹size: 1, count: 1→«count¦size»: 1›") +
				inCRDs(sized("")+rule("!has(oldSelf.size) || has(self.size)")),
		},
		{
			// The server lets a value stay that a tighter schema would refuse.
			Name: "tighter schema", Want: allFail(), Says: "less than or equal to 5",
			Text: widgets("", onlyV1(sized(added(", maximum: 5")))) +
				file("b") + widget("‹size: 9, count: 1→size: «8¦9», count: 2›"),
		},
	}
}

// crdsFolders are about crds/, which Helm only ever installs.
func crdsFolders() []UpgradePair {
	const stale = "is stale"
	crds := file("a/crds/w.yaml")
	gainsColor := crds + widgets("", onlyV1("properties: {size: {type: integer}‹→, color: {type: string}›}"))
	return []UpgradePair{
		{
			Name: "changed CRD in crds", Want: helmLoses(), Says: stale,
			Text: configMap("c") + crds + added("# Generated again.") +
				widgets("", onlyV1(sized("‹→«, minimum: 1¦»›"))),
		},
		{
			Name: "resource needs the changed CRD in crds", Want: Outcomes{Loses, Fails, Passes},
			Says: stale + "|not declared in schema",
			Text: widget("size: 1‹→, color: red›") + gainsColor + "«¦" + ownsCRDs + "»",
		},
		{
			Name: "resource needs a new CRD in crds", Want: helmFails(), Says: "no matches for kind",
			Text: configMap("c") + added(widget("size: 1")+crds+crd("")) + "«¦" + ownsCRDs + "»",
		},
		{
			Name: "owned CRD drops its stored version", Want: allFail(), Says: "storedVersions",
			Text: configMap("c") + ownsCRDs + crds + widgets("", "‹"+onlyV1(sized(""))+"→"+
				version("v2", "true", "true", sized(""))+"«¦"+version("v1", "false", "false", sized(""))+"»›"),
		},
	}
}
