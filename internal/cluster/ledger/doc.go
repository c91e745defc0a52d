// Package ledger joins predictions and their labels by id. It keeps them on disk for a time, so
// that any number can wait, a label can be corrected, and a row that comes twice is known.
//
// A ledger is part of a shard's state, and like the rest depends only on the log: its positions
// and times are those of the log's entries. It knows nothing of models or of NATS.
package ledger
