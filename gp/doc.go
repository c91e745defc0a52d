// Package gp is a sparse Gaussian process that learns from a stream, for uses that
// need honest uncertainty: sensor maps, experiments and Bayesian optimisation. Its
// size and its cost per row are bounded, and it has no lengthscale or jitter to set.
//
// Pass [Kind] to [accrete.New]. The goal picks the likelihood: Gaussian to regress,
// negative binomial to count, and Bernoulli or softmax to classify. A model with a
// numeric goal also answers [accrete.Model.Suggest].
//
// The method follows Chang, Verma, John, Solin and Khan (ICML 2023). What the rows
// say is summed onto a bounded set of inducing points, and a memory of the rows with
// high leverage is kept for refitting. docs/gp.md has the details and measurements.
package gp
