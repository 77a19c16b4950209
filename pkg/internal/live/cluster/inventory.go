package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

// Entry is what the cluster remembers of one object.
type Entry struct {
	kube.ID
	Release string
	Mode    string
	// Hash stands for the manifest that was last dealt with. It is empty until the object has been
	// applied and, if its step waits for it, has been seen to be ready.
	Hash       string
	LastChange string
	LastError  string

	part inventoryPart
}

// inventoryPart names one of the two ConfigMaps that an inventory is stored in.
type inventoryPart string

const (
	generatedPart  inventoryPart = "generated"
	componentsPart inventoryPart = "components"
)

func inventoryParts() []inventoryPart { return []inventoryPart{generatedPart, componentsPart} }

// inventory is the bundle's objects, in the order of their first apply.
type inventory struct {
	entries []*Entry
	byID    map[kube.ID]*Entry
	// configMaps are as the server last had them. One that it does not have has no resourceVersion.
	configMaps map[inventoryPart]*corev1.ConfigMap
}

func newInventory() *inventory {
	return &inventory{byID: map[kube.ID]*Entry{}, configMaps: map[inventoryPart]*corev1.ConfigMap{}}
}

func (inv *inventory) add(e *Entry) {
	inv.byID[e.ID] = e
	inv.entries = append(inv.entries, e)
}

// track returns the entry of an object of the bundle, making it if it is new.
func (inv *inventory) track(o desired) *Entry {
	if inv.byID[o.id] == nil {
		inv.add(&Entry{ID: o.id})
	}
	e := inv.byID[o.id]
	e.Release = o.release.name
	e.Mode = o.release.mode
	e.part = componentsPart
	if o.isGenerated() {
		e.part = generatedPart
	}
	return e
}

// confirm records that an object has become ready, or as a hook has succeeded.
func (inv *inventory) confirm(o desired) {
	e := inv.byID[o.id]
	e.Hash = o.hash
	e.LastError = ""
}

func (inv *inventory) forget(e *Entry) {
	delete(inv.byID, e.ID)
	inv.entries = slices.DeleteFunc(inv.entries, func(other *Entry) bool { return other == e })
}

// addRecords adds the stored objects of one part.
func (inv *inventory) addRecords(part inventoryPart, objects []*record.InventoryObject) {
	for _, o := range objects {
		inv.add(&Entry{
			ID:         kube.ID{Group: o.Group, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name},
			Release:    o.Release,
			Mode:       o.Mode,
			Hash:       o.Hash,
			LastChange: o.LastChange,
			LastError:  o.LastError,
			part:       part,
		})
	}
}

// records returns one part as it is stored. That is null for an inventory which has had no object.
func (inv *inventory) records(part inventoryPart) []*record.InventoryObject {
	if inv.entries == nil {
		return nil
	}
	objects := []*record.InventoryObject{}
	for _, e := range inv.entries {
		if e.part != part {
			continue
		}
		objects = append(objects, &record.InventoryObject{
			Group:      e.Group,
			Kind:       e.Kind,
			Namespace:  e.Namespace,
			Name:       e.Name,
			Release:    e.Release,
			Mode:       e.Mode,
			Hash:       e.Hash,
			LastChange: e.LastChange,
			LastError:  diag.Mask(e.LastError), // the API server may quote the object
		})
	}
	return objects
}
