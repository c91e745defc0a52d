//go:build !(linux || darwin || freebsd || windows)

package disk

import "errors"

// Measure gives [errors.ErrUnsupported] on this system.
func Measure(string) (Space, error) { return Space{}, errors.ErrUnsupported }
