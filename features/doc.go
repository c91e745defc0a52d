// Package features finds the parts that rows are made of, without a target and
// without being told how many there are. A row is modelled as
//
//	x = b + Σₖ zₖ wₖ aₖ + noise
//
// where aₖ is a feature, zₖ says whether the row holds it and wₖ how much of it.
// The prior on w is the family: gauss is factor analysis, binary has w = 1, nonneg
// resembles NMF and laplace ICA. A model then encodes rows. With a random sample
// of those learned, it also fills their blanks and scores them as anomalies: a score
// of s means that one usual row in 10ˢ is as odd.
//
// The default method keeps a window of recent rows, whose codes it may revise,
// and sums older rows in an archive. After each block of rows it takes a step of
// variational EM, and from time to time it tries to add, unmix and remove
// features. A feature that falls out of use is kept.
//
// [Buffet] and the method "filter" follow Schaeffer, Du, Liu and Fiete (ICML 2022).
// The methods "filter" and "means" never revise a decision, and are much weaker.
//
// Columns of text are left out. docs/features.md has the limits and measurements.
package features
