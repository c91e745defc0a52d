// Package disk measures the file system that holds a folder.
package disk

// A Space is the size of a file system, and how much of it an ordinary user may still fill, in bytes.
type Space struct{ Total, Free int64 }
