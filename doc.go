// Package accrete learns from streams of rows in one pass, in bounded memory.
//
// A [Model] pairs a learning algorithm, described by a [Kind], with a [Spec] of
// what to learn. It takes rows as a [Table] of named columns, works out what
// each column holds, and predicts every row before learning it, so that its
// running score is an honest one. It can be saved at any time and continued
// later with exactly the results of an uninterrupted run.
//
// A model whose goal is [Encode] has no target. It finds the features that rows
// are made of, scores anomalies and fills in blanks.
//
// Package [example.com/accrete/forest] has the default algorithm, and package
// [example.com/accrete/tableio] reads and writes files. To add an algorithm,
// implement [Learner] and check it with [example.com/accrete/learnertest].
package accrete
