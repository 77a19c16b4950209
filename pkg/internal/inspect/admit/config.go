package admit

import (
	"encoding/base64"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
)

// maxDataBytes is the limit for a ConfigMap too.
const maxDataBytes = corev1.MaxSecretSize

func (v *validator) validateConfigMap(root *field) {
	data := root.child("data")
	binaryData := root.child("binaryData")
	for _, entry := range data.children() {
		v.validateDataKey(entry)
	}
	for _, entry := range binaryData.children() {
		v.validateDataKey(entry)
		if data.Get(entry.key()) != nil {
			v.fail(entry, "is also a key of data")
		}
	}
	v.validateDataSize(data, binaryData)
}

func (v *validator) validateSecret(root *field) {
	stringData := root.child("stringData")
	data := root.child("data")
	for _, entry := range append(stringData.children(), data.children()...) {
		v.validateDataKey(entry)
	}
	v.validateDataSize(stringData, data)

	switch corev1.SecretType(root.Get("type").Str()) {
	case corev1.SecretTypeTLS:
		v.requireSecretKey(root, corev1.TLSCertKey)
		v.requireSecretKey(root, corev1.TLSPrivateKeyKey)
	case corev1.SecretTypeBasicAuth:
		if data.Get(corev1.BasicAuthUsernameKey) == nil && stringData.Get(corev1.BasicAuthUsernameKey) == nil {
			v.requireSecretKey(root, corev1.BasicAuthPasswordKey)
		}
	case corev1.SecretTypeSSHAuth:
		v.requireSecretKey(root, corev1.SSHAuthPrivateKey)
	case corev1.SecretTypeDockerConfigJson:
		v.requireSecretJSON(root, corev1.DockerConfigJsonKey)
	case corev1.SecretTypeDockercfg:
		v.requireSecretJSON(root, corev1.DockerConfigKey)
	case corev1.SecretTypeServiceAccountToken:
		v.require(root.child("metadata", "annotations", corev1.ServiceAccountNameKey))
	}
}

func (v *validator) validateDataKey(entry *field) {
	if !configMapKey().accepts(entry.key()) {
		v.failKey(entry, configMapKey())
	}
}

// validateDataSize adds up the plain and the base64 entries. Of two with one key, the plain one counts.
func (v *validator) validateDataSize(plain, encoded *field) {
	size := 0
	for _, entry := range plain.children() {
		size += len(entry.Str())
	}
	for _, entry := range encoded.children() {
		if plain.Get(entry.key()) == nil {
			size += len(decodeBase64(entry))
		}
	}
	if size <= maxDataBytes {
		return
	}
	atFault := plain
	if plain.IsEmpty() {
		atFault = encoded
	}
	v.fail(atFault, "holds %d bytes, over the limit of %d", size, maxDataBytes)
}

// requireSecretKey returns whether the Secret has the key.
func (v *validator) requireSecretKey(root *field, key string) bool {
	if root.Get("data", key) == nil && root.Get("stringData", key) == nil {
		v.fail(root.child("data", key), "is required in a Secret of type %s", root.Get("type").Str())
		return false
	}
	return true
}

func (v *validator) requireSecretJSON(root *field, key string) {
	if !v.requireSecretKey(root, key) {
		return
	}
	entry := root.child("stringData", key)
	text := []byte(entry.Str())
	if entry.Node == nil {
		entry = root.child("data", key)
		text = decodeBase64(entry)
	}
	if !json.Valid(text) {
		v.fail(entry, "must hold JSON")
	}
}

func decodeBase64(f *field) []byte {
	decoded, _ := base64.StdEncoding.DecodeString(f.Str()) // validateTypes reports the error
	return decoded
}
