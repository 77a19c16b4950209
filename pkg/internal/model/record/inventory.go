package record

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Inventory is inventory.json: what a cluster remembers of the objects that were synced to it.
type Inventory struct {
	APIVersion string `json:"apiVersion"`
	// Objects are in the order of their first apply.
	Objects []*InventoryObject `json:"objects"`
}

// InventoryObject is one object of an Inventory.
type InventoryObject struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Release   string `json:"release"`
	Mode      string `json:"mode"`
	// Hash stands for the manifest that was last dealt with, and is empty until then.
	Hash       string `json:"hash,omitempty"`
	LastChange string `json:"lastChange,omitempty"`
	LastError  string `json:"lastError,omitempty"`
}

// EncodeInventory returns the text of an inventory.
func EncodeInventory(objects []*InventoryObject) []byte {
	text, _ := json.Marshal(Inventory{APIVersion: spec.OwnAPIVersion, Objects: objects}) // it holds only strings
	return text
}

// DecodeInventory returns the objects of an inventory, none of which is nil.
func DecodeInventory(text io.Reader) ([]*InventoryObject, error) {
	var inventory Inventory
	if err := json.NewDecoder(text).Decode(&inventory); err != nil {
		return nil, err
	}
	if inventory.APIVersion != spec.OwnAPIVersion || slices.Contains(inventory.Objects, nil) {
		return nil, fmt.Errorf("its format %q is not one that this aicr reads", inventory.APIVersion)
	}
	return inventory.Objects, nil
}
