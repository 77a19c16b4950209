package sveltos

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// compare warns of an object that moves between the ConfigMaps of a large release. Sveltos notes on each
// object which ConfigMap it came from, and takes another for a rival, even within one profile.
func compare(p plan.Plan, previous deployer.Previous, d *diag.List) {
	var reportedByEmit diag.List
	current := layout.Stored{Files: emit(deployer.Input{Plan: p}, &reportedByEmit)}
	for _, r := range p.Releases {
		old, known := previous.Plan.Release(r.Name)
		if _, hasChart := r.Chart(); hasChart || !known || p.Name != previous.Plan.Name {
			continue
		}
		before := map[kube.ID]string{}
		for _, o := range storedObjects(previous.Files, old) {
			before[o.id] = o.configMap
		}
		for _, o := range storedObjects(current, r) {
			if from := before[o.id]; from != "" && from != o.configMap {
				const message = "%s moves from ConfigMap %s to %s, and Sveltos will stop at it with a conflict"
				d.Warnf(r.At(), message, o.id, from, o.configMap).
					WithHint("on each managed cluster, remove its annotation projectsveltos.io/reference-kind")
			}
		}
	}
}

type storedObject struct {
	id        kube.ID
	configMap string
}

func storedObjects(s layout.Stored, r plan.Release) []storedObject {
	var objects []storedObject
	var ignored diag.List // a damaged bundle is about to be replaced
	for _, configMap := range s.Objects(r.Folder+"/"+contentFile, &ignored) {
		docs := layout.ParseBlock(configMap.Node.Get("data", objectsKey), &ignored)
		for _, o := range kube.Objects(docs, &ignored) {
			objects = append(objects, storedObject{id: o.ID(), configMap: configMap.Name()})
		}
	}
	return objects
}
