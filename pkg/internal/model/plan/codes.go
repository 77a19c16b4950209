package plan

// The codes of warnings that a deployer gives, and that check and diff must know.
const (
	// BlockingWebhookCode is for a webhook that, once down, keeps the engine from repairing it.
	BlockingWebhookCode = "blocking-webhook"
	// PlaceholderSecretCode is for an empty key that the engine and a controller would both write.
	PlaceholderSecretCode = "placeholder-secret"
	// WipedNodesCode is for machines that leave the cluster.
	WipedNodesCode = "wiped-nodes"
	// ChangedMachinesCode is for other harm to the cluster's machines.
	ChangedMachinesCode = "changed-machines"
)
