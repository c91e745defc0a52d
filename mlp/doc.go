// Package mlp learns dense ReLU networks from a stream, exchanges them with
// PyTorch, and merges those of separate sites by matching their neurons.
//
// A network takes a step for each minibatch of new rows, and further steps on a
// sample of past ones. It standardises its own inputs and target, and grows when
// columns, categories or classes appear. [accrete.Import] starts one from a
// safetensors or npz file, and [accrete.Model.Export] writes one in the user's units.
//
// Merging follows Yurochkin, Agarwal, Ghosh, Greenewald, Hoang and Khazaeni,
// "Bayesian Nonparametric Federated Learning of Neural Networks" (ICML 2019), but
// compares neurons by their responses to made-up rows. It trains on no real ones.
//
// docs/mlp.md has the limits and measurements.
package mlp
