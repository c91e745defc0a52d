// Package match works out which parts of separately trained models are the same
// thing, and how many different things there are.
//
// Each [Site] holds an unordered list of atoms: vectors such as cluster centres,
// topics or neurons. [Fit] groups them into components, none of which has two
// atoms of one site. Sites may then join, change and leave, while the components
// keep their ids.
//
// The model is the Beta-Bernoulli process of Yurochkin, Agarwal, Ghosh,
// Greenewald and Hoang, "Statistical Model Aggregation via Parameter Matching"
// (NeurIPS 2019). In each column, a component's true value is θ ~ N(μ0, τ²) and
// an atom of weight w reports x ~ N(θ, σ²/w). The mass γ sets how readily new
// components appear among J sites. Comments use these symbols, and docs/match.md
// has the formulas and the limits.
//
// Matching is not privacy: a component with one member is that site's atom.
package match
