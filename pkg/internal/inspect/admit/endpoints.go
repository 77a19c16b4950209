package admit

func (v *validator) validateEndpoints(root *field) {
	for _, subset := range root.child("subsets").children() {
		for _, address := range subset.child("addresses").children() {
			v.requireFormat(address.child("ip"), ipAddress())
		}
	}
}

func (v *validator) validateEndpointSlice(root *field) {
	addressType := root.child("addressType")
	v.requireOneOf(addressType, "IPv4", "IPv6", "FQDN")
	if addressType.Str() == "FQDN" {
		return
	}
	for _, endpoint := range root.child("endpoints").children() {
		for _, address := range endpoint.child("addresses").children() {
			v.hasFormat(address, ipAddress())
		}
	}
}
