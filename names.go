package accrete

import (
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// Rows.
type (
	// Table holds rows as named columns; see [table.Table].
	Table = table.Table
	// Column holds the cells of one column; see [table.Column].
	Column = table.Column
	// Entry is a cell of a wide sparse table; see [table.Entry].
	Entry = table.Entry
	// Source yields a stream of tables; see [table.Source].
	Source = table.Source
	// Findings lists what was amiss in some rows; see [table.Findings].
	Findings = table.Findings
)

// Questions and answers.
type (
	// Kind describes an algorithm; see [learner.Kind].
	Kind = learner.Kind
	// Param describes one setting of an algorithm; see [learner.Param].
	Param = learner.Param
	// Params holds settings by name; see [learner.Params].
	Params = learner.Params
	// Goal is what a model answers; see [learner.Goal].
	Goal = learner.Goal
	// Query says how to predict; see [learner.Query].
	Query = learner.Query
	// Horizon says how far from the last label a row lies; see [learner.Horizon].
	Horizon = learner.Horizon
	// Prediction holds the answers for some rows; see [learner.Prediction].
	Prediction = learner.Prediction
	// Answer is one row of a prediction; see [learner.Answer].
	Answer = learner.Answer
	// Baseline holds the guesses that ignore a row's inputs; see [learner.Baseline].
	Baseline = learner.Baseline
	// Explanation lists what drove one answer; see [learner.Explanation].
	Explanation = learner.Explanation
	// Reason is a named share of an answer; see [learner.Reason].
	Reason = learner.Reason
	// Search says where to look for points to try; see [learner.Search].
	Search = learner.Search
	// Bound holds the values that one column may take; see [learner.Bound].
	Bound = learner.Bound
	// Strategy says how to choose among points; see [learner.Strategy].
	Strategy = learner.Strategy
)

// What only those who write an algorithm need.
type (
	// Learner is an algorithm's state; see [learner.Learner].
	Learner = learner.Learner
	// Config is what a learner is made with; see [learner.Config].
	Config = learner.Config
	// Batch holds encoded rows; see [learner.Batch].
	Batch = learner.Batch
	// Schema numbers inputs, classes and tasks; see [learner.Schema].
	Schema = learner.Schema
	// Time is a row's place in time; see [learner.Time].
	Time = learner.Time
	// Term is a sparse input of a row; see [learner.Term].
	Term = learner.Term
	// Input is one number of a row; see [learner.Input].
	Input = learner.Input
	// Merger holds the models to merge; see [learner.Merger].
	Merger = learner.Merger
	// Site is one of the models in a merge; see [learner.Site].
	Site = learner.Site
	// Part is something in a merged model; see [learner.Part].
	Part = learner.Part
	// Importer reads another tool's files; see [learner.Importer].
	Importer = learner.Importer
	// Shape is what an imported learner takes and gives; see [learner.Shape].
	Shape = learner.Shape
	// Surrogate is a belief about the target, to search; see [learner.Surrogate].
	Surrogate = learner.Surrogate
	// RowLearner predicts and learns in one step; see [learner.RowLearner].
	RowLearner = learner.RowLearner
	// LateLearner keeps notes for late labels; see [learner.LateLearner].
	LateLearner = learner.LateLearner
	// FeatureLearner finds features; see [learner.FeatureLearner].
	FeatureLearner = learner.FeatureLearner
	// ClusterLearner finds components; see [learner.ClusterLearner].
	ClusterLearner = learner.ClusterLearner
	// SequenceLearner answers for whole sequences; see [learner.SequenceLearner].
	SequenceLearner = learner.SequenceLearner
	// Follower answers for one input's sequences; see [learner.Follower].
	Follower = learner.Follower
	// RowDropper can do without its rows; see [learner.RowDropper].
	RowDropper = learner.RowDropper
	// Explainer says what drove an answer; see [learner.Explainer].
	Explainer = learner.Explainer
	// Exporter writes itself for other tools; see [learner.Exporter].
	Exporter = learner.Exporter
	// Suggester guides a search; see [learner.Suggester].
	Suggester = learner.Suggester
)

// The goals, horizons and strategies, which [learner.Goal], [learner.Horizon] and
// [learner.Strategy] describe.
const (
	Classify = learner.Classify
	Regress  = learner.Regress
	Count    = learner.Count
	Encode   = learner.Encode
	Cluster  = learner.Cluster

	Far  = learner.Far
	Next = learner.Next

	ExpectedImprovement  = learner.ExpectedImprovement
	UpperConfidenceBound = learner.UpperConfidenceBound
	ThompsonSampling     = learner.ThompsonSampling
)

// NewTable returns a table with the named columns and no rows, for [table.Table.AddRow] to fill.
func NewTable(names ...string) *Table { return table.New(names...) }

// TableOf returns a table of some structs or maps; see [table.Of].
func TableOf[Row any](rows ...Row) (*Table, error) { return table.Of(rows...) }

// NewEvents returns the empty table that reports and summaries know as events.
func NewEvents() *Table { return NewTable("row", "event", "detail") }

// SourceOf returns a source that yields the tables in turn, once.
func SourceOf(tables ...*Table) Source { return table.SourceOf(tables...) }
