// Package jet is what a cluster needs of NATS JetStream, and knows nothing of models: a [Link] to a
// server in this process or another, which keeps within the storage's [Room]; shared [Records];
// [Files]; and each node's [Lease].
package jet
