// Package stored has the forms in which a cluster keeps rows, predictions and labels, with the cells
// of ignored columns masked, and finds among them the rows that are to be forgotten.
package stored
