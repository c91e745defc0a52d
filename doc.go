// Package accrete learns from streams of rows in one pass, in bounded memory.
//
// A [Model] pairs a learning algorithm, described by a [Kind], with a [Spec] of
// what to learn. It takes rows as a [Table] of named columns, works out what each
// column holds, and predicts every row before learning it, so that its running
// score is an honest one. It can be saved at any time and continued later with
// exactly the results of an uninterrupted run.
//
// # Using a model
//
// Make one with [New], [Load], [Import] or [Merge]. Package
// [example.com/accrete/forest] has the default algorithm, and
// [example.com/accrete/learners] lists them all.
//
// [Model.Learn] and [Model.Predict] take one table. [Model.LearnFrom] and
// [Model.Evaluate] take a [Source] of many, and with it a context, as they may
// wait for input or run without end. Package [example.com/accrete/tableio] reads
// files as either. [Model.LearnRow] and [Model.PredictRow] take one struct or map,
// and [TableOf] makes a table of several.
//
// Some kinds need no target. A model whose goal is [Encode] finds the features that
// rows are made of, scores anomalies and fills in blanks. One whose goal is
// [Cluster] groups the rows.
//
// Rows are the types of package [table], and what a learner takes and gives are those of
// package [learner]. This package has a name for each, so a program needs only one import.
//
// # Errors
//
// An error says where the fault is and what to do about it. It names a setting in
// backquotes, as JSON does: `max_memory` is [Spec.MaxMemory], and any name that is
// not a field is one of the kind's [Params]. The wording may change, so test for
// [ErrSpec] and the other errors with [errors.Is].
//
// # Adding an algorithm
//
// Implement [Learner], describe it with a [Kind], and check it with
// [example.com/accrete/learnertest]. The interfaces that embed Learner are optional.
// Only those who write a learner need [Batch], [Schema], [Config] and [Merger].
//
// # Compatibility
//
// Later releases open every model file, and keep the names that the manual and the examples
// show. They may add fields to a struct, so write its literals with keys.
package accrete
