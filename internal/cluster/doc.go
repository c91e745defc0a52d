// Package cluster keeps models learning on NATS JetStream, which provides the log,
// the consensus and the storage. One [Node] with an embedded NATS server and many
// nodes on a NATS cluster run the same code.
//
// Whatever changes a model is first appended to its log, a stream. Each shard of
// the model reads the whole log in order and learns its share, so a shard's state
// depends only on the log and on how far it has read. A checkpoint stores both
// together, and that is why no row is lost or learned twice, whoever dies when.
//
// Leases only save work. If two nodes should learn one shard they reach the same
// state, and the epoch in the shard's record lets only the later store it.
//
// docs/operations.md lists what is stored where.
package cluster
