// Package forest is the lifelong forest: the default learner for tables, for classes
// and for numbers.
//
// Several experts vote on each row. Most are small cohorts of trees that look back over
// different spans of the stream: three recent windows, the whole lifetime, and each
// concept, which is a stretch under one rule. Every tree is built in batch from stored
// rows, goes on learning row by row, and is rebuilt in its turn. A combiner weighs the
// votes by how they have lately done. So the forest follows drift, remembers concepts
// and classes that return, and takes new columns as they come.
//
// Tasks each have experts of their own, and share a joint model of all. Rows
// without labels guide splits and feed a test for shift.
//
// A forest's size grows with the logarithm of the rows, up to the model's budget. It
// stores training rows, and so does its file. Trees are built in the background, and
// large ones learn in rounds on several cores, with the same result on any number.
//
// Forests merge by growing a new one from a sample of their rows. A row-free copy
// holds random stand-ins for the rows, and trees grown from those.
package forest
